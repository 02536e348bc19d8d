#include "analysis/stats/permutation.hpp"

#include <cstring>

#include "analysis/stats/distributions.hpp"
#include "core/random.hpp"

namespace foldgrid::analysis {
namespace {

constexpr std::size_t kMaxEnumeratedUnits = 14;
constexpr std::uint64_t kInitialDrawCount = 2000;
/// The limit on draws x (additions per draw).
constexpr double kMaxPermutationWork = 5e8;
/// The probability of stopping on the wrong side of a threshold, at each checkpoint.
constexpr double kStoppingError = 1e-3;
/// The initial draws estimate the logarithm of the tail bound to within about 3%, so a bound that
/// passes a threshold's logarithm by this factor would also pass it after more draws.
constexpr double kBoundMargin = 1.25;

constexpr auto kBitsAsWeights = [] {
  std::array<std::array<float, 8>, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) {
    for (std::size_t bit = 0; bit < 8; ++bit)
      table[byte][bit] = static_cast<float>(byte >> bit & 1U);
  }
  return table;
}();

DrawLanes to_lanes(std::uint64_t bits) {
  static_assert(kLaneCount % 8 == 0 && kLaneCount <= 64);
  DrawLanes lanes;
  for (std::size_t first = 0; first < kLaneCount; first += 8) {
    std::memcpy(&lanes[first], kBitsAsWeights[bits >> first & 0xffU].data(), 8 * sizeof(float));
  }
  return lanes;
}

std::vector<double> sum_slots(const UnitSums& unit_sums) {
  std::vector<double> totals(unit_sums.slot_count);
  for (const auto [slot, value] : unit_sums.rows.items) totals[slot] += value;
  return totals;
}

/// Computes the score difference of two configs when some units swap their predictions.
class SwapEvaluator {
 public:
  SwapEvaluator(const UnitSums& a, const UnitSums& b, std::uint64_t instance_count)
      : metric_(a.metric), totals_a_(sum_slots(a)), totals_b_(sum_slots(b)) {
    instance_counts_.fill(static_cast<float>(instance_count));
    UnitSumsBuilder builder(*metric_, a.slot_count);
    for (std::size_t unit = 0; unit < a.rows.size(); ++unit) {
      for (const auto [slot, value] : b.rows[unit]) builder.add(slot, value);
      for (const auto [slot, value] : a.rows[unit]) builder.add(slot, -value);
      builder.end_unit();
    }
    deltas_ = builder.finish().rows;
    // Units on which the configs agree have empty rows, and swapping them has no effect.
    deltas_.offsets.erase(std::ranges::unique(deltas_.offsets).begin(), deltas_.offsets.end());
  }

  [[nodiscard]] std::size_t get_unit_count() const { return deltas_.size(); }
  [[nodiscard]] double get_max_draw_count() const {
    return kMaxPermutationWork / static_cast<double>(deltas_.items.size() + 12 * totals_a_.size());
  }

  /// The tolerance for equal differences: counts are exact in a float, but credits are not.
  [[nodiscard]] double get_tolerance() const {
    if (metric_->resampling == Metric::Resampling::kLabelCounts) return 1e-12;
    return 1e-6 * (totals_a_[0] + totals_b_[0]) / instance_counts_[0];
  }

  /// A's score minus B's. Bit l of `get_swap_bits(unit)` is set if the unit is swapped in lane l.
  template <class Bits>
  LaneScores compute_differences(const Bits& get_swap_bits) const {
    std::vector<DrawLanes> a(totals_a_.size());
    for (std::size_t unit = 0; unit < get_unit_count(); ++unit) {
      add_weighted_unit(deltas_[unit], to_lanes(get_swap_bits(unit)), a);
    }
    std::vector<DrawLanes> b(a.size());
    for (std::size_t slot = 0; slot < a.size(); ++slot) {
      for (std::size_t lane = 0; lane < kLaneCount; ++lane) {
        b[slot][lane] = static_cast<float>(totals_b_[slot]) - a[slot][lane];
        a[slot][lane] += static_cast<float>(totals_a_[slot]);
      }
    }
    LaneScores differences = compute_lane_scores(*metric_, a, instance_counts_);
    const LaneScores scores_b = compute_lane_scores(*metric_, b, instance_counts_);
    for (std::size_t lane = 0; lane < kLaneCount; ++lane) differences[lane] -= scores_b[lane];
    return differences;
  }

  [[nodiscard]] double get_observed_difference() const {
    return compute_differences([](std::size_t) { return std::uint64_t{0}; }).front();
  }

 private:
  const Metric* metric_;
  std::vector<double> totals_a_;
  std::vector<double> totals_b_;
  DrawLanes instance_counts_{};
  RaggedArray<SlotValue> deltas_;
};

PValue enumerate_swaps(const SwapEvaluator& swaps, double critical_value) {
  const std::uint64_t permutation_count = std::uint64_t{1} << swaps.get_unit_count();
  double extreme_count = 0;
  for (std::uint64_t first = 0; first < permutation_count; first += kLaneCount) {
    const LaneScores differences = swaps.compute_differences([&](std::size_t unit) {
      std::uint64_t bits = 0;
      for (std::size_t lane = 0; lane < kLaneCount; ++lane) {
        bits |= ((first + lane) >> unit & 1U) << lane;
      }
      return bits;
    });
    for (std::size_t lane = 0; lane < kLaneCount && first + lane < permutation_count; ++lane) {
      if (std::abs(differences[lane]) >= critical_value) extreme_count += 1;
    }
  }
  return PValue::from_value(extreme_count / static_cast<double>(permutation_count));
}

bool is_verdict_resolved(std::uint64_t extreme_count, std::uint64_t draw_count,
                         SignificanceLevels thresholds) {
  return compute_binomial_cdf(extreme_count, draw_count, thresholds.min_level) < kStoppingError ||
         (extreme_count > 0 && compute_binomial_cdf(extreme_count - 1, draw_count,
                                                    thresholds.max_level) > 1 - kStoppingError);
}

/// Hoeffding's bound for a sum of random signs: 2 exp(-z^2 / 2).
PValue get_hoeffding_bound(double z_squared) {
  return PValue::from_log(std::numbers::ln2 - z_squared / 2);
}

PermutationResult draw_swaps(const SwapEvaluator& swaps, double critical_value,
                             SignificanceLevels thresholds, Random random) {
  const double max_draw_count = swaps.get_max_draw_count();
  const bool is_unresolvable = -std::log(kStoppingError) / thresholds.min_level > max_draw_count;
  std::uint64_t draw_count = 0;
  std::uint64_t extreme_count = 0;
  double sum_of_squares = 0;
  bool is_resolved = false;
  PValue bound;
  for (std::uint64_t checkpoint = kInitialDrawCount; !is_resolved; checkpoint *= 2) {
    for (; draw_count < checkpoint; draw_count += kLaneCount) {
      for (const double difference :
           swaps.compute_differences([&](std::size_t) { return random.draw_bits(); })) {
        extreme_count += std::abs(difference) >= critical_value ? 1 : 0;
        sum_of_squares += difference * difference;
      }
    }
    is_resolved = is_verdict_resolved(extreme_count, draw_count, thresholds);
    bound = get_hoeffding_bound(critical_value * critical_value * static_cast<double>(draw_count) /
                                sum_of_squares);
    const bool is_bound_decisive =
        extreme_count == 0 && bound.log < kBoundMargin * std::log(thresholds.min_level);
    if (static_cast<double>(2 * draw_count) > max_draw_count ||
        (is_unresolvable && is_bound_decisive))
      break;
  }

  const PValue empirical_p = PValue::from_value(static_cast<double>(extreme_count + 1) /
                                                static_cast<double>(draw_count + 1));
  const bool is_extrapolated = !is_resolved && extreme_count == 0 && bound < empirical_p;
  return {std::max(is_extrapolated ? bound : empirical_p, get_min_p(swaps.get_unit_count())),
          is_extrapolated, max_draw_count};
}

}  // namespace

PermutationResult run_permutation_test(const UnitSums& a, const UnitSums& b,
                                       std::uint64_t instance_count, SignificanceLevels thresholds,
                                       std::uint64_t seed) {
  const SwapEvaluator swaps(a, b, instance_count);
  const double critical_value = std::abs(swaps.get_observed_difference()) - swaps.get_tolerance();
  if (critical_value > 0 && swaps.get_unit_count() > kMaxEnumeratedUnits) {
    return draw_swaps(swaps, critical_value, thresholds, Random{seed, instance_count});
  }
  return {.p = critical_value > 0 ? enumerate_swaps(swaps, critical_value) : PValue{},
          .max_draw_count = swaps.get_max_draw_count()};
}

PValue PermutationResult::compute_min_p(std::size_t unit_count) const {
  if (unit_count <= kMaxEnumeratedUnits) return get_min_p(unit_count);
  // The square of a sum of n random signs is at most n times its variance.
  const PValue bound = get_hoeffding_bound(static_cast<double>(unit_count));
  return std::max(get_min_p(unit_count), std::min(bound, PValue::from_value(2 / max_draw_count)));
}

std::vector<double> get_unit_contributions(const UnitSums& a, const UnitSums& b,
                                           std::uint64_t instance_count) {
  const SwapEvaluator swaps(a, b, instance_count);
  const double observed_difference = swaps.get_observed_difference();
  std::vector<double> contributions(a.rows.size());
  for (std::size_t first = 0; first < swaps.get_unit_count(); first += kLaneCount) {
    const std::size_t end = std::min(first + kLaneCount, swaps.get_unit_count());
    const LaneScores differences = swaps.compute_differences([&](std::size_t unit) {
      return unit >= first && unit < end ? std::uint64_t{1} << (unit - first) : 0;
    });
    for (std::size_t unit = first; unit < end; ++unit) {
      contributions[unit] = (observed_difference - differences[unit - first]) / 2;
    }
  }
  return contributions;
}

}  // namespace foldgrid::analysis
