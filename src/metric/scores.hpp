#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "task/folds.hpp"
#include "task/instances.hpp"

namespace foldgrid {

/// The instances that some fold tests, ascending.
std::vector<std::uint32_t> list_tested_instances(const Folds& folds);

/// The gold label that `predicted` is scored against: itself if it is correct, else the first.
inline LabelId get_scored_gold(std::span<const LabelId> gold, LabelId predicted) {
  return is_correct(gold, predicted) ? predicted : gold.front();
}

/// The credit for `predicted`, from 0 to 1.
double compute_credit(const Scoring& scoring, std::span<const LabelId> gold, LabelId predicted);

/// How often a label was gold, was predicted, and was both. A ratio with denominator 0 is NaN.
struct LabelCounts {
  std::uint64_t gold_count = 0;
  std::uint64_t predicted_count = 0;
  std::uint64_t correct_count = 0;

  [[nodiscard]] double get_precision() const;
  [[nodiscard]] double get_recall() const;
  [[nodiscard]] double get_f1() const;
};

/// The pooled scores of any number of folds and repeats: 0..1, or NaN without predictions.
class Scores {
 public:
  /// `instances` must outlive it.
  explicit Scores(const Instances& instances);
  /// The scores of a resample, which supports neither `add` nor `get_partial_credit`.
  explicit Scores(std::vector<LabelCounts> counts) : label_counts_(std::move(counts)) {}

  /// Adds the instances in `indices` whose entry in `predicted`, by instance, is not kNoLabel.
  Scores& add(std::span<const LabelId> predicted, std::span<const std::uint32_t> indices);

  [[nodiscard]] std::uint64_t get_count() const;
  [[nodiscard]] std::uint64_t get_correct_count() const;
  [[nodiscard]] double get_accuracy() const;
  /// The mean F1 of the gold labels that occur.
  [[nodiscard]] double get_macro_f1() const;
  /// The mean credit under `instances.scorings[scoring_index]`.
  [[nodiscard]] double get_partial_credit(std::size_t scoring_index) const;
  /// Indexed by LabelId.
  [[nodiscard]] std::span<const LabelCounts> get_label_counts() const { return label_counts_; }

 private:
  const Instances* instances_ = nullptr;
  std::vector<LabelCounts> label_counts_;
  /// Per scoring, the total credit of the incorrect predictions.
  std::vector<double> credits_;
};

/// NaN if `denominator` is 0.
double compute_ratio(std::uint64_t numerator, std::uint64_t denominator);

}  // namespace foldgrid
