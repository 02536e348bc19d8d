#include "learn/linear/primal/primal_solver.hpp"

#include <ranges>
#include <utility>

#include "core/stop.hpp"

namespace foldgrid::linear {

void PrimalSolver::evaluate_problems(LaneMask problems, Derivative derivative,
                                     const auto& get_weights, const auto& on_evaluation) {
  const std::size_t width = choose_lane_count(std::popcount(problems));
  slot_weights_.assign(matrix_->columns.size() * width, 0);
  TableLanes lanes{&*matrix_->table, matrix_->labels.data(), width, slot_weights_.data()};
  std::size_t lane = 0;
  for_each_lane(problems, [&](std::size_t index) {
    lanes.positive_label[lane] = static_cast<std::int32_t>(problems_[index].positive_label);
    lanes.positive_weight[lane] = static_cast<float>(problems_[index].positive_weight);
    lanes.negative_weight[lane] = static_cast<float>(problems_[index].negative_weight);
    bases_[index].to_slot_weights(get_weights(index), &slot_weights_[lane++], width);
  });
  sum_derivatives(lanes, derivative, slot_sums_);
  lane = 0;
  for_each_lane(problems, [&](std::size_t index) {
    column_sums_.resize(bases_[index].slots.size());
    bases_[index].to_column_sums(&slot_sums_.sums[lane], width, column_sums_);
    on_evaluation(index, Evaluation{slot_sums_.loss[lane], slot_sums_.sums[lane], column_sums_});
    ++lane;
  });
}

PrimalSolver::PrimalSolver(const Matrix& matrix, std::span<const Problem> problems)
    : matrix_(&matrix),
      problems_(problems),
      solution_width_(choose_lane_count(problems.size())),
      solution_(matrix.columns.size() * solution_width_) {
  for (const Problem& problem : problems) bases_.emplace_back(matrix, problem);
  const std::vector<double> zeros(matrix.columns.size());
  evaluate_problems(
      to_first_lanes(problems.size()), Derivative::kFirst,
      [&](std::size_t) { return std::span(zeros); },
      [&](std::size_t, const Evaluation& evaluation) {
        optimizers_.emplace_back(evaluation.loss, evaluation.column_sums);
      });
}

LaneMask PrimalSolver::solve(Target target, LaneMask requested_problems) {
  // Beyond this many steps for one value of C, Newton's method is usually faster.
  constexpr std::size_t kMaxSteps = 2000;
  update_preconditioners(target.c, requested_problems);
  LaneMask solved_problems = 0;
  LaneMask running_problems = requested_problems;
  for (std::size_t step = 0;; ++step) {
    throw_if_stopped();
    for_each_lane(std::exchange(running_problems, 0), [&](std::size_t index) {
      if (optimizers_[index].is_converged(kSolverGapFraction * target.tolerance)) {
        solved_problems |= to_lane_mask(index);
      } else if (step < kMaxSteps && !optimizers_[index].is_stalled()) {
        running_problems |= to_lane_mask(index);
      }
    });
    if (running_problems == 0) return solved_problems;
    evaluate_problems(
        running_problems, Derivative::kFirst,
        [&](std::size_t index) { return optimizers_[index].propose_step(); },
        [&](std::size_t index, const Evaluation& evaluation) {
          optimizers_[index].finish_step(evaluation.loss, evaluation.column_sums);
        });
  }
}

void PrimalSolver::update_preconditioners(double c, LaneMask problems) {
  // Rows without curvature may gain some in the next steps, so every row gets this much more.
  constexpr double kExtraCurvature = 0.01;
  const std::vector<double>& unweighted_sums = matrix_->table->column_sums;
  evaluate_problems(
      problems, Derivative::kSecond,
      [&](std::size_t index) { return optimizers_[index].get_weights(); },
      [&](std::size_t index, const Evaluation& evaluation) {
        for (const auto [sum, slot] :
             std::views::zip(evaluation.column_sums, bases_[index].slots)) {
          sum += kExtraCurvature * unweighted_sums[slot];
        }
        const double total =
            evaluation.coefficient_sum + kExtraCurvature * unweighted_sums[kOffsetSlot];
        optimizers_[index].set_c(c,
                                 Preconditioner(bases_[index], c, evaluation.column_sums, total));
      });
}

std::span<const float> PrimalSolver::get_solution() {
  for (std::size_t index = 0; index < bases_.size(); ++index) {
    const auto weights = optimizers_[index].get_weights();
    for (const auto [weight, slot] : std::views::zip(weights, bases_[index].slots)) {
      solution_[matrix_->table->columns[slot] * solution_width_ + index] =
          static_cast<float>(weight);
    }
  }
  return solution_;
}

}  // namespace foldgrid::linear
