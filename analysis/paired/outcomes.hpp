#pragma once

#include <cstdint>
#include <vector>

#include "analysis/paired/test_set.hpp"
#include "analysis/stats/mcnemar.hpp"

namespace foldgrid::analysis {

/// [repeat][instance]
using Predictions = std::vector<std::vector<LabelId>>;

/// The results of a config that predicted every tested instance. For accuracy it stores one bit per
/// prediction, so that thousands of configs fit in memory.
class Outcomes {
 public:
  /// `set` must outlive it.
  Outcomes(const TestSet& set, Predictions predictions);

  /// One repeat, as outcomes on the set's `get_single_run`.
  [[nodiscard]] Outcomes select_repeat(std::size_t repeat) const;

  /// The metric over all folds and repeats.
  [[nodiscard]] double compute_pooled_score() const;
  /// The metric on each row of `partition`, in one repeat.
  [[nodiscard]] std::vector<double> compute_scores(const Partition& partition,
                                                   std::size_t repeat) const;
  /// The metric's sufficient statistics for each row of `partition`, over all repeats.
  [[nodiscard]] UnitSums compute_sums(const Partition& partition) const;

  /// Uses only the first repeat, so that each instance counts once.
  [[nodiscard]] Agreement count_agreement(const Outcomes& b) const;
  /// Per unit, this config's number of correct predictions minus that of `b`.
  [[nodiscard]] std::vector<std::int64_t> compute_differences(const Outcomes& b) const;
  /// The number of units with an incorrect prediction in some repeat.
  [[nodiscard]] std::size_t count_units_with_errors() const;

 private:
  using Bits = std::vector<std::uint64_t>;

  /// The errors in each row of `partition`, summed over the repeats in `error_bits`.
  static std::vector<std::uint32_t> count_errors(const Partition& partition,
                                                 std::span<const Bits> error_bits);
  void add_instance_sums(std::span<const std::uint32_t> indices, std::size_t repeat,
                         UnitSumsBuilder& builder) const;

  const TestSet* set_;
  /// [repeat][instance / 64]
  std::vector<Bits> error_bits_;
  /// Empty if the metric is accuracy.
  Predictions predictions_;
};

/// Predicts, in each `split_by` part, the gold label with the most credit on the part's tested
/// instances. Holding out a fold shifts the training labels against it, which lowers the score of
/// `majority` (to 0 in leave-one-out on balanced labels) but not of these predictions.
Predictions predict_best_constant(const TestSet& set);

}  // namespace foldgrid::analysis
