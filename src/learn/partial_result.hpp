#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/serialization.hpp"
#include "learn/learner.hpp"

/// A learner may divide a cell into subproblems, such as one per label, which score the test
/// instances independently. A result that covers only some of them is partial.
namespace foldgrid {

/// The size of a partial result, per test instance.
inline constexpr std::size_t kPartialBytesPerInstance =
    sizeof(LabelId) + sizeof(float) + sizeof(std::uint16_t);

/// Whether `score` with `rank` replaces the maximum so far. Ties go to the lower rank.
inline bool exceeds_maximum(float score, std::uint16_t rank, float max_score,
                            std::uint16_t max_rank) {
  // Without short-circuit operators, loops over it are vectorized.
  return (score > max_score) | ((score == max_score) & (rank < max_rank));
}

inline bool is_full(const SubproblemSet& subproblems) {
  return !std::ranges::contains(subproblems, 0);
}

/// Adds the members of `source` to `target`, which has the same size or is empty.
void unite_subproblems(SubproblemSet& target, const SubproblemSet& source);

/// Merges two results of one cell. The operation is commutative, associative and idempotent, so
/// results may overlap and arrive in any order. `target` stops being partial when it covers every
/// subproblem, or if `source` is not partial.
void merge_results(CellResult& target, const CellResult& source);

template <class Archive>
void members(Archive& archive, CellResult& result) {
  auto& [outcome, reason, predictions, covered_count, type_precisions, partial] = result;
  auto& [subproblems, max_scores, ranks] = partial;
  transfer(archive, outcome, reason, predictions, covered_count, type_precisions, subproblems,
           max_scores, ranks);
}

/// Schedules the checkpoints of a computation that starts at construction. The interval grows with
/// the elapsed time, and is long enough that copying the data costs under 1% of it.
class CheckpointTimer {
 public:
  using Clock = std::chrono::steady_clock;

  /// `byte_count` is the size of a checkpoint, per thread that computes.
  [[nodiscard]] bool is_due(std::size_t byte_count, Clock::time_point now = Clock::now()) const;
  /// Starts the next interval at `time`.
  void restart(Clock::time_point time = Clock::now()) { interval_start_ = time; }

 private:
  Clock::time_point start_time_ = Clock::now();
  Clock::time_point interval_start_ = start_time_;
};

}  // namespace foldgrid
