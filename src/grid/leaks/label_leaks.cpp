#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <functional>
#include <numbers>
#include <utility>

#include "grid/leaks/detectors.hpp"

namespace foldgrid {
namespace {

/// A rule determines the label if it makes at most this fraction of the majority baseline's errors.
constexpr double kMaxRelativeError = 0.02;
constexpr std::uint32_t kMinLeakRowCount = 10;

/// Whether a rule that takes `rule_cost` nats to state and makes `error_count` errors predicts a
/// variable with these `counts` almost perfectly, and better than chance allows.
bool is_deterministic_rule(std::span<const std::uint32_t> counts, std::uint32_t error_count,
                           double rule_cost, const LabelSample& sample) {
  const std::uint32_t row_count = std::ranges::fold_left(counts, 0U, std::plus());
  const std::uint32_t baseline_error_count = row_count - std::ranges::max(counts);
  if (baseline_error_count == 0 || error_count > kMaxRelativeError * baseline_error_count) {
    return false;
  }
  const double gain = compute_total_entropy(counts) - error_count * std::log(row_count);
  return gain / sample.design_effect - rule_cost >= sample.min_log_evidence;
}

struct LabelRange {
  LabelId label{};
  std::uint32_t row_count = 0;
  std::uint32_t correct_count = 0;
};

void append_label_range(std::vector<LabelRange>& ranges, const LabelRange& range) {
  if (ranges.empty() || ranges.back().label != range.label) ranges.push_back({range.label});
  ranges.back().row_count += range.row_count;
  ranges.back().correct_count += range.correct_count;
}

std::optional<std::string> detect_label_ranges(const ColumnSummary& column) {
  constexpr std::size_t kMinRowsPerRange = 5;
  constexpr std::size_t kMinValuesPerRange = 3;
  if (!column.is_numeric() || column.value_count <= 2) return std::nullopt;
  std::vector<LabelRange> ranges;
  for (std::size_t code = 1; code <= column.value_count; ++code) {
    const LabelFrequency majority = column.get_majority(code);
    append_label_range(ranges, {majority.label, column.row_counts[code], majority.count});
  }
  if (ranges.size() > column.distinct_label_count) {
    // The rows of short ranges count as errors.
    for (const LabelRange& range : std::exchange(ranges, {})) {
      if (range.row_count >= kMinRowsPerRange) append_label_range(ranges, range);
    }
    if (ranges.size() > column.distinct_label_count &&
        kMinValuesPerRange * ranges.size() > column.value_count) {
      return std::nullopt;
    }
  }
  if (ranges.size() < 2) return std::nullopt;

  std::uint32_t error_count = column.filled_count;
  for (const LabelRange& range : ranges) error_count -= range.correct_count;
  // The log of the number of ways to choose the thresholds and the label of each range.
  const double threshold_count = static_cast<double>(ranges.size() - 1);
  const double cost = std::lgamma(column.value_count) - std::lgamma(threshold_count + 1) -
                      std::lgamma(column.value_count - threshold_count) +
                      std::log(column.distinct_label_count) +
                      threshold_count * std::log(column.distinct_label_count - 1);
  if (!is_deterministic_rule(column.label_counts, error_count, cost, column.sample)) {
    return std::nullopt;
  }
  return ranges.size() == 2
             ? std::format("one threshold on {:?} determines the label", column.name)
             : std::format("{} ranges of {:?} determine the label", ranges.size(), column.name);
}

bool is_label_map(const ColumnSummary& column) {
  constexpr double kMinRepeatedFraction = 0.8;
  return column.strength >= kDeterministicStrength && column.is_significant() &&
         column.repeated_fraction >= kMinRepeatedFraction;
}

/// Whether each label has `code` either always or never.
bool is_code_determined_by_label(const ColumnSummary& column, std::size_t code) {
  const LabelSample& sample = column.sample;
  std::uint32_t error_count = 0;
  for (const auto [label, count] : column.cells[code]) {
    error_count += std::min(count, sample.label_counts[to_index(label)] - count);
  }
  const std::uint32_t row_count = column.row_counts[code];
  return is_deterministic_rule(std::array{row_count, sample.size() - row_count}, error_count,
                               static_cast<double>(sample.label_counts.size()) * std::numbers::ln2,
                               sample);
}

/// Whether the rows with these `counts` by label have one label, and are half of its rows or more.
bool is_exclusive_to_label(std::span<const std::uint32_t> counts, const LabelSample& sample) {
  const std::size_t label = std::ranges::max_element(counts) - counts.begin();
  const std::uint32_t row_count = std::ranges::fold_left(counts, 0U, std::plus());
  const double fraction = 1.0 * sample.label_counts[label] / sample.size();
  const std::uint32_t error_count = row_count - counts[label];
  const double gain = -(counts[label] * std::log(fraction)) - error_count * std::log(sample.size());
  return 2 * counts[label] >= sample.label_counts[label] &&
         error_count <= kMaxRelativeError * (1 - fraction) * row_count &&
         gain / sample.design_effect >= sample.min_log_evidence + std::log(2 * counts.size());
}

/// The most frequent value, if it is a default that some labels always have and the others never.
std::optional<std::string_view> find_default_value(const ColumnSummary& column, bool is_category) {
  constexpr std::size_t kMinMeasuredValueCount = 8;
  constexpr double kMinDefaultFraction = 0.1;
  const auto counts = column.get_value_sizes();
  const std::size_t code = std::ranges::max_element(counts) - counts.begin() + 1;
  // Coarse rounding can map all rows of a class to one value, so a measurement needs many values.
  const bool is_default_candidate =
      is_category || (column.value_count >= kMinMeasuredValueCount &&
                      column.row_counts[code] >= kMinDefaultFraction * column.filled_count);
  if (!is_default_candidate || !is_code_determined_by_label(column, code)) return std::nullopt;
  return column.values[code - 1];
}

/// A label whose values no other label has.
std::optional<LabelId> find_separated_label(const ColumnSummary& column) {
  std::vector<std::uint32_t> error_counts = column.label_counts;
  for (std::size_t code = 1; code <= column.value_count; ++code) {
    const auto [label, count] = column.get_majority(code);
    error_counts[to_index(label)] += column.row_counts[code] - count;
    error_counts[to_index(label)] -= count;
  }
  const double cost = column.value_count * std::numbers::ln2 + std::log(error_counts.size());
  for (std::size_t label = 0; label < error_counts.size(); ++label) {
    const std::uint32_t row_count = column.label_counts[label];
    if (row_count >= kMinLeakRowCount &&
        is_deterministic_rule(std::array{row_count, column.filled_count - row_count},
                              error_counts[label], cost, column.sample)) {
      return narrow<LabelId>(label);
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> detect_label_copy(const ColumnSummary& column) {
  // A copy is so common a mistake that it needs less evidence than other leaks.
  constexpr double kLogPriorOdds = 3;
  const std::size_t filled_cell_count =
      column.cells.items.size() - column.cells[kMissingCode].size();
  const bool is_one_to_one = column.value_count > 1 && filled_cell_count == column.value_count &&
                             column.distinct_label_count == column.value_count;
  if (!is_one_to_one || column.filled_count < std::max(kMinLeakRowCount, 2 * column.value_count)) {
    return std::nullopt;
  }
  const double log_evidence =
      compute_total_entropy(column.label_counts) - std::lgamma(column.value_count + 1);
  if (log_evidence + kLogPriorOdds < column.sample.min_log_evidence) return std::nullopt;
  return "matches the labels one to one, like a copy";
}

std::optional<std::string> detect_missing_value_leak(const ColumnSummary& column) {
  if (column.filled_count == 0 || column.filled_count == column.sample.size()) return std::nullopt;
  std::vector<std::uint32_t> missing_counts(column.label_counts.size());
  for (const auto [label, count] : column.cells[kMissingCode])
    missing_counts[to_index(label)] = count;
  if (!is_code_determined_by_label(column, kMissingCode) &&
      !is_exclusive_to_label(column.label_counts, column.sample) &&
      !is_exclusive_to_label(missing_counts, column.sample)) {
    return std::nullopt;
  }
  return std::format("whether {:?} has a value reveals the label", column.name);
}

std::optional<std::string> detect_value_leak(const ColumnSummary& column) {
  // A vocabulary often has words that only one label has, such as punctuation marks.
  constexpr std::size_t kMaxCategoryCount = 30;
  if (column.value_count < 2 || column.distinct_label_count < 2 || !column.is_mostly_filled()) {
    return std::nullopt;
  }
  if (auto reason = detect_label_ranges(column)) return reason;
  // A measurement with this many values repeats because its rows do.
  const bool is_measurement =
      column.is_real_valued() &&
      column.value_count > kMaxCategoryCount + 3UZ * column.distinct_label_count;
  if (!is_measurement && is_label_map(column)) {
    return std::format("the value of {:?} determines the label", column.name);
  }
  const bool is_category =
      !column.is_free_text() && column.value_count <= (column.is_numeric() ? 2 : kMaxCategoryCount);
  if (const auto value = find_default_value(column, is_category)) {
    return std::format("whether {:?} is {:?} reveals the label", column.name, *value);
  }
  if (const auto label = is_category ? find_separated_label(column) : std::nullopt) {
    return std::format("the value of {:?} determines whether the label is {:?}", column.name,
                       column.sample.label_names[to_index(*label)]);
  }
  return std::nullopt;
}

}  // namespace foldgrid
