#include "grid/prepare.hpp"

#include <algorithm>
#include <format>
#include <ranges>

#include "core/parallel.hpp"
#include "core/suggest.hpp"
#include "feature/fold_transform.hpp"
#include "feature/overlap.hpp"
#include "grid/leaks/leaks.hpp"
#include "learn/learner.hpp"

namespace foldgrid {
namespace {

void check_label_parameters(const GridTask& task, std::size_t config, const Dataset& dataset) {
  for (const ParameterSpec& spec : task.configs.get_learner(config).parameters) {
    if (spec.kind != ParameterKind::kLabel) continue;
    const Config expanded_config = task.configs[config];
    if (!expanded_config.parameters.contains(spec.name)) continue;
    const auto& label = expanded_config.get<std::string>(spec.name);
    if (std::ranges::binary_search(dataset.label_names, label)) continue;
    Location location = task.spec.locations.table;
    location.line = task.configs.rows[config].line;
    throw InputError(location, std::format("task \"{}\" has no label \"{}\" ({})", task.spec.name,
                                           label, suggest_name(label, dataset.label_names)));
  }
}

void check_real_values(const GridTask& task, std::size_t config,
                       const PreparedTask& prepared_task) {
  const Learner& learner = task.configs.get_learner(config);
  if (learner.accepts_real_values) return;
  for (const TypeId id : task.configs.get_feature_set(config).types) {
    if (prepared_task.features.dataset.types[to_index(id)].values.empty()) continue;
    const TypeSpec& type = task.types[to_index(id)];
    throw InputError(
        type.location,
        std::format("type \"{}\" has real values, which the {} of line {} cannot use; {}",
                    type.name, learner.name, task.configs.rows[config].line,
                    prepared_task.task->fields.sparse_rows.empty()
                        ? "write bins(x, n) for number(x), or use another learner"
                        : "use only indices whose values are all 1, or use another learner"));
  }
}

void warn_of_leaking_types(const GridTask& task, const PreparedTask& prepared_task,
                           Notices& notices) {
  const Dataset& dataset = prepared_task.features.dataset;
  std::vector<TypeSpec> non_label_types;
  for (const auto [type, evidence] : std::views::zip(task.types, dataset.types)) {
    if (!is_label_equivalent(dataset, evidence)) {
      non_label_types.push_back(type);
      continue;
    }
    notices.warn(std::format(
        "{}: type \"{}\" matches the label of task \"{}\" one to one; is it a copy of the label?",
        to_string(type.location), type.name, task.spec.name));
  }
  warn_of_leaks(*prepared_task.task, task.spec, non_label_types, notices);
}

/// Adds `task_notices` to `notices`, prefixed with the task name. Identical lines of tasks with a
/// common corpus are merged: `task "a", task "b": ...`.
void add_task_warnings(const std::string& task, const Notices& task_notices, Notices& notices) {
  const std::string task_prefix = std::format("task \"{}\"", task);
  std::vector<std::string> lines = notices.format_lines();
  for (const std::string& line : task_notices.format_lines()) {
    const std::string suffix = ": " + line;
    const auto duplicate_line = std::ranges::find_if(
        lines, [&](const std::string& existing_line) { return existing_line.ends_with(suffix); });
    if (duplicate_line != lines.end()) {
      duplicate_line->insert(duplicate_line->size() - suffix.size(), ", " + task_prefix);
    } else {
      lines.push_back(line.contains(task_prefix) ? line : task_prefix + suffix);
    }
  }
  notices = {};
  for (std::string& line : lines) notices.warn(std::move(line));
}

PreparedTask load_and_prepare_task(const Grid& grid, const GridTask& task, Notices& notices) {
  Task loaded_task = load_task(task.spec, grid.folds, notices);
  const auto config_count = static_cast<double>(task.configs.size());
  check_grid_size(grid, config_count,
                  config_count * loaded_task.folds.count * loaded_task.folds.get_repeat_count());
  PreparedTask prepared_task = prepare_task(task, std::move(loaded_task), notices);
  prepared_task.warnings = notices.format_lines();
  return prepared_task;
}

}  // namespace

PreparedTask prepare_task(const Grid& grid, const GridTask& task, Notices& notices) {
  if (grid.tasks.size() == 1) return load_and_prepare_task(grid, task, notices);
  Notices task_notices;
  PreparedTask prepared_task = load_and_prepare_task(grid, task, task_notices);
  add_task_warnings(task.spec.name, task_notices, notices);
  return prepared_task;
}

void prepare_tasks(const Grid& grid, Notices& notices,
                   const std::function<void(std::size_t, PreparedTask)>& consume) {
  if (grid.tasks.size() == 1) {
    consume(0, prepare_task(grid, grid.tasks.front(), notices));
    return;
  }
  std::vector<Notices> task_notices(grid.tasks.size());
  parallel_for(grid.tasks.size(), [&](std::size_t i) {
    consume(i, load_and_prepare_task(grid, grid.tasks[i], task_notices[i]));
  });
  for (std::size_t i = 0; i < grid.tasks.size(); ++i) {
    add_task_warnings(grid.tasks[i].spec.name, task_notices[i], notices);
  }
}

PreparedTask prepare_task(const GridTask& task, Task loaded_task, Notices& notices) {
  PreparedTask prepared_task{.task = std::make_unique<Task>(std::move(loaded_task))};
  prepared_task.features =
      extract_features(*prepared_task.task, task.types,
                       {.allow_gold_context = task.spec.allow_gold_context}, notices);
  warn_of_leaking_types(task, prepared_task, notices);
  for (std::size_t config = 0; config < task.configs.size(); ++config) {
    check_label_parameters(task, config, prepared_task.features.dataset);
    check_real_values(task, config, prepared_task);
  }
  return prepared_task;
}

void refit_task_features(const GridTask& task, Split split, double train_share,
                         PreparedTask& prepared_task) {
  const Dataset& dataset = prepared_task.features.dataset;
  if (!has_type_to_refit(dataset, train_share)) return;
  const std::vector<std::uint32_t> excluded_instances =
      get_excluded_instances(dataset, split, train_share);
  Notices duplicate_notices;
  prepared_task.features = extract_features(
      *prepared_task.task, task.types,
      {.allow_gold_context = task.spec.allow_gold_context, .excluded = excluded_instances},
      duplicate_notices);
}

}  // namespace foldgrid
