#include <algorithm>

#include "learn/linear/simd_targets.hpp"
#include "learn/linear/svm/lane_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "learn/linear/svm/lane_kernels_simd.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include "learn/linear/pack_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace foldgrid::linear::svm::HWY_NAMESPACE {
namespace {

/// A descent pass drops a row with a zero dual if its margin exceeds this.
constexpr float kShrinkMargin = 1.01F;
/// Keeps a quotient finite or infinite, never NaN, where the hinge loss leaves a zero diagonal.
constexpr float kMinDiagonal = 1e-30F;
/// In rows. A row's columns must be loaded before its weights can be prefetched.
constexpr std::size_t kWeightPrefetchDistance = 6;
constexpr std::size_t kRowPrefetchDistance = 14;
/// In active columns.
constexpr std::size_t kColumnPrefetchDistance = 24;

/// The item `distance` after `index`, or else the last.
template <class Item>
HWY_INLINE const Item& look_ahead(std::span<Item> items, std::size_t index, std::size_t distance) {
  return items[std::min(index + distance, items.size() - 1)];
}

template <std::size_t kWidth, bool kHasValues>
struct Kernels {
  using Vec = linear::HWY_NAMESPACE::Pack<kWidth>;
  using Mask = typename Vec::Mask;

  static HWY_INLINE Vec broadcast(float value) { return Vec::broadcast(value); }
  static HWY_INLINE Vec load(const PerLane<float>& values) { return Vec::load(values.data()); }
  static HWY_INLINE void accumulate(PerLane<double>& sums, const Vec& value) {
    const PerLane<float> values = value.to_array();
#pragma omp simd
    for (std::size_t lane = 0; lane < kWidth; ++lane) sums[lane] += values[lane];
  }

  /// The matrix's arrays, which the compiler may then keep in registers across stores.
  struct Rows {
    explicit Rows(const Matrix& matrix)
        : columns(matrix.rows.items.data()),
          values(matrix.values.data()),
          entry_count(matrix.rows.items.size()) {}

    [[nodiscard]] HWY_INLINE Vec multiply_by_value(const Vec& vector, std::size_t item) const {
      if constexpr (kHasValues) return vector * broadcast(values[item]);
      return vector;
    }

    /// Also prefetches the weights of `later_entries`, mostly within the sum's latency-bound loop.
    HWY_INLINE Vec dot(EntryRange entries, const float* weights, EntryRange later_entries) const {
      const std::uint32_t count = entries.end - entries.begin;
      const std::size_t later_begin =
          std::min<std::size_t>(later_entries.begin, entry_count - count);
      Vec sum = Vec::load(weights, kBiasColumn);
      for (std::size_t i = 0; i < count; ++i) {
        const std::size_t item = entries.begin + i;
        sum = sum + multiply_by_value(Vec::load(weights, columns[item]), item);
        __builtin_prefetch(weights + columns[later_begin + i] * kWidth);
      }
      prefetch_weights({later_entries.begin + count, later_entries.end}, weights);
      return sum;
    }

    HWY_INLINE void subtract(EntryRange entries, const Vec& step, float* weights) const {
      Vec::load(weights, kBiasColumn).subtract_unless_absent(step).store(weights, kBiasColumn);
      for (std::size_t item = entries.begin; item < entries.end; ++item) {
        const std::size_t column = columns[item];
        Vec::load(weights, column)
            .subtract_unless_absent(multiply_by_value(step, item))
            .store(weights, column);
      }
    }

    HWY_INLINE void prefetch_weights(EntryRange entries, const float* weights) const {
      for (std::size_t item = entries.begin; item < entries.end; ++item) {
        __builtin_prefetch(weights + columns[item] * kWidth);
      }
    }

    HWY_INLINE void prefetch_row(const Visit& visit, const Lanes& lanes) const {
      __builtin_prefetch(columns + visit.entries.begin);
      __builtin_prefetch(columns + visit.entries.end);
      __builtin_prefetch(lanes.duals + visit.row * kWidth);
      __builtin_prefetch(lanes.lengths + 2 * kWidth * visit.profile);
      __builtin_prefetch(lanes.lengths + 2 * kWidth * visit.profile + kWidth);
      if (kHasValues) __builtin_prefetch(values + visit.entries.begin);
    }

    const std::uint32_t* columns;
    const float* values;
    std::size_t entry_count;
  };

  /// A row's DualTerm and class in each lane.
  struct Term {
    HWY_INLINE Term(const Lanes& lanes, const Visit& visit) {
      const Mask is_positive =
          Mask::test_equal(lanes.positive_label, static_cast<std::int32_t>(visit.label));
      sign = is_positive.select_or_zero(broadcast(-0.0F)) ^ broadcast(-0.0F);
      diagonal = is_positive.select(load(lanes.positive_diagonal), load(lanes.negative_diagonal)) +
                 Vec::load(lanes.lengths, 2 * std::size_t{visit.profile} + 1);
      upper_bound = is_positive.select(load(lanes.positive_bound), load(lanes.negative_bound));
    }

    [[nodiscard]] HWY_INLINE Vec clip(const Vec& dual) const {
      return dual.max(broadcast(0)).min(upper_bound);
    }

    /// The row's term of P - D: the increase in a z - d a^2 / 2 from `dual` to its maximum.
    [[nodiscard]] HWY_INLINE Vec compute_gap(const Vec& dual, const Vec& margin) const {
      const Vec z = broadcast(1) - margin;
      const Vec maximizer = clip(z / diagonal.max(broadcast(kMinDiagonal)));
      return (maximizer - dual) * (z - diagonal * (broadcast(0.5F) * (dual + maximizer)));
    }

    /// The row's term of D, with w.v = sum a y w.x in place of |v|^2.
    [[nodiscard]] HWY_INLINE Vec compute_objective(const Vec& dual, const Vec& margin) const {
      return dual * (broadcast(1) - broadcast(0.5F) * (margin + diagonal * dual));
    }

    /// The sign bit of y: `value ^ sign` is y times the value.
    Vec sign;
    Vec diagonal;
    Vec upper_bound;
  };

  static PassSums run_descent_pass(const Lanes& lanes, std::span<Visit> visits,
                                   LaneMask running_lanes, const PerLane<float>& step_sizes) {
    const Rows rows(*lanes.matrix);
    float* const weights = lanes.weights;
    const Vec step_size = load(step_sizes);
    Vec gap = broadcast(0);
    Vec objective = broadcast(0);
    for (std::size_t i = 0; i < visits.size(); ++i) {
      rows.prefetch_row(look_ahead(visits, i, kRowPrefetchDistance), lanes);
      const EntryRange later_entries = look_ahead(visits, i, kWeightPrefetchDistance).entries;
      Visit& visit = visits[i];
      const Mask is_active = Mask::from_bits(visit.lanes & running_lanes);
      const Term term(lanes, visit);
      const Vec curvature =
          term.diagonal + step_size * Vec::load(lanes.lengths, 2 * std::size_t{visit.profile});
      const Vec inverse = broadcast(1) / curvature.max(broadcast(kMinDiagonal));
      const Vec old_dual = Vec::load(lanes.duals, visit.row);
      const Vec optimal_margin = broadcast(1) - term.diagonal * old_dual;

      const Vec margin = rows.dot(visit.entries, weights, later_entries) ^ term.sign;
      const Vec new_dual =
          is_active.select(term.clip(old_dual + (optimal_margin - margin) * inverse), old_dual);
      new_dual.store(lanes.duals, visit.row);
      if (new_dual.equals(old_dual).to_bits() != (1U << kWidth) - 1) {
        rows.subtract(visit.entries, (old_dual - new_dual) * (step_size ^ term.sign), weights);
      }

      gap = gap +
            is_active.select_or_zero(term.compute_gap(old_dual, load(lanes.primal_scale) * margin));
      objective = objective + is_active.select_or_zero(term.compute_objective(new_dual, margin));
      const Mask is_shrinkable =
          (old_dual + new_dual).equals(broadcast(0)) & (margin > broadcast(kShrinkMargin));
      visit.lanes &= static_cast<LaneMask>(~is_shrinkable.to_bits() | visit.pinned_lanes);
    }
    return {gap.to_array(), objective.to_array()};
  }

  static PerLane<float> move_centers(const Lanes& lanes, std::span<const std::uint32_t> columns,
                                     const PerLane<float>& momentum) {
    float* const weights = lanes.weights;
    float* const centers = lanes.centers;
    const Vec coefficient = load(momentum);
    Vec distance = broadcast(0);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const std::size_t later_column = look_ahead(columns, i, kColumnPrefetchDistance);
      __builtin_prefetch(weights + later_column * kWidth);
      __builtin_prefetch(centers + later_column * kWidth);
      const std::size_t column = columns[i];
      const Vec weight = Vec::load(weights, column);
      const Vec difference = Vec::load(centers, column) - weight;
      distance = distance + difference * difference;
      weight.store(centers, column);
      weight.subtract_unless_absent(coefficient * difference).store(weights, column);
    }
    return (broadcast(0.5F) * distance).to_array();
  }

  static FullPassSums run_full_pass(const Lanes& lanes, std::span<const Visit> all_rows,
                                    std::span<const std::uint32_t> columns,
                                    std::vector<Visit>& active_rows) {
    const Rows rows(*lanes.matrix);
    FullPassSums sums;
    active_rows.clear();
    for (std::size_t i = 0; i < all_rows.size(); ++i) {
      const EntryRange later_entries = look_ahead(all_rows, i, kWeightPrefetchDistance).entries;
      const Visit& visit = all_rows[i];
      const Vec score = rows.dot(visit.entries, lanes.weights, later_entries);
      const Term term(lanes, visit);
      const Vec margin = score ^ term.sign;
      const Vec dual = Vec::load(lanes.duals, visit.row);
      const Mask is_shrinkable = dual.equals(broadcast(0)) & (margin > broadcast(1));
      const auto active_lanes =
          static_cast<LaneMask>((visit.lanes & ~is_shrinkable.to_bits()) | visit.pinned_lanes);
      if (active_lanes == 0) continue;

      active_rows.emplace_back(visit).lanes = active_lanes;
      const Mask mask = Mask::from_bits(active_lanes);
      accumulate(sums.gap,
                 mask.select_or_zero(term.compute_gap(dual, load(lanes.primal_scale) * margin)));
      accumulate(sums.dual, mask.select_or_zero(term.compute_objective(dual, margin)));
    }

    compute_dual_weights(lanes, active_rows, columns);
    PerLane<double> distance{};
    Vec objective_error = broadcast(0);
    for (const std::size_t column : columns) {
      const Vec weight = Vec::load(lanes.weights, column);
      const Vec dual_weight = Vec::load(lanes.centers, column);
      const Vec difference = load(lanes.primal_scale) * weight - dual_weight;
      accumulate(distance, difference * difference);
      objective_error = objective_error + dual_weight * (weight - dual_weight);
    }
    accumulate(sums.dual, broadcast(0.5F) * objective_error);
    for (std::size_t lane = 0; lane < kWidth; ++lane) sums.gap[lane] += distance[lane] / 2;
    return sums;
  }

  /// Sets c = v. `support` lists every row with a nonzero dual.
  static void compute_dual_weights(const Lanes& lanes, std::span<const Visit> support,
                                   std::span<const std::uint32_t> columns) {
    const Rows rows(*lanes.matrix);
    float* const centers = lanes.centers;
    for (const std::size_t column : columns) {
      const Vec center = Vec::load(centers, column);
      center.subtract_unless_absent(center).store(centers, column);
    }
    for (std::size_t i = 0; i < support.size(); ++i) {
      rows.prefetch_row(look_ahead(support, i, kRowPrefetchDistance), lanes);
      rows.prefetch_weights(look_ahead(support, i, kWeightPrefetchDistance).entries, centers);
      const Vec step = broadcast(0) - Vec::load(lanes.duals, support[i].row);
      rows.subtract(support[i].entries, step ^ Term(lanes, support[i]).sign, centers);
    }
  }

  static void score_rows(const Matrix& matrix, const float* weights,
                         std::span<const std::uint32_t> row_indices, float* scores) {
    const Rows rows(matrix);
    for (std::size_t i = 0; i < row_indices.size(); ++i) {
      const std::uint32_t later_row = look_ahead(row_indices, i, kWeightPrefetchDistance);
      rows.dot(get_entries(matrix, row_indices[i]), weights, get_entries(matrix, later_row))
          .store(scores, i);
    }
  }

  static constexpr LaneKernels kTable{kWidth, run_descent_pass, move_centers, run_full_pass,
                                      score_rows};
};

template <bool kHasValues>
LaneKernels choose_width(std::size_t problem_count) {
  if (problem_count == 1) return Kernels<1, kHasValues>::kTable;
  if (problem_count <= kMaxLanes / 2) return Kernels<kMaxLanes / 2, kHasValues>::kTable;
  return Kernels<kMaxLanes, kHasValues>::kTable;
}

LaneKernels choose_kernels(const Matrix& matrix, std::size_t problem_count) {
  return matrix.values.empty() ? choose_width<false>(problem_count)
                               : choose_width<true>(problem_count);
}

}  // namespace
}  // namespace foldgrid::linear::svm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foldgrid::linear::svm {

HWY_EXPORT(choose_kernels);

LaneKernels select_lane_kernels(const Matrix& matrix, std::size_t problem_count) {
  restrict_simd_targets();
  return HWY_DYNAMIC_DISPATCH(choose_kernels)(matrix, problem_count);
}

}  // namespace foldgrid::linear::svm
#endif
