#include <format>
#include <set>

#include "analysis/document/formatting.hpp"
#include "analysis/sections/comparison_rows.hpp"
#include "analysis/sections/task_report.hpp"

namespace foldgrid::analysis {

void add_folds(TaskReport& report) {
  const TaskView& task = *report.task;
  const TestSet& set = task.get_test_set();
  const Partition& folds = set.fold_partitions[0];
  if (folds.size() < 2) return;
  const Entry& entry = task.get_primary_entry();
  const std::vector<double> scores = task.get_outcomes(entry)->compute_scores(folds, 0);

  ReportTable table{"folds", "Folds",
                    std::format("What each fold{} tests, and how {} scores on it, in percent.",
                                set.is_repeated() ? " of the first repeat" : "", entry.get_name())};
  for (std::size_t row = 0; row < std::min(folds.size(), report.options->top); ++row) {
    const std::span<const std::uint32_t> members = folds.members[row];
    std::set<GroupId> groups;
    if (!set.instances.groups.empty()) {
      for (const std::uint32_t i : members) groups.insert(set.instances.groups[i]);
    }
    const std::uint64_t fold = to_index(set.folds.assignments[0][members.front()]);
    table.add_row(
        {{"fold", "Fold", {fold}},
         {"n", "Instances", {std::uint64_t{members.size()}}},
         {"groups", "Groups", {groups.empty() ? Value() : Value(std::uint64_t{groups.size()})}},
         {set.metric.key, capitalize(set.metric.name), {Fraction{scores[row]}}}});
  }
  mark_truncated(table, folds.size(), "fold");
  report.section.blocks.emplace_back(std::move(table));
}

}  // namespace foldgrid::analysis
