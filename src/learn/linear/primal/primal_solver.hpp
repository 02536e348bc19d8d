#pragma once

#include <span>
#include <vector>

#include "learn/linear/primal/lbfgs.hpp"
#include "learn/linear/primal/table_kernels.hpp"

namespace foldgrid::linear {

/// L-BFGS on up to kMaxLanes primal problems of a table. Each has its own optimizer, and one pass
/// over the rows evaluates the loss of all unfinished ones, one per SIMD lane.
class PrimalSolver {
 public:
  /// The current iterates by problem, from which the next solve is warm-started.
  using State = std::vector<Lbfgs>;

  /// Starts at zero. `matrix` has a table, and each of `problems` trains on all of its rows.
  PrimalSolver(const Matrix& matrix, std::span<const Problem> problems);
  PrimalSolver(const PrimalSolver&) = delete;
  PrimalSolver& operator=(const PrimalSolver&) = delete;

  /// Solves the `requested_problems`, and returns those whose gap is within the tolerance.
  LaneMask solve(Target target, LaneMask requested_problems);

  /// The current weights by [column][problem], in rows of `get_width()`. Valid until the next call.
  std::span<const float> get_solution();

  [[nodiscard]] std::size_t get_width() const { return solution_width_; }
  State& get_state() { return optimizers_; }

 private:
  /// A problem's sums over the rows.
  struct Evaluation {
    double loss = 0;
    double coefficient_sum = 0;
    /// Of the coefficients times each coordinate's values.
    std::span<double> column_sums;
  };

  /// Packs `problems` into the first lanes, at the weights `get_weights(index)`, and runs one pass.
  /// Then calls `on_evaluation(index, evaluation)` for each.
  void evaluate_problems(LaneMask problems, Derivative derivative, const auto& get_weights,
                         const auto& on_evaluation);
  void update_preconditioners(double c, LaneMask problems);

  const Matrix* matrix_;
  std::span<const Problem> problems_;
  std::vector<Basis> bases_;
  State optimizers_;

  LaneArray slot_weights_;
  SlotSums slot_sums_;
  std::vector<double> column_sums_;
  std::size_t solution_width_;
  LaneArray solution_;
};

}  // namespace foldgrid::linear
