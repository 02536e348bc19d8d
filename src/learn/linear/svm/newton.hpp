#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "learn/linear/hessian.hpp"
#include "learn/linear/svm/loss.hpp"

namespace foldgrid::linear::svm {

/// The number of descent passes that cost about as much as Newton's method for one value of C.
std::uint32_t estimate_newton_passes(const Problem& problem);

/// Newton's method on one primal problem, in double. It is the fallback where coordinate descent is
/// slow: with far more rows than columns, a large C, or badly scaled values. The hinge loss has no
/// curvature, so it is solved as a series of smooth problems, each with a proximal term around the
/// previous duals (the method of multipliers).
class NewtonSolver {
 public:
  /// Starts from `weights`, by shared column, and `duals`, by trainable row or empty for zeros.
  NewtonSolver(const Terms& terms, const Problem& problem, std::span<const float> weights,
               std::span<const float> duals);

  /// Returns whether it reached `target`. It is warm-started from the previous solve.
  bool solve(Target target);

  /// Writes the weights, times `scale`, by shared column.
  void copy_weights(double scale, std::span<float> weights) const;

 private:
  /// A term of the smooth problem has the dual `term.find_maximizer(violation + offset)`.
  struct SmoothedTerm {
    DualTerm term;
    double offset = 0;
  };
  struct GapTerms {
    /// The gap's two summands: |gradient|^2 / 2, and the gaps of the loss terms.
    double gradient_gap = 0;
    double loss_gap = 0;
    double dual = 0;
  };

  void smooth_terms(double c, double smoothing);
  GapTerms measure_gap(double c);
  void take_step(double c);
  [[nodiscard]] double find_step_length(std::span<const double> direction,
                                        std::span<const double> margin_changes) const;

  const Terms* terms_;
  LossId loss_;
  Hessian hessian_;
  std::vector<double> weights_;
  /// sum a y x
  std::vector<double> dual_weights_;
  /// Per term. The margin violation is 1 - y w.x.
  std::vector<double> violations_;
  std::vector<double> duals_;
  std::vector<SmoothedTerm> smoothed_terms_;
};

}  // namespace foldgrid::linear::svm
