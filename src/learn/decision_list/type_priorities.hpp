#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "learn/decision_list/counts.hpp"

/// The statistics by which the orderings `type` and `type-loo` rank feature types.
namespace foldgrid::lists {

/// Equation 6 of Yagi et al.: the mean precision of a type's rules, or 0 if it has none.
class TypePrecision {
 public:
  /// Takes time proportional to the evidence that the fold changes; cached by `min_count` until
  /// `clear_fold_cache`. `counts` must always be of the same type and task.
  double compute_mean(const FoldCounts& counts, std::uint32_t min_count);
  void clear_fold_cache() { fold_precisions_.clear(); }

 private:
  /// In fixed point, so that subtracting a rule undoes adding it exactly.
  struct PrecisionSum {
    __int128_t precision_sum = 0;
    std::int64_t rule_count = 0;
  };

  // By `min_count`.
  std::map<std::uint32_t, PrecisionSum> task_sums_;
  std::map<std::uint32_t, double> fold_precisions_;
};

/// The accuracy of one type's rules on a fold's training instances, each removed in turn from the
/// evidence counts. The label ranks remain those of the fold.
class LeaveOneOut {
 public:
  explicit LeaveOneOut(FoldCounts& counts);

  /// Over the instances that still have a rule, or 0 if none has. The highest `compute_score` wins.
  [[nodiscard]] double compute_accuracy(
      std::uint32_t min_count, const std::function<double(const RuleCounts&)>& compute_score) const;

 private:
  struct MatchCounts {
    std::uint32_t covered_count = 0;
    std::uint32_t correct_count = 0;
  };

  std::vector<RuleCounts> kinds_;
  std::vector<std::uint32_t> tie_order_;
  /// By kind, over the instances that have no other rule, and so need no ranking.
  std::vector<MatchCounts> single_counts_;
  /// The kinds and the gold decision of each instance that has several rules.
  RaggedArray<std::uint32_t> kind_rows_;
  std::vector<Decision> gold_decisions_;
};

}  // namespace foldgrid::lists
