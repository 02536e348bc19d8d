#include <format>
#include <numeric>

#include "analysis/document/formatting.hpp"
#include "analysis/document/presentation.hpp"
#include "analysis/sections/comparison_rows.hpp"
#include "analysis/sections/task_report.hpp"

namespace foldgrid::analysis {
namespace {

/// A confusion matrix has a third as many labels as other tables have rows, and at most this many.
constexpr std::size_t kMaxMatrixLabels = 300;
/// If the total width of the labels exceeds this, the column headings are numbers.
constexpr std::size_t kMaxMatrixHeadingWidth = 90;

/// The labels that are gold or predicted somewhere, the most frequent first.
std::vector<std::size_t> list_labels_by_frequency(const Scores& scores) {
  const std::span<const LabelCounts> counts = scores.get_label_counts();
  std::vector<std::size_t> labels;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i].gold_count + counts[i].predicted_count > 0) labels.push_back(i);
  }
  std::ranges::stable_sort(labels, std::greater{},
                           [&](std::size_t i) { return counts[i].gold_count; });
  return labels;
}

std::string format_repeat_clause(const TaskView& task) {
  const std::uint32_t repeat_count = task.get_record().repeat_count;
  return repeat_count > 1 ? std::format(", over all {} repeats", repeat_count) : "";
}

ReportTable make_label_table(const TaskView& task, const Scores& scores,
                             std::span<const std::size_t> labels, std::size_t max_rows) {
  const Entry& entry = task.get_primary_entry();
  ReportTable table{"labels", "Scores by label",
                    std::format("Of {}, in percent{}. Its macro-F1 is {}.", entry.get_name(),
                                format_repeat_clause(task), format_percent(scores.get_macro_f1()))};
  for (const std::size_t label : labels.first(std::min(labels.size(), max_rows))) {
    const LabelCounts& counts = scores.get_label_counts()[label];
    table.add_row({{"config", "", {Code{entry.get_name()}}},
                   {"label", "Label", {task.get_instances().label_names[label]}},
                   {"n_gold", "Gold", {counts.gold_count}},
                   {"n_predicted", "Predicted", {counts.predicted_count}},
                   {"precision", "P", {Fraction{counts.get_precision()}}},
                   {"recall", "R", {Fraction{counts.get_recall()}}},
                   {"f1", "F", {Fraction{counts.get_f1()}}}});
  }
  mark_truncated(table, labels.size(), "label");
  return table;
}

/// [gold][predicted], indexed like `labels`; an extra column counts all other predictions.
std::vector<std::vector<std::uint64_t>> count_confusions(const TaskView& task,
                                                         std::span<const std::size_t> labels) {
  const Instances& instances = task.get_instances();
  std::vector<std::size_t> matrix_indices(instances.label_names.size(), labels.size());
  for (std::size_t i = 0; i < labels.size(); ++i) matrix_indices[labels[i]] = i;
  std::vector counts(labels.size() + 1, std::vector<std::uint64_t>(labels.size() + 1));
  for (const std::vector<LabelId>& predicted : task.read_predictions(task.get_primary_entry())) {
    for (const std::uint32_t i : task.get_test_set().test_indices) {
      const LabelId gold = get_scored_gold(instances.gold[i], predicted[i]);
      ++counts[matrix_indices[to_index(gold)]][matrix_indices[to_index(predicted[i])]];
    }
  }
  counts.pop_back();
  return counts;
}

TableCell make_confusion_cell(std::uint64_t count, std::uint64_t row_total, bool is_correct_label) {
  if (count == 0) return {count, Style::kMuted};
  // The square root keeps the rare confusions of a frequent label visible.
  return {count, is_correct_label ? Style::kPositive : Style::kNegative,
          std::sqrt(compute_ratio(count, row_total))};
}

ReportTable make_confusion_table(const TaskView& task, std::span<const std::size_t> all_labels,
                                 std::size_t max_rows) {
  const auto labels = all_labels.first(
      std::min({all_labels.size(), std::max<std::size_t>(max_rows / 3, 2), kMaxMatrixLabels}));
  const std::vector<std::string>& names = task.get_instances().label_names;
  std::size_t width = 0;
  for (const std::size_t label : labels) width += get_display_width(names[label]);
  const bool is_numbered = width > kMaxMatrixHeadingWidth;

  ReportTable table{"confusion", "Confusion matrix",
                    std::format("Gold labels in rows, and in columns what {} predicted{}.",
                                task.get_primary_entry().get_name(), format_repeat_clause(task))};
  table.matrix = {"predicted", "count"};
  table.is_truncated = labels.size() < all_labels.size();
  if (table.is_truncated) {
    table.notes.push_back(
        std::format("These are the {} most frequent of {}; --top 0 gives up to {}.", labels.size(),
                    format_count(all_labels.size(), "label"), kMaxMatrixLabels));
  }
  const auto counts = count_confusions(task, labels);
  for (std::size_t gold = 0; gold < labels.size(); ++gold) {
    const std::uint64_t row_total = std::reduce(counts[gold].begin(), counts[gold].end());
    Row& row =
        table.add_row({{"gold", "Gold", {names[labels[gold]]}},
                       {"", is_numbered ? "No." : "", {std::uint64_t{gold + 1}, Style::kMuted}}});
    for (std::size_t predicted = 0; predicted < labels.size(); ++predicted) {
      const std::string& name = names[labels[predicted]];
      row.fields.push_back(
          {name, is_numbered ? std::to_string(predicted + 1) : name,
           make_confusion_cell(counts[gold][predicted], row_total, gold == predicted)});
    }
    if (table.is_truncated) {
      row.fields.push_back(
          {"(other)", "(other)", make_confusion_cell(counts[gold].back(), row_total, false)});
    }
  }
  return table;
}

}  // namespace

void add_labels(TaskReport& report) {
  const TaskView& task = *report.task;
  const Scores scores = task.compute_scores(task.get_primary_entry());
  const std::vector<std::size_t> labels = list_labels_by_frequency(scores);
  report.section.blocks.emplace_back(make_label_table(task, scores, labels, report.options->top));
  report.section.blocks.emplace_back(make_confusion_table(task, labels, report.options->top));
}

}  // namespace foldgrid::analysis
