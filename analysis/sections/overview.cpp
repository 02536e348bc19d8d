#include <format>

#include "analysis/document/formatting.hpp"
#include "analysis/sections/comparison_rows.hpp"
#include "analysis/sections/task_report.hpp"

namespace foldgrid::analysis {
namespace {

Row make_overview_row(const Pair& pair) {
  const TaskView& task = *pair.task;
  const TestSet& set = task.get_test_set();
  const Fraction accuracy{pair.a->accuracy};
  Row row{{{"task", "Task", {task.get_name()}},
           {"config", "", {Code{pair.a->get_name()}}},
           {"n", "", {std::uint64_t{set.test_indices.size()}}},
           {"precision", "P", {accuracy}},
           {"recall", "R", {accuracy}},
           {"f1", "F", {accuracy}}}};
  if (!task.get_metric().is_accuracy()) row.fields.push_back(make_score_field(task, *pair.a));
  std::vector<std::uint64_t> counts(set.instances.label_names.size());
  for (const std::uint32_t i : set.test_indices) ++counts[to_index(set.first_gold[i])];
  const auto max_count = std::ranges::max_element(counts);
  const std::string& label = set.instances.label_names[max_count - counts.begin()];
  const Fraction fraction{compute_ratio(*max_count, set.test_indices.size())};
  // With split_by, each part has its own most frequent label.
  const bool is_one_part = set.parts.size() <= 1;
  row.fields.push_back({"label", "Most frequent", {make_value_if(is_one_part, label)}});
  row.fields.push_back({"share", "Share", {make_value_if(is_one_part, fraction)}});
  row.fields.push_back({"majority", "Majority", {Fraction{pair.b->score}}});
  return row;
}

}  // namespace

void add_overview(std::span<const TaskReport> reports, Section& section) {
  FamilyPlan plan;
  for (const TaskReport& report : reports) {
    const TaskView& task = *report.task;
    if (task.find_best_full_config() == nullptr || task.find_majority() == nullptr) continue;
    plan.pairs.push_back({&task, task.find_best_full_config(), task.find_majority()});
    plan.size += std::ranges::count_if(task.get_ranking(), &Entry::is_full_or_imported);
  }
  if (plan.pairs.empty()) return;
  const ReportOptions& options = *reports.front().options;
  plan.max_display_count = options.get_task_row_limit(options.top);
  const Family family = test_family(plan, options.family);

  ReportTable table{"overview", "Against the most frequent label"};
  std::vector<std::string> configs;
  for (const Comparison& comparison : family.get_visible_comparisons()) {
    const Pair& pair = comparison.pair;
    table.rows.push_back(make_overview_row(pair));
    add_comparison(table.rows.back(), &comparison, family);
    configs.push_back(std::format("{} for {}", pair.a->get_name(), pair.task->get_name()));
  }
  describe_family(table, family,
                  {"result", "the majority baseline",
                   "every config with all features, as the best were picked"});
  table.notes.push_back(std::format("A row is the task's best config with all features: {}.",
                                    format_list(configs, 8)));
  table.notes.emplace_back(
      "Every instance gets one prediction, so micro-averaged P, R and F all equal accuracy. The "
      "majority baseline learns its label from each training part (with split_by, from each "
      "part).");
  mark_truncated(table, plan.pairs.size(), "task");
  section.blocks.emplace_back(std::move(table));
}

}  // namespace foldgrid::analysis
