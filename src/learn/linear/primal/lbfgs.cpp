#include "learn/linear/primal/lbfgs.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace foldgrid::linear {
namespace {

constexpr std::size_t kMaxPairs = 20;
/// The loss is summed in float, so a smaller relative change of the objective may be rounding.
constexpr double kObjectiveNoise = 1e-5;
constexpr double kMinStepSize = 1e-9;

}  // namespace

Lbfgs::Lbfgs(double loss, std::span<const double> loss_gradient)
    : weights_(loss_gradient.size()),
      loss_(loss),
      loss_gradient_(std::from_range, loss_gradient),
      cut_{loss, loss_gradient_} {}

void Lbfgs::set_c(double c, Preconditioner preconditioner) {
  preconditioner_ = std::move(preconditioner);
  // A gradient change is the step plus C times the change in the gradient of L.
  const double ratio = c / c_;
  for (auto& [step, gradient_change, curvature] : pairs_) {
    for (std::size_t i = 0; i < step.size(); ++i) {
      gradient_change[i] = step[i] + ratio * (gradient_change[i] - step[i]);
    }
    curvature = compute_dot(step, gradient_change);
  }
  std::erase_if(pairs_, [](const CurvaturePair& pair) { return pair.curvature <= 0; });
  c_ = c;
  step_size_ = 1;
  merge_cut(weights_, loss_, loss_gradient_);
  update_objective();
}

void Lbfgs::update_objective() {
  objective_ = compute_dot(weights_, weights_) / 2 + c_ * loss_;
  gradient_ = weights_;
  add_multiple(c_, loss_gradient_, gradient_);
}

/// Each tangent of L is a cut, and so is any convex combination of cuts. This takes the one with
/// the highest bound. Successive gradients partly cancel in it, so it certifies the gap earlier
/// than the last tangent alone, whose gap is |gradient|^2 / 2.
void Lbfgs::merge_cut(std::span<const double> weights, double loss,
                      std::span<const double> loss_gradient) {
  const double intercept_change = loss - compute_dot(loss_gradient, weights) - cut_.intercept;
  slope_change_.assign_range(loss_gradient);
  add_multiple(-1, cut_.slope, slope_change_);
  const double optimum = (intercept_change / c_ - compute_dot(cut_.slope, slope_change_)) /
                         compute_dot(slope_change_, slope_change_);
  if (optimum > 0) {
    const double fraction = std::min(optimum, 1.0);
    cut_.intercept += fraction * intercept_change;
    add_multiple(fraction, slope_change_, cut_.slope);
  }
  lower_bound_ = c_ * (cut_.intercept - c_ * compute_dot(cut_.slope, cut_.slope) / 2);
}

/// The two-loop recursion (Nocedal and Wright, algorithm 7.4).
std::span<const double> Lbfgs::propose_step() {
  std::vector<double>& step = next_pair_.step;
  step.assign(gradient_.size(), 0);
  add_multiple(-step_size_, gradient_, step);
  std::array<double, kMaxPairs> factors{};
  for (std::size_t i = pairs_.size(); i-- > 0;) {
    factors[i] = compute_dot(pairs_[i].step, step) / pairs_[i].curvature;
    add_multiple(-factors[i], pairs_[i].gradient_change, step);
  }
  preconditioner_.apply(step);
  if (!pairs_.empty()) {
    std::vector<double>& product = trial_weights_ = pairs_.back().gradient_change;
    preconditioner_.apply(product);
    const double scale =
        pairs_.back().curvature / compute_dot(pairs_.back().gradient_change, product);
    for (double& value : step) value *= scale;
  }
  for (std::size_t i = 0; i < pairs_.size(); ++i) {
    const double factor = compute_dot(pairs_[i].gradient_change, step) / pairs_[i].curvature;
    add_multiple(factors[i] - factor, pairs_[i].step, step);
  }
  trial_weights_ = weights_;
  add_multiple(1, step, trial_weights_);
  return trial_weights_;
}

void Lbfgs::finish_step(double loss, std::span<const double> loss_gradient) {
  auto& [step, gradient_change, curvature] = next_pair_;
  gradient_change = trial_weights_;
  add_multiple(c_, loss_gradient, gradient_change);
  add_multiple(-1, gradient_, gradient_change);
  curvature = compute_dot(step, gradient_change);

  double increase = compute_dot(trial_weights_, trial_weights_) / 2 + c_ * loss - objective_;
  // The trapezoidal rule on the slopes at both ends has no cancellation.
  if (std::abs(increase) < kObjectiveNoise * objective_) {
    increase = compute_dot(step, gradient_) + curvature / 2;
  }
  merge_cut(trial_weights_, loss, loss_gradient);
  if (increase < 0) {
    weights_.swap(trial_weights_);
    loss_ = loss;
    loss_gradient_.assign_range(loss_gradient);
    update_objective();
    step_size_ = 1;
  } else {
    step_size_ /= 2;
  }

  if (!(curvature > 0) || std::isinf(curvature)) return;
  if (pairs_.size() < kMaxPairs) {
    pairs_.emplace_back();
  } else {
    std::ranges::rotate(pairs_, pairs_.begin() + 1);
  }
  std::swap(pairs_.back(), next_pair_);
}

bool Lbfgs::is_converged(double max_gap) const {
  return objective_ - lower_bound_ < max_gap * lower_bound_;
}

bool Lbfgs::is_stalled() const {
  return step_size_ < kMinStepSize || !std::isfinite(objective_ - lower_bound_);
}

}  // namespace foldgrid::linear
