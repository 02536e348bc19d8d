#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "grid/leaks/encoded_column.hpp"
#include "task/task.hpp"

/// How strongly a column is associated with the label, and whether chance can explain it.
namespace foldgrid {

/// The instances that leak detection reads: those of `train`, with one of each set of copies.
/// "Row" means an index into `instances`.
struct LabelSample {
  std::vector<std::uint32_t> instances;
  /// Per row. `groups` counts from 1, and is empty if the task has none.
  std::vector<LabelId> labels;
  std::vector<std::uint32_t> groups;
  std::vector<std::uint32_t> rows_by_label;
  /// By label.
  std::span<const std::string> label_names;
  std::vector<std::uint32_t> label_counts;
  /// Kish's design effect: how many rows carry the information of one independent row, given the
  /// correlation of the labels within groups.
  double design_effect = 1;
  /// The log likelihood ratio that a finding needs. By Markov's inequality, chance reaches it in
  /// some column of about 1 table in 1,000 at most.
  double min_log_evidence = 0;

  [[nodiscard]] std::uint32_t size() const { return narrow<std::uint32_t>(instances.size()); }
};

LabelSample make_label_sample(const Task& task, std::size_t column_count);

struct LabelFrequency {
  LabelId label{};
  std::uint32_t count = 0;
};

/// The minimum `strength` at which a value determines the label: 99% accuracy on balanced labels.
inline constexpr double kDeterministicStrength = 0.96;

/// A column and its association with the labels of `sample`, which must outlive it.
struct ColumnSummary : EncodedColumn {
  ColumnSummary(EncodedColumn column, const LabelSample& label_sample);
  /// The statistics of a contingency table, without codes or values.
  ColumnSummary(RaggedArray<LabelFrequency> label_frequencies, const LabelSample& label_sample);

  /// The most frequent label of a code that occurs.
  [[nodiscard]] LabelFrequency get_majority(std::size_t code) const {
    return std::ranges::max(cells[code], {}, &LabelFrequency::count);
  }
  /// `row_counts` without kMissingCode.
  [[nodiscard]] std::span<const std::uint32_t> get_value_sizes() const {
    return std::span(row_counts).subspan(1);
  }
  /// The log likelihood ratio of a Dirichlet-multinomial distribution of labels per value, against
  /// one distribution for all values. 0 if `strength` is negligible.
  [[nodiscard]] double get_log_evidence() const;
  /// Whether chance cannot explain `strength`.
  [[nodiscard]] bool is_significant() const {
    return get_log_evidence() >= sample.min_log_evidence;
  }
  [[nodiscard]] bool is_mostly_filled() const { return 2 * filled_count >= sample.size(); }
  [[nodiscard]] bool is_mostly_repeated() const { return 2 * repeated_fraction >= 1; }
  /// Whether the values average four words or more. If they mostly repeat, they are names instead.
  [[nodiscard]] bool is_free_text() const;
  /// Whether every two rows with the same code are in one group already.
  [[nodiscard]] bool is_nested_in_groups() const;
  /// Whether every two rows of one group have the same code. True without groups.
  [[nodiscard]] bool contains_groups() const;
  /// Whether consecutive codes have similar labels, as those of a measurement do.
  [[nodiscard]] bool has_smooth_trend() const;

  const LabelSample& sample;
  /// The sparse contingency table and its row sums, by code, including kMissingCode.
  RaggedArray<LabelFrequency> cells;
  std::vector<std::uint32_t> row_counts;
  /// The following members exclude rows with a missing value.
  std::vector<std::uint32_t> label_counts;
  std::uint32_t filled_count = 0;
  std::uint32_t distinct_label_count = 0;
  /// The chance-corrected probability that two rows with one value have the same label (the
  /// intraclass correlation): 0 for independence, 1 if the value determines the label.
  double strength = 0;
  /// The same for two rows with consecutive codes. It is near `strength` for a measurement, and
  /// near 0 for arbitrary identifiers.
  double adjacent_strength = 0;
  /// The fraction of the rows whose value occurs more than once.
  double repeated_fraction = 0;

 private:
  /// Costs more than the rest, and most columns fail a cheaper test first.
  mutable std::optional<double> log_evidence_;
};

/// The key of a pair of codes for `encode_keys`, in lexicographic order; 0 if either is missing.
inline std::uint32_t get_pair_key(const EncodedColumn& first, const EncodedColumn& second,
                                  std::size_t row) {
  const bool is_missing = std::min(first.codes[row], second.codes[row]) == kMissingCode;
  return is_missing ? 0 : (first.codes[row] - 1) * second.value_count + second.codes[row];
}

/// The `strength` of the pairs of values, without encoding them.
double measure_pair_strength(const ColumnSummary& first, const ColumnSummary& second);

/// The negative log likelihood of a sequence with these `counts`, under its own frequencies.
double compute_total_entropy(std::span<const std::uint32_t> counts);

}  // namespace foldgrid
