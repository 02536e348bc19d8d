#pragma once

#include <span>
#include <vector>

#include "learn/linear/primal/preconditioner.hpp"

namespace foldgrid::linear {

/// Preconditioned L-BFGS on P(w) = |w|^2 / 2 + C L(w), for a smooth convex L that the caller
/// evaluates. Each step costs one evaluation: a step that raises P is rejected, but its curvature
/// pair is kept. The pairs are also kept when C changes.
class Lbfgs {
 public:
  /// Starts at w = 0, given L and its gradient there. The caller must `set_c` next.
  Lbfgs(double loss, std::span<const double> loss_gradient);

  void set_c(double c, Preconditioner preconditioner);

  /// The point at which the caller must evaluate L for `finish_step`.
  std::span<const double> propose_step();
  void finish_step(double loss, std::span<const double> loss_gradient);

  /// Whether the duality gap is below `max_gap` times the dual objective.
  [[nodiscard]] bool is_converged(double max_gap) const;
  /// Whether rounding or overflow prevents further progress.
  [[nodiscard]] bool is_stalled() const;

  [[nodiscard]] std::span<const double> get_weights() const { return weights_; }

 private:
  struct CurvaturePair {
    std::vector<double> step;
    std::vector<double> gradient_change;
    /// The dot product of the two, which is positive.
    double curvature = 0;
  };

  /// A lower bound on L: `intercept` + `slope`.w for all w.
  struct Cut {
    double intercept = 0;
    std::vector<double> slope;
  };

  void update_objective();
  void merge_cut(std::span<const double> weights, double loss,
                 std::span<const double> loss_gradient);

  double c_ = 1;
  std::vector<double> weights_;
  double loss_ = 0;
  std::vector<double> loss_gradient_;
  double objective_ = 0;
  std::vector<double> gradient_;
  Cut cut_;
  std::vector<double> slope_change_;
  /// The minimum of P with `cut_` for L, which is the dual objective of a feasible point.
  double lower_bound_ = 0;

  Preconditioner preconditioner_;
  /// Oldest first.
  std::vector<CurvaturePair> pairs_;
  CurvaturePair next_pair_;
  std::vector<double> trial_weights_;
  double step_size_ = 1;
};

}  // namespace foldgrid::linear
