#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "run/workload.hpp"

namespace foldgrid {

/// A learner's batch before it is split.
struct UnsplitBatch {
  PlannedBatch batch;
  /// From `Learner::estimate_subproblem_costs`; null if the learner has no subproblems.
  std::shared_ptr<const std::vector<double>> cost_fractions;
  std::uint32_t min_shard_size = 1;
};

/// Splits batches into shards, which are ranges of their subproblems, so that `thread_count`
/// threads finish together. This is guided self-scheduling: a shard costs at most half of the
/// remaining work per thread, so only the last batches are split, into ever smaller shards.
/// A `thread_count` of 0 splits nothing.
///
/// The costs of the result exclude the stored subproblems. Batches with any come first, so that
/// repeated interruptions do not accumulate unfinished cells; otherwise the longest are first.
std::vector<PlannedBatch> split_batches(std::vector<UnsplitBatch> batches,
                                        std::span<const TaskWork> tasks, std::size_t thread_count);

}  // namespace foldgrid
