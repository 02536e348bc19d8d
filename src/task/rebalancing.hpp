#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/ragged.hpp"
#include "task/folds.hpp"
#include "task/instances.hpp"

namespace foldgrid {

/// The data for equalizing each label's count across the training sets of a repeat. A stratum is
/// the instances of one label in one part of `split_by`. Empty if the folds are not rebalanced.
struct Rebalancing {
  /// The instances of each stratum, in a seeded random order.
  RaggedArray<std::uint32_t> strata;
  std::vector<std::uint32_t> stratum_indices;
  /// [repeat][stratum]: the largest count that any fold tests.
  RaggedArray<std::uint32_t> max_tested_counts;
};

Rebalancing plan_rebalancing(const Instances& instances, const Folds& folds);

/// The sorted indices of the instances to exclude from the training set of `split`. The time is
/// proportional to the number of strata, not of instances.
std::vector<std::uint32_t> draw_dropped_instances(const Rebalancing& rebalancing,
                                                  const Folds& folds, Split split,
                                                  std::span<const std::uint32_t> test_indices);

}  // namespace foldgrid
