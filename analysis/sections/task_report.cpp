#include "analysis/sections/task_report.hpp"

#include <format>

#include "core/error.hpp"
#include "core/text.hpp"

namespace foldgrid::analysis {
namespace {

void find_baselines(std::vector<TaskReport>& reports, const std::string& selector) {
  const bool has_any_match = std::ranges::any_of(
      reports, [&](const TaskReport& report) { return report.task->has_match(selector); });
  for (TaskReport& report : reports) {
    if (has_any_match && !report.task->has_match(selector)) {
      report.add_warning(
          {"This task has no config ", Code{selector}, ", so --baseline is not applied."});
    } else if (const Entry& entry = report.task->find_config(selector); entry.is_complete()) {
      report.named_baseline = &entry;
    } else {
      report.add_warning({Code{entry.get_name()}, " is incomplete, so --baseline is not applied."});
    }
  }
}

}  // namespace

std::string describe_test_set(const TestSet& set) {
  // Labels that only an imported system predicts follow the gold ones.
  const std::size_t label_count = to_index(std::ranges::max(set.instances.gold.items)) + 1;
  const std::size_t group_count = set.units.size();
  const std::size_t part_count = set.parts.size();
  const std::uint32_t fold_count = set.folds.count;
  std::string text = format_count(set.test_indices.size(), "tested instance");
  if (!set.instances.groups.empty()) text += " in " + format_count(group_count, "group");
  text += ", " + format_count(label_count, "label");
  if (part_count > 0) text += ", " + format_count(part_count, "part") + " of split_by";
  text +=
      fold_count == 1 ? ", one test set" : std::format(", {}-fold cross-validation", fold_count);
  if (set.get_repeat_count() > 1)
    text += std::format(", repeated {} times", set.get_repeat_count());
  return text + '.';
}

std::vector<TaskReport> make_task_reports(const Results& results, const ReportOptions& options) {
  const std::uint32_t first_index =
      options.task.empty() ? 0 : find_task_index(results, options.task);
  const std::size_t end_index = options.task.empty() ? results.get_tasks().size() : first_index + 1;
  std::vector<TaskReport> reports;
  for (std::uint32_t index = first_index; index < end_index; ++index) {
    auto task = std::make_unique<const TaskView>(results, index, options.metric, options.select);
    if (task->get_ranking().empty() && task->get_unranked_entries().empty()) continue;
    Section section{"Task " + task->get_name(), task->get_name(),
                    describe_test_set(task->get_test_set())};
    if (task->is_removed_from_grid()) section.intro += " This task is no longer in the grid.";
    reports.push_back({std::move(task), &options, nullptr, std::move(section)});
  }
  if (reports.empty() && !options.select.empty()) {
    throw InputError(std::format(
        R"(--select "{}" matches no config; `foldgrid export FILE metrics` lists their names)",
        options.select));
  }
  if (!options.baseline.empty()) find_baselines(reports, options.baseline);
  return reports;
}

}  // namespace foldgrid::analysis
