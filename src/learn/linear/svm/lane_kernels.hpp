#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "learn/linear/lanes.hpp"
#include "learn/linear/matrix.hpp"

namespace foldgrid::linear::svm {

/// A row's range of `Matrix::rows.items`.
struct EntryRange {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

inline EntryRange get_entries(const Matrix& matrix, std::uint32_t row) {
  return {matrix.rows.offsets[row], matrix.rows.offsets[row + 1]};
}

/// A row that is in the active set of some lanes. It repeats the matrix's fields of that row, so
/// that a pass reads them sequentially.
struct Visit {
  std::uint32_t row = 0;
  EntryRange entries;
  std::uint32_t profile = 0;
  LabelId label{};
  LaneMask lanes = 0;
  /// The lanes in which shrinking must not remove the row.
  LaneMask pinned_lanes = 0;
};

/// The lanes' problems at one value of C, and their state. LaneSolver defines the symbols.
struct Lanes {
  const Matrix* matrix = nullptr;
  /// w and c, as [shared column][lane].
  float* weights = nullptr;
  float* centers = nullptr;
  /// a, as [trainable row][lane].
  float* duals = nullptr;
  /// [profile][shared, folded][lane]
  const float* lengths = nullptr;

  PerLane<std::int32_t> positive_label{};
  PerLane<float> positive_diagonal{};
  PerLane<float> negative_diagonal{};
  PerLane<float> positive_bound{};
  PerLane<float> negative_bound{};
  /// The primal point is the weights times this.
  PerLane<float> primal_scale{};
};

/// The rows' terms of P - D and of D, each as of the time of its visit.
struct PassSums {
  PerLane<float> gap{};
  PerLane<float> dual{};
};

/// P - D and D.
struct FullPassSums {
  PerLane<double> gap{};
  PerLane<double> dual{};
};

struct LaneKernels {
  std::size_t width = 1;

  /// One pass of dual coordinate descent over `visits`, for the `running_lanes`, in which w moves
  /// by `step_sizes` times the change in v. Shrinking removes the rows outside the margin.
  PassSums (*run_descent_pass)(const Lanes&, std::span<Visit> visits, LaneMask running_lanes,
                               const PerLane<float>& step_sizes);

  /// In `columns`, sets c = w and adds `momentum` times the old w - c to w. Returns the old
  /// |w - c|^2 / 2.
  PerLane<float> (*move_centers)(const Lanes&, std::span<const std::uint32_t> columns,
                                 const PerLane<float>& momentum);

  /// Scores `rows`, lists those that are inside the margin, pinned or in the support, and sets
  /// c = v. Outside `columns`, w, c and v must be zero.
  FullPassSums (*run_full_pass)(const Lanes&, std::span<const Visit> rows,
                                std::span<const std::uint32_t> columns,
                                std::vector<Visit>& active_rows);

  /// scores[i][lane] = w.x of rows[i]
  void (*score_rows)(const Matrix&, const float* weights, std::span<const std::uint32_t> rows,
                     float* scores);
};

/// The narrowest kernels that have `problem_count` lanes, or else those of kMaxLanes.
LaneKernels select_lane_kernels(const Matrix& matrix, std::size_t problem_count);

}  // namespace foldgrid::linear::svm
