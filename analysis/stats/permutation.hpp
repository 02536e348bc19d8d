#pragma once

#include <cstdint>
#include <vector>

#include "analysis/stats/p_value.hpp"
#include "analysis/stats/unit_sums.hpp"

namespace foldgrid::analysis {

/// The range of the significance threshold for an unadjusted p under a correction.
struct SignificanceLevels {
  double min_level = kAlpha;
  double max_level = kAlpha;
};

struct PermutationResult {
  PValue p;
  /// Set if `max_draw_count` draws cannot resolve the threshold and no draw was as extreme as the
  /// data. `p` is then a normal tail bound, from the variance of the draws.
  bool is_extrapolated = false;
  /// The number of draws that the work limit allows.
  double max_draw_count = 0;

  /// The minimum p of the test if `unit_count` units differ.
  [[nodiscard]] PValue compute_min_p(std::size_t unit_count) const;
};

/// The paired permutation test, in which each unit swaps its A and B or not. If few units differ,
/// it enumerates all permutations; otherwise it samples until p is resolved against `thresholds`.
PermutationResult run_permutation_test(const UnitSums& a, const UnitSums& b,
                                       std::uint64_t instance_count, SignificanceLevels thresholds,
                                       std::uint64_t seed);

/// Per unit, half the decrease of A's score minus B's when only that unit is swapped. For a score
/// that is a mean over the instances, these sum to the difference. The order is unspecified.
std::vector<double> get_unit_contributions(const UnitSums& a, const UnitSums& b,
                                           std::uint64_t instance_count);

}  // namespace foldgrid::analysis
