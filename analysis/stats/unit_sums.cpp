#include "analysis/stats/unit_sums.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace foldgrid::analysis {
namespace {

Scores extract_lane(std::span<const DrawLanes> sums, std::size_t lane) {
  // Above 2^24, rounding can make a difference of floats negative.
  const auto get_count = [&](std::size_t slot) {
    return static_cast<std::uint64_t>(std::max(sums[slot][lane], 0.0F));
  };
  std::vector<LabelCounts> counts;
  for (std::size_t first = 0; first < sums.size(); first += kSlotsPerLabel) {
    const std::uint64_t correct_count = get_count(first + kTruePositiveSlot);
    counts.emplace_back(correct_count + get_count(first + kFalseNegativeSlot),
                        correct_count + get_count(first + kFalsePositiveSlot), correct_count);
  }
  return Scores(std::move(counts));
}

}  // namespace

void UnitSumsBuilder::end_unit() {
  for (const std::size_t slot : dirty_slots_) {
    const auto sum = static_cast<float>(std::exchange(pending_sums_[slot], 0));
    if (sum != 0) sums_.rows.items.push_back({static_cast<std::uint32_t>(slot), sum});
  }
  dirty_slots_.clear();
  sums_.rows.end_row();
}

LaneScores compute_lane_scores(const Metric& metric, std::span<const DrawLanes> sums,
                               const DrawLanes& instance_counts) {
  LaneScores scores{};
  if (metric.resampling != Metric::Resampling::kLabelCounts) {
    for (std::size_t lane = 0; lane < kLaneCount; ++lane) {
      scores[lane] = 1 - double{sums[0][lane]} / double{instance_counts[lane]};
    }
    return scores;
  }
  if (!metric.is_macro_f1()) {
    for (std::size_t lane = 0; lane < kLaneCount; ++lane) {
      scores[lane] = instance_counts[lane] > 0 ? metric.compute(extract_lane(sums, lane)) : NAN;
    }
    return scores;
  }
  // The same for macro-F1, vectorized over the lanes.
  LaneScores label_counts{};
  for (std::size_t first = 0; first < sums.size(); first += kSlotsPerLabel) {
    const DrawLanes* label = &sums[first];
#pragma omp simd
    for (std::size_t lane = 0; lane < kLaneCount; ++lane) {
      const double true_positives = label[kTruePositiveSlot][lane];
      const double gold = true_positives + label[kFalseNegativeSlot][lane];
      const double occurrence = gold > 0 ? 1 : 0;
      scores[lane] += 2 * true_positives /
                      (gold + true_positives + label[kFalsePositiveSlot][lane] + (1 - occurrence));
      label_counts[lane] += occurrence;
    }
  }
  for (std::size_t lane = 0; lane < kLaneCount; ++lane) scores[lane] /= label_counts[lane];
  return scores;
}

}  // namespace foldgrid::analysis
