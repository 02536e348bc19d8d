#include "store/import/import.hpp"

#include <algorithm>
#include <deque>
#include <format>
#include <ranges>
#include <utility>

#include "core/suggest.hpp"
#include "core/text.hpp"
#include "metric/correct_counter.hpp"
#include "store/import/new_task.hpp"
#include "store/import/system_reader.hpp"
#include "store/transaction.hpp"

namespace foldgrid {
namespace {

/// Accepts a name with optional settings, as `export` prints them: "bert" or "bert,lr=0.1".
void check_system_name(const std::string& name, const Location& location) {
  const std::vector<std::string_view> terms = split(name, ',');
  const bool is_valid_prefix = !terms[0].empty() && !terms[0].starts_with('-') &&
                               terms[0].find_first_of("|=") == std::string_view::npos;
  const auto is_setting = [](std::string_view term) { return term.contains('='); };
  if (is_valid_prefix && std::ranges::all_of(std::span(terms).subspan(1), is_setting)) return;
  throw InputError(location, std::format("invalid config name \"{}\": a name must not contain "
                                         "\",\", \"|\" or \"=\", or start with \"-\"; rename it",
                                         name));
}

/// Sets the cell records of an imported config, and returns their totals.
ImportedSystem score_system(StagedTask& task, std::uint32_t config, const SystemLabels& labels) {
  const CorrectCounter counter(task.arrays.instances->gold, *task.arrays.folds);
  const RowLayout layout(*task.arrays.folds);
  ImportedSystem system{task.record.name, std::string(task.record.configs.get_text(config))};
  for (std::uint32_t repeat = 0; repeat < task.record.repeat_count; ++repeat) {
    for (std::uint32_t fold = 0; fold < task.record.fold_count; ++fold) {
      const Split split{repeat, FoldId{fold}};
      std::vector<LabelId> predictions;
      for (const std::uint32_t column : layout.columns[get_cell_index(task.record, 0, split)]) {
        predictions.push_back(labels[repeat][column]);
      }
      const CellRecord cell{CellState::kDone, narrow<std::uint32_t>(predictions.size()),
                            counter.count_correct(split, predictions)};
      task.metadata.cells.records[get_cell_index(task.record, config, split)] = cell;
      system.tested_count += cell.tested_count;
      system.correct_count += cell.correct_count;
    }
  }
  return system;
}

/// Returns whether an earlier import was replaced.
bool add_systems(StagedTask& task, const PredictionsTable& table, TableRows rows,
                 std::vector<ImportedSystem>& systems, Notices& notices) {
  ConfigRecords& configs = task.record.configs;
  std::map<std::string, std::uint32_t> config_by_name;
  for (std::uint32_t i = 0; i < configs.size(); ++i) config_by_name.emplace(configs.get_text(i), i);

  SystemReader reader(table, rows, task, notices);
  std::map<std::uint32_t, SystemLabels> predictions;
  bool has_replaced_import = false;
  for (const auto& [name, matching_rows] : table.group_rows(table.config, rows)) {
    const auto [entry, is_new] = config_by_name.try_emplace(name, configs.size());
    const std::uint32_t config = entry->second;
    if (is_new) {
      check_system_name(name, table.get_location(matching_rows[0]));
      configs.add({.text = name, .learner = "imported"}, ConfigOrigin::kImported, {});
      task.metadata.config_keys.emplace_back();
      task.metadata.cells.records.resize(get_cell_index(task.record, configs.size()));
    } else if (configs.get_origin(config) != ConfigOrigin::kImported) {
      throw InputError(table.get_location(matching_rows[0]),
                       std::format("\"{}\" is the name of a config that foldgrid ran; give the "
                                   "other system a name of its own",
                                   name));
    }
    has_replaced_import |= !is_new;
    predictions[config] = reader.read(name, matching_rows);
    systems.push_back(score_system(task, config, predictions[config]));
  }

  task.arrays.fill_row = [fill_stored_row = std::move(task.arrays.fill_row),
                          new_rows = std::move(predictions)](auto config, auto repeat, auto row) {
    const auto entry = new_rows.find(config);
    if (entry == new_rows.end()) return fill_stored_row(config, repeat, row);
    pack_predictions(entry->second[repeat], row);
  };
  return has_replaced_import;
}

RowGroups group_rows_by_task(const PredictionsTable& table, const ImportRequest& request,
                             const Snapshot* old_snapshot) {
  const std::vector rows(std::from_range,
                         std::views::iota(0U, narrow<std::uint32_t>(table.lines.size())));
  if (!table.task.empty()) {
    auto tasks = table.group_rows(table.task, rows);
    for (const auto& [name, matching_rows] : tasks) {
      if (!name.empty() && (request.task_name.empty() || request.task_name == name)) continue;
      throw InputError(table.get_location(matching_rows[0]),
                       name.empty() ? "\"task\" is empty; every row needs a value there"
                                    : "the task of this row differs from --task");
    }
    return tasks;
  }
  if (!request.task_name.empty()) return {{request.task_name, rows}};
  if (old_snapshot == nullptr) return {{request.results_path.stem().string(), rows}};
  const std::vector<TaskRecord>& tasks = old_snapshot->get_catalog().tasks;
  if (tasks.size() == 1) return {{tasks[0].name, rows}};
  throw InputError({table.file},
                   std::format("{} has {} tasks; add a \"task\" column, or name one with --task",
                               request.results_path.string(), tasks.size()));
}

std::uint32_t get_task_index(const Catalog& catalog, const std::string& name,
                             const Location& location) {
  if (const auto task_index = catalog.find_task(name)) return *task_index;
  const std::vector names(std::from_range, std::views::transform(catalog.tasks, &TaskRecord::name));
  throw InputError(location,
                   std::format("unknown task \"{}\" ({})", name, suggest_name(name, names)));
}

}  // namespace

ImportOutcome import_predictions(const ImportRequest& request, Notices& notices) {
  TextFile input = read_text_file(request.predictions_path);
  Transaction transaction(request.results_path);
  const Snapshot* old_snapshot = transaction.get_old_snapshot();

  StagedFile staged_file{{.grid_name = request.results_path.stem().string()}};
  std::vector<StagedTask> staged_tasks;
  if (old_snapshot != nullptr) {
    const Catalog& old_catalog = old_snapshot->get_catalog();
    staged_file.catalog = {old_catalog.grid_name, old_catalog.grid_text, old_catalog.provenance};
    for (std::uint32_t task = 0; task < old_catalog.tasks.size(); ++task) {
      staged_tasks.push_back(stage_stored_task(*old_snapshot, task));
    }
  }
  const PredictionsTable table(std::exchange(input, {}), staged_tasks, request.unescape, notices);
  if (old_snapshot == nullptr && table.gold.empty()) {
    throw InputError({table.file},
                     std::format("{} does not exist, and a new file needs a \"gold\" column",
                                 request.results_path.string()));
  }

  ImportOutcome outcome;
  std::deque<NewTask> new_tasks;
  bool has_replaced_import = false;
  for (const auto& [name, rows] : group_rows_by_task(table, request, old_snapshot)) {
    std::size_t task_index = staged_tasks.size();
    if (old_snapshot == nullptr) {
      const NewTask& new_task = new_tasks.emplace_back(build_task_from_predictions(table, rows));
      staged_tasks.push_back(stage_task(name, new_task.instances, new_task.folds));
    } else {
      task_index = get_task_index(old_snapshot->get_catalog(), name, table.get_location(rows[0]));
    }
    has_replaced_import |=
        add_systems(staged_tasks[task_index], table, rows, outcome.systems, notices);
  }
  if (has_replaced_import) outcome.backup_path = transaction.back_up_old_file();
  staged_file.catalog.provenance.push_back(request.provenance);
  staged_file.set_tasks(std::move(staged_tasks));
  transaction.replace(staged_file.catalog, staged_file.arrays);
  return outcome;
}

}  // namespace foldgrid
