#include "cli/check_tables.hpp"

#include <algorithm>
#include <format>
#include <numeric>

#include "core/text.hpp"
#include "feature/overlap.hpp"
#include "learn/learner.hpp"
#include "metric/scores.hpp"

namespace foldgrid {
namespace {

analysis::Field make_field(std::string heading, analysis::Value value) {
  return {.heading = std::move(heading), .cell = {.value = std::move(value)}};
}

std::string describe_instances(const Task& task, const Overlap& overlap) {
  const Instances& instances = task.instances;
  std::string text = std::format("{}, {}", format_count(instances.size(), "instance"),
                                 format_count(instances.label_names.size(), "label"));
  if (!instances.groups.empty()) text += ", " + format_count(instances.group_names.size(), "group");
  if (!instances.parts.empty()) text += ", " + format_count(instances.part_names.size(), "part");
  text +=
      task.folds.count == 1 ? "; a fixed test set" : "; " + format_count(task.folds.count, "fold");
  if (task.folds.get_repeat_count() > 1)
    text += ", " + format_count(task.folds.get_repeat_count(), "repeat");
  return std::format(
      "{}. {} of {} equal a training instance in all their evidence ({} in their label too).", text,
      format_count(overlap.equal_count), format_count(overlap.tested_count, "test instance"),
      format_count(overlap.equal_label_count));
}

analysis::ReportTable make_label_fold_table(const Dataset& dataset) {
  constexpr std::size_t kMaxLabelRows = 50;
  constexpr std::size_t kMaxFoldColumns = 20;
  const std::size_t label_count = dataset.label_names.size();
  const std::size_t fold_column_count = std::min<std::size_t>(dataset.folds.count, kMaxFoldColumns);
  struct FoldCounts {
    std::size_t total_count = 0;
    std::size_t train_only_count = 0;
    std::vector<std::size_t> fold_counts;
  };
  // By label, then for all labels together.
  std::vector<FoldCounts> counts(label_count + 1,
                                 {.fold_counts = std::vector<std::size_t>(fold_column_count)});
  for (std::size_t i = 0; i < dataset.size(); ++i) {
    const FoldId fold = dataset.folds.assignments.front()[i];
    for (FoldCounts* row : {&counts[to_index(dataset.get_label(i))], &counts.back()}) {
      ++row->total_count;
      if (fold == kNeverTested) ++row->train_only_count;
      if (to_index(fold) < fold_column_count) ++row->fold_counts[to_index(fold)];
    }
  }
  std::vector<std::size_t> order(label_count);
  std::ranges::iota(order, 0UZ);
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::size_t label) { return counts[label].total_count; });
  order.resize(std::min(label_count, kMaxLabelRows));
  order.push_back(label_count);

  const bool has_fixed_test_set = dataset.folds.count == 1;
  analysis::ReportTable table{.title = "Instances per label and fold"};
  for (const std::size_t label : order) {
    const FoldCounts& row = counts[label];
    auto& fields = table.rows.emplace_back().fields;
    fields = {
        make_field("Label", label == label_count ? "(all)" : dataset.label_names[label]),
        make_field("All", row.total_count),
        make_field("Share", analysis::Fraction{compute_ratio(row.total_count, dataset.size())})};
    if (counts.back().train_only_count > 0) {
      fields.push_back(
          make_field(has_fixed_test_set ? "Train" : "Train only", row.train_only_count));
    }
    for (std::size_t fold = 0; fold < fold_column_count; ++fold) {
      fields.push_back(
          make_field(has_fixed_test_set ? "Test" : std::to_string(fold), row.fold_counts[fold]));
    }
  }
  if (label_count > kMaxLabelRows) {
    table.notes.push_back(
        std::format("Only the {} most frequent labels are shown.", kMaxLabelRows));
  }
  if (fold_column_count < dataset.folds.count) {
    table.notes.push_back(std::format("Only the first {} folds are shown.", kMaxFoldColumns));
  }
  if (dataset.folds.get_repeat_count() > 1)
    table.notes.emplace_back("The folds are those of repeat 0.");
  return table;
}

analysis::ReportTable make_evidence_table(const Dataset& dataset) {
  analysis::ReportTable table{.title = "Evidence per type"};
  for (const TypeEvidence& type : dataset.types) {
    std::size_t covered_count = 0;
    for (std::size_t i = 0; i < dataset.size(); ++i) covered_count += type.rows[i].empty() ? 0 : 1;
    table.add_row({make_field("Type", type.name), make_field("Distinct", type.evidence_count),
                   make_field("Occurrences", type.rows.items.size()),
                   make_field("Instances with any",
                              analysis::Fraction{compute_ratio(covered_count, dataset.size())}),
                   make_field("Values", type.values.empty() ? "indicator" : "real")});
  }
  return table;
}

analysis::ReportTable make_config_table(const GridTask& task, const Folds& folds,
                                        bool should_list_configs) {
  const std::size_t split_count = std::size_t{folds.count} * folds.get_repeat_count();
  analysis::ReportTable table{.title = "Configs"};
  if (should_list_configs) {
    for (std::size_t config = 0; config < task.configs.size(); ++config) {
      table.add_row({make_field("Config", task.configs.make_name(config).text),
                     make_field("Cells", split_count)});
    }
    return table;
  }
  for (const Learner& learner : get_learners()) {
    const std::size_t config_count = task.configs.count_configs(learner);
    if (config_count == 0) continue;
    table.add_row({make_field("Learner", std::string(learner.name)),
                   make_field("Configs", config_count),
                   make_field("Cells", config_count * split_count)});
  }
  return table;
}

}  // namespace

analysis::Section describe_task(const GridTask& task, const PreparedTask& prepared_task,
                                bool should_list_configs) {
  const Dataset& dataset = prepared_task.features.dataset;
  return {.title = "Task " + task.spec.name,
          .intro = describe_instances(*prepared_task.task, count_overlap(dataset)),
          .blocks = {make_label_fold_table(dataset), make_evidence_table(dataset),
                     make_config_table(task, dataset.folds, should_list_configs)}};
}

}  // namespace foldgrid
