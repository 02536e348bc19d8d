#include <array>
#include <format>
#include <map>
#include <utility>

#include "analysis/document/formatting.hpp"
#include "analysis/document/presentation.hpp"
#include "analysis/sections/task_report.hpp"

namespace foldgrid::analysis {
namespace {

/// Tasks that were removed from the grid are skipped, as no rerun would update them.
std::vector<Finding> list_input_warnings(std::span<const TaskView* const> tasks) {
  const Results& results = tasks.front()->get_results();
  std::vector<std::uint32_t> task_indices;
  bool lacks_stored_warnings = false;
  for (const TaskView* task : tasks) {
    if (task->is_removed_from_grid()) continue;
    task_indices.push_back(task->get_index());
    lacks_stored_warnings |= !task->get_record().warnings && !task->get_record().inputs.empty();
  }
  std::vector<Finding> warnings;
  for (std::string& clause : describe_input_changes(results.find_input_changes(task_indices))) {
    warnings.push_back(make_warning({capitalize(std::move(clause)) +
                                     ". These results describe the data as it was then; run the "
                                     "grid again to update them."}));
  }
  if (lacks_stored_warnings) {
    warnings.push_back(make_warning(
        {"These results come from foldgrid 0.1, which did not store its warnings about the data; "
         "run the grid again to add them. Cells that are still valid are reused."}));
  }
  return warnings;
}

/// The tested instances that have no copy in their own training part, in any repeat.
std::vector<std::uint32_t> list_uncopied_instances(const TestSet& set) {
  const RaggedArray<std::uint32_t>& copy_sets = set.instances.copy_sets;
  std::vector<bool> is_copied(set.instances.size());
  for (const std::vector<FoldId>& fold_ids : set.folds.assignments) {
    const auto get_fold = [&](std::uint32_t instance) { return fold_ids[instance]; };
    for (std::size_t index = 0; index < copy_sets.size(); ++index) {
      // A fold trains on all others, so in a set that spans two folds every member has such a copy.
      const std::span<const std::uint32_t> members = copy_sets[index];
      if (std::ranges::adjacent_find(members, std::not_equal_to(), get_fold) == members.end()) {
        continue;
      }
      for (const std::uint32_t instance : members) is_copied[instance] = true;
    }
  }
  std::vector<std::uint32_t> uncopied_indices = set.test_indices;
  std::erase_if(uncopied_indices, [&](std::uint32_t instance) { return is_copied[instance]; });
  return uncopied_indices;
}

std::optional<Finding> describe_tested_copies(const TaskView& task, const Entries& entries) {
  const TestSet& set = task.get_test_set();
  if (set.instances.copy_sets.empty()) return std::nullopt;
  const std::vector<std::uint32_t> uncopied_indices = list_uncopied_instances(set);
  const std::size_t copy_count = set.test_indices.size() - uncopied_indices.size();
  if (copy_count == 0) return std::nullopt;

  RichText sentence{std::format(
      "{} of the {} {}, which can inflate every score.", format_count(copy_count),
      format_count(set.test_indices.size(), "tested instance"),
      copy_count == 1 ? "is a copy of a training instance" : "are copies of training instances")};
  if (uncopied_indices.empty()) return make_warning(std::move(sentence));
  for (const Entry* entry : entries) {
    Scores scores(set.instances);
    for (const auto& repeat : task.read_predictions(*entry)) scores.add(repeat, uncopied_indices);
    sentence.emplace_back(std::format(" On the other {}, ", format_count(uncopied_indices.size())));
    sentence.emplace_back(Code{entry->get_name()});
    sentence.emplace_back(std::format(" has {}% {}, against {}% on all.",
                                      format_percent(set.metric.compute(scores)), set.metric.name,
                                      format_percent(entry->score)));
  }
  return make_warning(std::move(sentence));
}

std::vector<Finding> list_task_warnings(const TaskView& task, const Entries& entries) {
  std::vector<Finding> warnings;
  if (auto warning = describe_tested_copies(task, entries)) warnings.push_back(std::move(*warning));
  if (const auto& stored_warnings = task.get_record().warnings) {
    for (const std::string& text : *stored_warnings) warnings.push_back(make_warning({text}));
  }
  return warnings;
}

/// Tasks on one corpus have many equal warnings. Each is listed once, with the names of its tasks.
std::vector<Finding> merge_equal_warnings(std::vector<Finding> warnings) {
  std::vector<Finding> unique_warnings;
  std::map<std::string, std::vector<std::string>> tasks_by_text;
  for (Finding& warning : warnings) {
    std::string task = std::exchange(warning.task, {});
    std::vector<std::string>& tasks = tasks_by_text[to_text(warning)];
    if (tasks.empty()) unique_warnings.push_back(std::move(warning));
    tasks.push_back(std::move(task));
  }
  for (Finding& warning : unique_warnings)
    warning.task = format_list(tasks_by_text.at(to_text(warning)));
  return unique_warnings;
}

}  // namespace

std::vector<Finding> list_data_warnings(std::span<const TaskReport> reports) {
  const ReportOptions& options = *reports.front().options;
  std::vector<const TaskView*> tasks;
  std::vector<Finding> warnings;
  for (const TaskReport& report : reports) {
    const TaskView& task = *report.task;
    tasks.push_back(&task);
    const Entries best_entries(std::from_range, std::views::take(task.get_ranking(), 1));
    for (Finding& warning : list_task_warnings(task, best_entries)) {
      warnings.push_back(report.make_finding(std::move(warning.sentence), true));
    }
  }
  if (options.audience != Audience::kMachine && reports.size() > 1) {
    warnings = merge_equal_warnings(std::move(warnings));
    if (warnings.size() > options.top) {
      const std::size_t omitted_count = warnings.size() - options.top;
      warnings.resize(options.top);
      warnings.push_back(make_warning(
          {std::format("This list omits {} about the data; --task NAME gives a task's own, and "
                       "--top 0 all.",
                       format_count(omitted_count, "more warning"))}));
    }
  }
  warnings.insert_range(warnings.begin(), list_input_warnings(tasks));
  return warnings;
}

std::vector<Finding> list_data_warnings(const TaskView& task, const Entries& entries) {
  std::vector<Finding> warnings = list_input_warnings(std::array{&task});
  warnings.append_range(list_task_warnings(task, entries));
  return warnings;
}

}  // namespace foldgrid::analysis
