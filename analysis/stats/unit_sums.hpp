#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "metric/metric.hpp"

/// A score as a function of sums over units (instances or groups), which suffice for resampling.
/// kLaneCount draws are summed at once, one per lane.
namespace foldgrid::analysis {

inline constexpr std::size_t kLaneCount = 40;
using DrawLanes = std::array<float, kLaneCount>;
using LaneScores = std::array<double, kLaneCount>;

/// Resampling by label counts uses these slots for each label. The other methods use one slot, for
/// the lost credit: it is 0 for most units, which therefore take no time.
enum LabelSlot : std::uint8_t {
  kTruePositiveSlot,
  kFalseNegativeSlot,
  kFalsePositiveSlot,
  kSlotsPerLabel
};

struct SlotValue {
  std::uint32_t slot = 0;
  float value = 0;
};

/// Each unit's contribution to the sufficient statistics of one config's score.
struct UnitSums {
  const Metric* metric = nullptr;
  std::size_t slot_count = 1;
  RaggedArray<SlotValue> rows;
};

/// Builds a UnitSums row by row, summing the values of each slot and dropping zero sums.
class UnitSumsBuilder {
 public:
  /// `metric` must outlive the result.
  UnitSumsBuilder(const Metric& metric, std::size_t slot_count)
      : sums_{&metric, slot_count}, pending_sums_(slot_count) {}

  void add(std::size_t slot, double value) {
    if (pending_sums_[slot] == 0) dirty_slots_.push_back(slot);
    pending_sums_[slot] += value;
  }
  void end_unit();
  UnitSums finish() { return std::move(sums_); }

 private:
  UnitSums sums_;
  std::vector<double> pending_sums_;
  std::vector<std::size_t> dirty_slots_;
};

/// Adds one unit's values to `sums`, multiplied by each lane's weight.
inline void add_weighted_unit(std::span<const SlotValue> unit, const DrawLanes& weights,
                              std::span<DrawLanes> sums) {
  // A copy, which no sum can alias, stays in registers once the loop is unrolled.
  const DrawLanes local_weights = weights;
  for (const auto [slot, value] : unit) {
    DrawLanes& sum = sums[slot];
#pragma GCC unroll 40
    for (std::size_t lane = 0; lane < kLaneCount; ++lane) sum[lane] += value * local_weights[lane];
  }
}

/// Each lane's score from its sums and its number of instances; NaN for a lane without any.
LaneScores compute_lane_scores(const Metric& metric, std::span<const DrawLanes> sums,
                               const DrawLanes& instance_counts);

}  // namespace foldgrid::analysis
