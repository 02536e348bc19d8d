#include "grid/init/initial_grid.hpp"

#include <exception>
#include <format>

#include "grid/init/proposal.hpp"
#include "task/label_mismatch.hpp"

namespace foldgrid {
namespace {

std::size_t count_fold_units(const Task& task, const TaskSpec& spec) {
  const bool is_ungrouped = spec.group.empty() && spec.locations.keys.contains("group");
  const std::size_t group_count = task.instances.group_names.size();
  return is_ungrouped || group_count == 0 ? task.instances.size() : group_count;
}

/// Loads the task, and sets `spec.label_map` if the test set formats its labels differently.
Task load_task_with_label_map(TaskSpec& spec, Notices& notices) {
  // Without a test set, the fold count is not determined yet.
  if (spec.test.empty()) return load_training_data(spec, 1, notices);
  const Notices initial_notices = notices;
  Task task = load_task(spec, {}, notices);
  spec.label_map =
      find_label_mismatch(task.instances, task.train_count, task.instances.size()).counterparts;
  std::erase_if(spec.label_map, [](const auto& entry) { return entry.second.empty(); });
  if (spec.label_map.empty()) return task;
  notices = initial_notices;
  const auto& [test_label, training_label] = *spec.label_map.begin();
  notices.warn(
      std::format("the test set has label variants, such as {} for {}; `label_map` merges them",
                  quote_toml_string(test_label), quote_toml_string(training_label)));
  return load_task(spec, {}, notices);
}

ProposedTask propose_task(const TaskSpec& spec, Notices& notices) {
  ProposedTask proposal{spec};
  Task task = load_task_with_label_map(proposal.spec, notices);
  const ColumnProfiles profiles = spec.format == "table" ? profile_columns(task) : ColumnProfiles();
  if (spec.format == "table" || spec.format == "columns") {
    propose_keys(task, profiles, proposal, notices);
  }
  if (spec.format == "table") {
    propose_table_types(task, profiles, proposal, notices);
  } else if (spec.format == "timeml") {
    propose_link_types(task, proposal);
  } else if (spec.format == "libsvm") {
    proposal.types = {{"first",
                       {"0..100"},
                       "without types, all indices are one; ranges allow an ablation",
                       true}};
  } else if (task.fields.anchors.empty()) {
    proposal.types = {{"a", {"adj"}},         {"n1", {"n1"}},         {"n2", {"n2"}},
                      {"a+n1", {"adj & n1"}}, {"a+n2", {"adj & n2"}}, {"n1+n2", {"n1 & n2"}}};
  } else {
    propose_token_types(task, proposal, notices);
  }

  proposal.max_fold_count = count_fold_units(task, proposal.spec);
  if (proposal.max_fold_count < 2 && spec.test.empty() && spec.group.empty()) {
    proposal.spec.locations.keys.try_emplace("group");
    proposal.max_fold_count = task.instances.size();
    proposal.hints.emplace_back("The data is one document, so folds cannot group by document.");
  }
  if (proposal.max_fold_count < 2 && spec.test.empty()) {
    throw InputError({task.fields.get_location(0).file},
                     "folds need at least 2 instances or groups; add data, or specify --test");
  }
  return proposal;
}

/// A corpus need not have links of every subtask.
std::vector<ProposedTask> propose_subtasks(TaskSpec spec, Notices& notices) {
  std::vector<ProposedTask> proposals;
  std::exception_ptr first_error;
  for (const char* subtask : {"DCT", "T2E", "E2E", "MAT"}) {
    spec.name = spec.subtask = subtask;
    try {
      // Every subtask reads the same files, and would repeat their notices.
      Notices duplicate_notices;
      proposals.push_back(propose_task(spec, proposals.empty() ? notices : duplicate_notices));
    } catch (const InputError& error) {
      if (!first_error) first_error = std::current_exception();
      notices.warn(std::format("no task for {}: {}", subtask, error.what()));
    }
  }
  if (proposals.empty()) std::rethrow_exception(first_error);
  return proposals;
}

}  // namespace

std::string generate_initial_grid(TaskSpec spec, Notices& notices) {
  // Paths become absolute, as the directory in which the grid will be saved is unknown.
  for (auto* paths : {&spec.train, &spec.test, &spec.key, &spec.parses}) {
    for (std::string& path : *paths) {
      expand_glob(path, {});
      path = std::filesystem::absolute(path).string();
    }
  }
  infer_input_options(spec);
  if (spec.format == "timeml") return format_initial_grid(propose_subtasks(spec, notices));
  spec.name = sanitize_name(expand_glob(spec.train.front(), {}).front().stem().string());
  try {
    return format_initial_grid(std::vector{propose_task(spec, notices)});
  } catch (const InputError&) {
    reject_headerless_table(spec);
    throw;
  }
}

}  // namespace foldgrid
