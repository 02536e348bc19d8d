#include <algorithm>
#include <numeric>

#include "learn/linear/lane_array.hpp"
#include "learn/linear/primal/table_kernels.hpp"
#include "learn/linear/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "learn/linear/primal/table_kernels_simd.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include "learn/linear/pack_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace foldgrid::linear::HWY_NAMESPACE {
namespace {

/// A smooth loss, as functions of the margin y w.x. No other part of the solver depends on it.
struct SquaredHinge {
  template <class Vec>
  static HWY_INLINE Vec compute_slope(const Vec& margin) {
    return Vec::broadcast(2) * (margin - Vec::broadcast(1)).min(Vec::broadcast(0));
  }
  template <class Vec>
  static HWY_INLINE Vec compute_value(const Vec& margin) {
    const Vec violation = (margin - Vec::broadcast(1)).min(Vec::broadcast(0));
    return violation * violation;
  }
  template <class Vec>
  static HWY_INLINE Vec compute_curvature(const Vec& margin) {
    return (Vec::broadcast(1) > margin).select_or_zero(Vec::broadcast(2));
  }
};

/// The rows whose scores are computed before their gradient. Both then stay in the L1 cache.
constexpr std::size_t kTileRows = 64;
/// Slot sums are in float within a range of this many rows, and the loss within a tile.
constexpr std::size_t kRangeRows = 16 * kTileRows;
/// The rows that share each load of a real column's weights and sums.
constexpr std::size_t kUnrolledRows = 4;

#define FOLDGRID_EACH_ROW(r) \
  _Pragma("GCC unroll 4") for (std::size_t r = 0; (r) < kUnrolledRows; ++(r))

/// Up to kTileRows rows, with a value per lane.
template <std::size_t kWidth>
struct Tile {
  using Vec = Pack<kWidth>;

  /// Takes the rows from `first_row` on.
  HWY_INLINE void assign_rows(const Table& table, std::size_t first_row) {
    size = std::min(kTileRows, table.deviations.size() - first_row);
    std::iota(rows.begin(), rows.end(), static_cast<std::uint32_t>(first_row));
  }

  /// Fills the last unrolled step with rows whose value is zero.
  HWY_INLINE void pad() {
    FOLDGRID_EACH_ROW(r) {
      rows[size + r] = 0;
      values[size + r] = Vec::broadcast(0);
    }
  }

  [[nodiscard]] HWY_INLINE auto get_real_rows(const Table& table, std::size_t first) const {
    std::array<const float*, kUnrolledRows> real_rows{};
    FOLDGRID_EACH_ROW(r) {
      real_rows[r] = table.real_values.data() + rows[first + r] * table.get_real_count();
    }
    return real_rows;
  }

  /// Sets each value to the row's score.
  HWY_INLINE void compute_scores(const Table& table, const float* weights) {
    pad();
    const std::size_t real_count = table.get_real_count();
    for (std::size_t first = 0; first < size; first += kUnrolledRows) {
      const auto real_rows = get_real_rows(table, first);
      std::array<Vec, kUnrolledRows> scores;
      FOLDGRID_EACH_ROW(r) scores[r] = Vec::load(weights, kOffsetSlot);
      for (std::size_t index = 0; index < real_count; ++index) {
        const Vec weight = Vec::load(weights, kFirstRealSlot + index);
        FOLDGRID_EACH_ROW(r) scores[r] = scores[r] + weight * Vec::broadcast(real_rows[r][index]);
      }
      FOLDGRID_EACH_ROW(r) values[first + r] = scores[r];
    }
    if (table.groups.empty()) return;

    // Several rows at once hide the latency of each row's sequential sum.
    for (std::size_t first = 0; first < size; first += kUnrolledRows) {
      std::array<std::span<const std::uint32_t>, kUnrolledRows> slots;
      std::array<Vec, kUnrolledRows> scores;
      std::size_t common_size = SIZE_MAX;
      FOLDGRID_EACH_ROW(r) {
        slots[r] = table.deviations[rows[first + r]];
        scores[r] = values[first + r];
        common_size = std::min(common_size, slots[r].size());
      }
      for (std::size_t i = 0; i < common_size; ++i) {
        FOLDGRID_EACH_ROW(r) scores[r] = scores[r] + Vec::load(weights, slots[r][i]);
      }
      FOLDGRID_EACH_ROW(r) {
        for (const std::uint32_t slot : slots[r].subspan(common_size)) {
          scores[r] = scores[r] + Vec::load(weights, slot);
        }
        values[first + r] = scores[r];
      }
    }
  }

  /// Adds each value times the row's real columns from `first_index` on to `sums`.
  HWY_INLINE void add_real_columns(const Table& table, std::size_t first_index, float* sums) {
    pad();
    const std::size_t real_count = table.get_real_count();
    for (std::size_t first = 0; first < size; first += kUnrolledRows) {
      const auto real_rows = get_real_rows(table, first);
      std::array<Vec, kUnrolledRows> factors;
      FOLDGRID_EACH_ROW(r) factors[r] = values[first + r];
      std::size_t index = first_index;
      if constexpr (kWidth == 1) {
        // One problem fills a vector with adjacent columns.
        using Columns = Pack<8>;
        for (; index + 8 <= real_count; index += 8) {
          Columns sum = Columns::load(sums + index);
          FOLDGRID_EACH_ROW(r) {
            const Columns factor = Columns::broadcast(factors[r].to_array()[0]);
            sum = sum + factor * Columns::load(real_rows[r] + index);
          }
          sum.store(sums + index);
        }
      }
      for (; index < real_count; ++index) {
        Vec sum = Vec::load(sums, index);
        FOLDGRID_EACH_ROW(r) sum = sum + factors[r] * Vec::broadcast(real_rows[r][index]);
        sum.store(sums, index);
      }
    }
  }

  /// Adds each value to the sums of the row's deviations.
  HWY_INLINE void add_deviations(const Table& table, float* sums) const {
    for (std::size_t i = 0; i < size; ++i) {
      const Vec value = values[i];
      for (const std::size_t slot : table.deviations[rows[i]]) {
        (Vec::load(sums, slot) + value).store(sums, slot);
      }
    }
  }

  std::array<Vec, kTileRows + kUnrolledRows> values;
  std::array<std::uint32_t, kTileRows + kUnrolledRows> rows;
  std::size_t size = 0;
};

/// Adds `range_sums` to `sums`, and resets them.
HWY_INLINE void flush_sums(std::span<float> range_sums, double* sums) {
#pragma omp simd
  for (std::size_t i = 0; i < range_sums.size(); ++i) {
    sums[i] += range_sums[i];
    range_sums[i] = 0;
  }
}

/// Replaces the tile's scores by coefficients, and removes the rows where all of those are zero.
/// Adds the coefficients to `offset_sums`, and returns the loss.
template <class Loss, Derivative kDerivative, std::size_t kWidth>
HWY_INLINE PerLane<float> apply_loss(const TableLanes& lanes, Tile<kWidth>& tile,
                                     float* offset_sums) {
  using Vec = Pack<kWidth>;
  const Vec positive_weight = Vec::load(lanes.positive_weight.data());
  const Vec negative_weight = Vec::load(lanes.negative_weight.data());
  const Vec sign_bit = Vec::broadcast(-0.0F);
  Vec loss = Vec::broadcast(0);
  Vec offset_sum = Vec::load(offset_sums);
  std::size_t size = 0;
  for (std::size_t i = 0, end = tile.size; i < end; ++i) {
    const std::uint32_t row = tile.rows[i];
    const auto is_positive =
        Vec::Mask::test_equal(lanes.positive_label, static_cast<std::int32_t>(lanes.labels[row]));
    const Vec sign = is_positive.select_or_zero(sign_bit) ^ sign_bit;
    const Vec margin = tile.values[i] ^ sign;
    const Vec weight = is_positive.select(positive_weight, negative_weight);
    const Vec coefficient = kDerivative == Derivative::kFirst
                                ? (weight * Loss::compute_slope(margin)) ^ sign
                                : weight * Loss::compute_curvature(margin);
    loss = loss + weight * Loss::compute_value(margin);
    offset_sum = offset_sum + coefficient;
    tile.rows[size] = row;
    tile.values[size] = coefficient;
    size += coefficient.equals(Vec::broadcast(0)).to_bits() != to_first_lanes(kWidth) ? 1 : 0;
  }
  tile.size = size;
  offset_sum.store(offset_sums);
  return loss.to_array();
}

template <class Loss, Derivative kDerivative, std::size_t kWidth>
void run_pass(const TableLanes& lanes, SlotSums& result) {
  const Table& table = *lanes.table;
  result.sums.assign(table.columns.size() * kWidth, 0);
  result.loss = {};
  LaneArray range_sums(result.sums.size());
  Tile<kWidth> tile;
  for (std::size_t row = 0; row < table.deviations.size(); row += kTileRows) {
    if (row > 0 && row % kRangeRows == 0) flush_sums(range_sums, result.sums.data());
    tile.assign_rows(table, row);
    tile.compute_scores(table, lanes.slot_weights);
    PerLane<float> loss = apply_loss<Loss, kDerivative>(lanes, tile, range_sums.data());
    flush_sums(loss, result.loss.data());
    tile.add_real_columns(table, 0, range_sums.data() + kFirstRealSlot * kWidth);
    if (!table.groups.empty()) tile.add_deviations(table, range_sums.data());
  }
  flush_sums(range_sums, result.sums.data());
}

/// Puts kMaxLanes columns at a time into the lanes, as the coefficients of their rows.
std::vector<double> sum_column_products(const Table& table) {
  const std::size_t real_count = table.get_real_count();
  std::vector<double> scatter(real_count * real_count);
  LaneArray range_sums(real_count * kMaxLanes);
  Tile<kMaxLanes> tile;
  for (std::size_t first = 0; first < real_count; first += kMaxLanes) {
    const std::size_t lane_count = std::min(kMaxLanes, real_count - first);
    std::vector<double> sums(range_sums.size());
    PerLane<float> values{};
    for (std::size_t row = 0; row < table.deviations.size(); row += kTileRows) {
      tile.assign_rows(table, row);
      for (std::size_t i = 0; i < tile.size; ++i) {
        std::copy_n(&table.real_values[(row + i) * real_count + first], lane_count, values.begin());
        tile.values[i] = Pack<kMaxLanes>::load(values.data());
      }
      tile.add_real_columns(table, first, range_sums.data());
      flush_sums(range_sums, sums.data());
    }
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      for (std::size_t index = first; index < real_count; ++index) {
        scatter[(first + lane) * real_count + index] = sums[index * kMaxLanes + lane];
        scatter[index * real_count + first + lane] = sums[index * kMaxLanes + lane];
      }
    }
  }
  return scatter;
}

template <class Loss, Derivative kDerivative>
void dispatch_width(const TableLanes& lanes, SlotSums& result) {
  switch (lanes.width) {
    case 1:
      return run_pass<Loss, kDerivative, 1>(lanes, result);
    case kMaxLanes / 2:
      return run_pass<Loss, kDerivative, kMaxLanes / 2>(lanes, result);
    default:
      return run_pass<Loss, kDerivative, kMaxLanes>(lanes, result);
  }
}

void dispatch_pass(const TableLanes& lanes, Derivative derivative, SlotSums& result) {
  if (derivative == Derivative::kFirst) {
    dispatch_width<SquaredHinge, Derivative::kFirst>(lanes, result);
  } else {
    dispatch_width<SquaredHinge, Derivative::kSecond>(lanes, result);
  }
}

#undef FOLDGRID_EACH_ROW

}  // namespace
}  // namespace foldgrid::linear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foldgrid::linear {

HWY_EXPORT(dispatch_pass);
HWY_EXPORT(sum_column_products);

void sum_derivatives(const TableLanes& lanes, Derivative derivative, SlotSums& result) {
  restrict_simd_targets();
  HWY_DYNAMIC_DISPATCH(dispatch_pass)(lanes, derivative, result);
}

std::vector<double> compute_scatter(const Table& table) {
  restrict_simd_targets();
  return HWY_DYNAMIC_DISPATCH(sum_column_products)(table);
}

}  // namespace foldgrid::linear
#endif
