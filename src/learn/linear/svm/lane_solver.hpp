#pragma once

#include <span>
#include <vector>

#include "core/random.hpp"
#include "learn/linear/svm/conflicts.hpp"
#include "learn/linear/svm/lane_kernels.hpp"
#include "learn/linear/svm/visit_order.hpp"

namespace foldgrid::linear::svm {

/// Proximal dual coordinate descent on one problem per SIMD lane.
///
/// Let v = sum a y x. Each pass descends on the dual of P(w) + (1/t - 1) |w - c|^2 / 2, whose
/// center c is the w of the previous pass, so that w = c + t (v - c). A step size t < 1 lowers a
/// row's curvature to d + t |x|^2, which lengthens the duals' steps, and gives w a momentum of
/// 1 - t. As in Nesterov's method, t decreases with the number of passes.
///
/// A solve alternates *phases*, which iterate over the active set until its estimated gap is small,
/// with *full passes*, which measure the true gap, and recompute v to remove rounding errors. A
/// lane that ends its phase waits for the others, and every phase has a fixed seed for its row
/// orders, so a lane's iterates never depend on other lanes.
class LaneSolver {
 public:
  /// The current iterate, from which the next solve is warm-started.
  struct State {
    /// v between solves, and c during one.
    LaneArray weights;
    LaneArray duals;
    std::vector<Visit> active_rows;
  };

  /// Starts at zero, with at most kMaxLanes `problems`.
  LaneSolver(const Matrix& matrix, std::span<const Problem> problems);

  /// Solves the `requested_lanes`, and returns those whose gap is within the tolerance. A lane
  /// stops once it has cost as much as Newton's method. C must not be below that of the previous
  /// solve.
  LaneMask solve(Target target, LaneMask requested_lanes);

  /// The weights whose gap the last solve measured, valid until the next.
  std::span<const float> get_solution();

  [[nodiscard]] std::size_t get_width() const { return kernels_.width; }
  State& get_state() { return state_; }

 private:
  void set_target(Target target);
  void run_phase(Target target, Random random, LaneMask running_lanes);
  void add_active_columns(std::span<const Visit> visits);

  const Matrix* matrix_;
  std::span<const Problem> problems_;
  LaneKernels kernels_;
  std::vector<Conflicts> conflicts_;
  /// Every row that a lane trains on.
  std::vector<Visit> rows_;
  LaneArray lengths_;
  State state_;

  // The state of one solve.
  Lanes lanes_;
  LaneArray weights_;
  PerLane<std::uint32_t> max_passes_{};
  PerLane<std::uint32_t> pass_counts_{};
  VisitOrder order_;
  /// The rows that have been active in this solve, and their columns: as flags, and ascending.
  std::vector<std::uint8_t> was_row_active_;
  std::vector<std::uint8_t> was_column_active_;
  std::vector<std::uint32_t> active_columns_;
};

}  // namespace foldgrid::linear::svm
