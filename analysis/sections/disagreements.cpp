#include <format>
#include <map>

#include "analysis/sections/comparison_rows.hpp"
#include "analysis/sections/task_report.hpp"
#include "core/text.hpp"

namespace foldgrid::analysis {
namespace {

/// An instance for which the two configs predict different labels.
struct Disagreement {
  std::uint32_t instance = 0;
  LabelId a{};
  LabelId b{};
  bool is_a_correct = false;
  bool is_b_correct = false;
};

std::vector<Disagreement> find_disagreements(const Pair& pair) {
  const TaskView& task = *pair.task;
  const std::vector<LabelId> a = task.get_results().read_predictions(task.get_ref(*pair.a), 0);
  const std::vector<LabelId> b = task.get_results().read_predictions(task.get_ref(*pair.b), 0);
  std::vector<Disagreement> disagreements;
  for (const std::uint32_t i : task.get_test_set().test_indices) {
    if (a[i] == b[i]) continue;
    const auto gold = task.get_instances().gold[i];
    disagreements.push_back({i, a[i], b[i], is_correct(gold, a[i]), is_correct(gold, b[i])});
  }
  // Discordant instances, which affect the test, come first.
  std::ranges::stable_partition(
      disagreements, [](const auto& item) { return item.is_a_correct != item.is_b_correct; });
  return disagreements;
}

void add_label_differences(const TestSet& set, std::span<const Disagreement> disagreements,
                           std::size_t max_rows, Section& section) {
  std::map<LabelId, Agreement> counts_by_label;
  for (const Disagreement& item : disagreements) {
    if (item.is_a_correct == item.is_b_correct) break;
    Agreement& counts = counts_by_label[set.first_gold[item.instance]];
    ++(item.is_a_correct ? counts.a_only : counts.b_only);
  }
  std::vector<std::pair<LabelId, Agreement>> labels(std::from_range, counts_by_label);
  std::ranges::stable_sort(labels, std::greater{},
                           [](const auto& label) { return label.second.get_total(); });
  ReportTable table{"labels", "Labels on which they differ",
                    "By gold label, the instances that only one of them has right."};
  for (const auto& [label, counts] : std::span(labels).first(std::min(labels.size(), max_rows))) {
    table.add_row({{"label", "Label", {set.instances.label_names[to_index(label)]}},
                   {"a_only", "Only A", {counts.a_only}},
                   {"b_only", "Only B", {counts.b_only}}});
  }
  mark_truncated(table, labels.size(), "label");
  if (!table.rows.empty()) section.blocks.emplace_back(std::move(table));
}

Row make_disagreement_row(const Instances& instances, const Disagreement& item) {
  const auto get_name = [&](LabelId label) { return instances.label_names[to_index(label)]; };
  const std::string gold =
      join_strings(std::views::transform(instances.gold[item.instance], get_name), "|");
  const Value group = instances.groups.empty()
                          ? Value()
                          : instances.group_names[to_index(instances.groups[item.instance])];
  const char* correct_side =
      std::array{"neither", "A", "B", "both"}[item.is_a_correct + 2 * item.is_b_correct];
  return {{{"id", "Instance", {instances.ids[item.instance]}},
           {"group", "", {group}},
           {"gold", "Gold", {gold}},
           {"a", "A", {get_name(item.a), item.is_a_correct ? Style::kPositive : Style::kNormal}},
           {"b", "B", {get_name(item.b), item.is_b_correct ? Style::kPositive : Style::kNormal}},
           {"right", "Right", {correct_side}}}};
}

}  // namespace

void add_disagreements(const Pair& pair, std::size_t max_rows, Section& section) {
  const TestSet& set = pair.task->get_test_set();
  const std::vector<Disagreement> disagreements = find_disagreements(pair);
  add_label_differences(set, disagreements, max_rows, section);
  ReportTable table{"instances", "Instances on which they differ",
                    std::format("They predict different labels for {}{}.",
                                format_count(disagreements.size(), "instance"),
                                set.get_repeat_count() > 1 ? " in the first repeat" : "")};
  for (std::size_t i = 0; i < std::min(disagreements.size(), max_rows); ++i) {
    table.rows.push_back(make_disagreement_row(set.instances, disagreements[i]));
  }
  mark_truncated(table, disagreements.size(), "instance");
  section.blocks.emplace_back(std::move(table));
}

}  // namespace foldgrid::analysis
