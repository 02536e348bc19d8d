#include "learn/linear/svm/newton.hpp"

#include <algorithm>
#include <cmath>

#include "core/stop.hpp"
#include "learn/linear/vector_math.hpp"

namespace foldgrid::linear::svm {

std::uint32_t estimate_newton_passes(const Problem& problem) {
  const View& view = *problem.view;
  const auto row_count = static_cast<double>(problem.training_mask.size());
  const auto dense_size =
      static_cast<double>(choose_dense_size(view.shared_column_count + 1, view.entry_count));
  const bool is_exact = dense_size > static_cast<double>(view.shared_column_count);
  const auto& sets = view.equal_rows;
  const auto merged_count = static_cast<double>(sets.items.size() - sets.size());

  // The unit is a scalar pass over the problem's entries; a lane's pass costs 1/8 to 1 of that. The
  // cost of conjugate gradients is less predictable, so the limit is higher for them.
  const double entry_count = view.entry_count + 8 * row_count;
  const double step_count = problem.loss == kHinge ? 30 : 4;
  const double passes_per_step = (is_exact ? 2 : 40) * (1 - merged_count / row_count) +
                                 dense_size * dense_size * dense_size / 24 / entry_count;
  const double pass_count = (is_exact ? 2.5 : 5) * (step_count * passes_per_step +
                                                    view.entry_pair_count / 4 / entry_count);
  return static_cast<std::uint32_t>(std::clamp(pass_count, 16.0, 20'000.0));
}

NewtonSolver::NewtonSolver(const Terms& terms, const Problem& problem,
                           std::span<const float> weights, std::span<const float> duals)
    : terms_(&terms),
      loss_(problem.loss),
      hessian_(terms),
      dual_weights_(terms.columns.size()),
      violations_(terms.size()),
      duals_(terms.size()),
      smoothed_terms_(terms.size()) {
  const auto to_finite = [](float value) { return std::isfinite(value) ? value : 0.0; };
  for (const std::uint32_t column : terms.columns) weights_.push_back(to_finite(weights[column]));
  for (std::size_t term = 0; term < terms.size(); ++term) {
    violations_[term] = 1 - terms.dot(term, weights_);
    if (duals.empty()) continue;
    for (const std::uint32_t row : terms.members[term]) duals_[term] += to_finite(duals[row]);
    if (duals_[term] != 0) terms.add(term, duals_[term], dual_weights_);
  }
}

bool NewtonSolver::solve(Target target) {
  constexpr int kMaxSteps = 2000;
  // The width, in units of the margin, over which the hinge is smoothed.
  constexpr double kInitialSmoothing = 0.3;
  constexpr double kSmoothingDecay = 0.3;
  constexpr double kMinSmoothing = 1e-4;
  double smoothing = loss_ == kHinge ? kInitialSmoothing : 0;
  const double max_gap = kSolverGapFraction * target.tolerance;
  smooth_terms(target.c, smoothing);
  for (int iteration = 0; iteration < kMaxSteps; ++iteration) {
    throw_if_stopped();
    const GapTerms gap = measure_gap(target.c);
    if (gap.gradient_gap + gap.loss_gap < max_gap * gap.dual) return true;
    if (!std::isfinite(gap.gradient_gap)) break;
    if (gap.gradient_gap < gap.loss_gap) {
      smoothing = std::max(smoothing * kSmoothingDecay, kMinSmoothing);
      smooth_terms(target.c, smoothing);
    } else {
      take_step(target.c);
    }
  }
  return false;
}

void NewtonSolver::copy_weights(double scale, std::span<float> weights) const {
  for (std::size_t i = 0; i < weights_.size(); ++i) {
    weights[terms_->columns[i]] = static_cast<float>(scale * weights_[i]);
  }
}

/// Adds -(smoothing / u) (a - a_current)^2 / 2 to each term's dual.
void NewtonSolver::smooth_terms(double c, double smoothing) {
  for (std::size_t t = 0; t < smoothed_terms_.size(); ++t) {
    const DualTerm term = make_dual_term(loss_, c * terms_->weights[t], terms_->folded_lengths[t]);
    const double penalty = smoothing / term.upper_bound;
    smoothed_terms_[t] = {{term.diagonal + penalty, term.upper_bound}, penalty * duals_[t]};
  }
}

NewtonSolver::GapTerms NewtonSolver::measure_gap(double c) {
  GapTerms gap;
  for (std::size_t t = 0; t < smoothed_terms_.size(); ++t) {
    const double z = violations_[t];
    const double dual = smoothed_terms_[t].term.find_maximizer(z + smoothed_terms_[t].offset);
    if (dual != duals_[t]) terms_->add(t, dual - std::exchange(duals_[t], dual), dual_weights_);
    if (dual == 0 && z <= 0) continue;
    const DualTerm term = make_dual_term(loss_, c * terms_->weights[t], terms_->folded_lengths[t]);
    const double best_dual = term.find_maximizer(z);
    gap.loss_gap += (best_dual - dual) * (z - term.diagonal * (best_dual + dual) / 2);
    gap.dual += dual * (1 - term.diagonal * dual / 2);
  }
  for (std::size_t i = 0; i < weights_.size(); ++i) {
    gap.gradient_gap += (weights_[i] - dual_weights_[i]) * (weights_[i] - dual_weights_[i]) / 2;
  }
  gap.dual -= compute_dot(dual_weights_, dual_weights_) / 2;
  return gap;
}

void NewtonSolver::take_step(double c) {
  for (std::size_t t = 0; t < smoothed_terms_.size(); ++t) {
    const DualTerm& term = smoothed_terms_[t].term;
    const bool has_curvature = duals_[t] > 0 && duals_[t] < term.upper_bound;
    // Divided by C, and rounded, most curvatures stay the same from one C to the next.
    hessian_.set_curvature(t, has_curvature ? static_cast<float>(1 / (c * term.diagonal)) : 0);
  }
  std::vector<double> descent(weights_.size());
  for (std::size_t i = 0; i < descent.size(); ++i) descent[i] = dual_weights_[i] - weights_[i];
  const std::vector<double> direction = hessian_.solve(c, descent);

  std::vector<double> changes(smoothed_terms_.size());
  for (std::size_t t = 0; t < changes.size(); ++t) changes[t] = terms_->dot(t, direction);
  const double length = find_step_length(direction, changes);
  for (std::size_t i = 0; i < weights_.size(); ++i) weights_[i] += length * direction[i];
  for (std::size_t t = 0; t < changes.size(); ++t) violations_[t] -= length * changes[t];
}

/// Along a line the objective is convex and piecewise quadratic: Newton's method on its slope,
/// with bisection as the safeguard.
double NewtonSolver::find_step_length(std::span<const double> direction,
                                      std::span<const double> margin_changes) const {
  constexpr int kMaxTrials = 30;
  constexpr double kSlopeTolerance = 0.05;
  const double weight_projection = compute_dot(weights_, direction);
  const double squared_norm = compute_dot(direction, direction);
  const double initial_slope = weight_projection - compute_dot(dual_weights_, direction);
  double min_length = 0;
  double max_length = HUGE_VAL;
  double length = 1;
  for (int trial = 0; trial < kMaxTrials; ++trial) {
    double slope = weight_projection + length * squared_norm;
    double curvature = squared_norm;
    for (std::size_t t = 0; t < margin_changes.size(); ++t) {
      const auto& [term, offset] = smoothed_terms_[t];
      const double change = margin_changes[t];
      const double dual = term.find_maximizer(violations_[t] - length * change + offset);
      slope -= dual * change;
      if (dual > 0 && dual < term.upper_bound) curvature += change * change / term.diagonal;
    }
    if (std::abs(slope) <= kSlopeTolerance * std::abs(initial_slope)) break;
    (slope < 0 ? min_length : max_length) = length;
    length -= slope / curvature;
    const bool is_bracketed = length > min_length && length < max_length;
    if (!is_bracketed) length = (min_length + max_length) / 2;
  }
  return std::isfinite(length) ? length : min_length;
}

}  // namespace foldgrid::linear::svm
