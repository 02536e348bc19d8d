#include "learn/linear/svm/lane_solver.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/stop.hpp"
#include "learn/linear/svm/newton.hpp"

namespace foldgrid::linear::svm {
namespace {

/// A phase ends when its estimated gap is below this fraction of the tolerance.
constexpr double kToleranceFraction = 0.65;
/// The cost of a full pass, in descent passes.
constexpr std::uint32_t kFullPassCost = 2;

/// The step size of a solve's pass k is kStepScale / (k + offset).
constexpr double kStepScale = 5;
/// A phase reactivates all rows after this fraction of the offset, and then at growing intervals.
constexpr double kFirstReactivation = 0.5;
constexpr double kReactivationGrowth = 2.1;

/// A larger C is worse conditioned, so it starts with smaller steps: 0.8 up to C = 0.01, and 3/4 of
/// that per decade. Unlike pow, sqrt is correctly rounded on every platform.
double get_pass_offset(double c) {
  return kStepScale / 0.8 * std::sqrt(std::sqrt(std::sqrt(std::max(c / 0.01, 1.0))));
}

LaneArray make_initial_weights(const Matrix& matrix, std::span<const Problem> problems,
                               std::size_t width) {
  const std::size_t type_count = problems.front().view->has_type.size();
  std::vector<float> type_weights(type_count * width, kAbsentWeight);
  LaneArray weights(matrix.shared_end * width, kAbsentWeight);
  for (std::size_t lane = 0; lane < problems.size(); ++lane) {
    if (problems[lane].has_bias) weights[kBiasColumn * width + lane] = 0;
    for (std::size_t type = 0; type < type_count; ++type) {
      if (problems[lane].view->has_type[type]) type_weights[type * width + lane] = 0;
    }
  }
  for (std::size_t column = kBiasColumn + 1; column < matrix.shared_end; ++column) {
    std::copy_n(&type_weights[to_index(matrix.columns[column].type) * width], width,
                &weights[column * width]);
  }
  return weights;
}

/// The rows that one of the `problems` trains on, ascending.
std::vector<Visit> list_training_rows(const Matrix& matrix, std::span<const Problem> problems,
                                      std::span<const Conflicts> conflicts) {
  std::vector<LaneMask> lanes(matrix.trainable_count);
  std::vector<LaneMask> pinned_lanes(matrix.trainable_count);
  for (std::size_t lane = 0; lane < problems.size(); ++lane) {
    const std::span<const std::uint8_t> training_mask = problems[lane].training_mask;
#pragma omp simd
    for (std::size_t row = 0; row < training_mask.size(); ++row) {
      lanes[row] |= static_cast<LaneMask>(training_mask[row] << lane);
    }
    for (const auto row : conflicts[lane].get_rows()) pinned_lanes[row] |= to_lane_mask(lane);
  }
  std::vector<Visit> rows;
  rows.reserve(matrix.trainable_count);
  for (std::uint32_t row = 0; row < matrix.trainable_count; ++row) {
    if (lanes[row] == 0) continue;
    rows.emplace_back(row, get_entries(matrix, row), matrix.row_profiles[row], matrix.labels[row],
                      lanes[row], pinned_lanes[row]);
  }
  return rows;
}

}  // namespace

LaneSolver::LaneSolver(const Matrix& matrix, std::span<const Problem> problems)
    : matrix_(&matrix),
      problems_(problems),
      kernels_(select_lane_kernels(matrix, problems.size())),
      lengths_(2 * matrix.profiles.size() * kernels_.width),
      state_{make_initial_weights(matrix, problems, kernels_.width),
             LaneArray(matrix.trainable_count * kernels_.width)},
      order_(matrix.trainable_count) {
  const std::size_t width = kernels_.width;
  for (std::size_t lane = 0; lane < problems.size(); ++lane) {
    const Problem& problem = problems[lane];
    conflicts_.emplace_back(matrix, problem);
    for (std::size_t profile = 0; profile < matrix.profiles.size(); ++profile) {
      const TypeLength lengths = problem.sum_lengths(matrix.profiles[profile]);
      lengths_[2 * profile * width + lane] = lengths.shared_length;
      lengths_[(2 * profile + 1) * width + lane] = lengths.folded_length;
    }
  }
  rows_ = list_training_rows(matrix, problems, conflicts_);
  state_.active_rows = rows_;
}

void LaneSolver::set_target(Target target) {
  lanes_ = {matrix_, weights_.data(), state_.weights.data(), state_.duals.data(), lengths_.data()};
  for (std::size_t lane = 0; lane < problems_.size(); ++lane) {
    const Problem& problem = problems_[lane];
    const DualTerm positive_term = make_dual_term(problem.loss, target.c * problem.positive_weight);
    const DualTerm negative_term = make_dual_term(problem.loss, target.c * problem.negative_weight);
    lanes_.positive_label[lane] = static_cast<std::int32_t>(problem.positive_label);
    lanes_.positive_diagonal[lane] = static_cast<float>(positive_term.diagonal);
    lanes_.negative_diagonal[lane] = static_cast<float>(negative_term.diagonal);
    lanes_.positive_bound[lane] = static_cast<float>(positive_term.upper_bound);
    lanes_.negative_bound[lane] = static_cast<float>(negative_term.upper_bound);
    // Descent leaves far larger margin errors than rounding does, so they get half of the gap.
    const double offset = get_margin_offset(target, problem.loss);
    lanes_.primal_scale[lane] = static_cast<float>(1 + 12 * offset);
  }
}

LaneMask LaneSolver::solve(Target target, LaneMask requested_lanes) {
  weights_ = state_.weights;
  set_target(target);
  std::ranges::transform(problems_, max_passes_.begin(), estimate_newton_passes);
  pass_counts_ = {};
  was_row_active_.assign(matrix_->trainable_count, 0);
  was_column_active_.assign(matrix_->shared_end, 0);

  LaneMask solved_lanes = 0;
  for (std::uint32_t phase = 0; requested_lanes != 0; ++phase) {
    run_phase(target, Random{phase}, requested_lanes);
    const FullPassSums sums =
        kernels_.run_full_pass(lanes_, rows_, active_columns_, state_.active_rows);
    for_each_lane(requested_lanes, [&](std::size_t lane) {
      max_passes_[lane] -= std::min(max_passes_[lane], kFullPassCost);
      if (sums.gap[lane] < kSolverGapFraction * target.tolerance * sums.dual[lane]) {
        solved_lanes |= to_lane_mask(lane);
      }
      if (pass_counts_[lane] >= max_passes_[lane]) requested_lanes ^= to_lane_mask(lane);
    });
    requested_lanes &= static_cast<LaneMask>(~solved_lanes);
  }
  return solved_lanes;
}

std::span<const float> LaneSolver::get_solution() {
  if (std::ranges::max(lanes_.primal_scale) <= 1) return weights_;
  for (std::size_t offset = 0; offset < weights_.size(); offset += kernels_.width) {
    for (std::size_t lane = 0; lane < kernels_.width; ++lane) {
      weights_[offset + lane] *= lanes_.primal_scale[lane];
    }
  }
  lanes_.primal_scale.fill(1);
  return weights_;
}

void LaneSolver::run_phase(Target target, Random random, LaneMask running_lanes) {
  order_.assign(state_.active_rows);
  add_active_columns(state_.active_rows);
  const double pass_offset = get_pass_offset(target.c);
  double reactivation_pass = kFirstReactivation * pass_offset;
  // v - w = ratio (w - c). A phase starts with c = v.
  PerLane<float> ratios{};
  ratios.fill(-1);
  PerLane<double> previous_gaps{};
  for (std::uint32_t pass = 0; running_lanes != 0; ++pass) {
    throw_if_stopped();
    const bool is_reactivated = pass + 1 > reactivation_pass;
    if (is_reactivated) {
      order_.assign(rows_);
      reactivation_pass *= kReactivationGrowth;
    }
    const std::span<Visit> visits = order_.shuffle(running_lanes, random);

    PerLane<float> step_sizes{};
    PerLane<float> momentum{};
    for_each_lane(running_lanes, [&](std::size_t lane) {
      step_sizes[lane] = static_cast<float>(kStepScale / (pass_offset + pass_counts_[lane]++));
      momentum[lane] = step_sizes[lane] * ratios[lane];
    });
    const PerLane<float> distances = kernels_.move_centers(lanes_, active_columns_, momentum);
    const PassSums sums = kernels_.run_descent_pass(lanes_, visits, running_lanes, step_sizes);
    if (is_reactivated) add_active_columns(visits);

    for_each_lane(running_lanes, [&](std::size_t lane) {
      conflicts_[lane].optimize_duals(target.c, &state_.duals[lane], kernels_.width);
      // The sums describe the start of the pass, so extrapolate them at the last rate.
      const double gap = sums.gap[lane] + ratios[lane] * ratios[lane] * distances[lane];
      const double next_gap = gap < previous_gaps[lane] ? gap * gap / previous_gaps[lane] : gap;
      if (next_gap < kToleranceFraction * target.tolerance * sums.dual[lane] ||
          pass_counts_[lane] >= max_passes_[lane]) {
        running_lanes ^= to_lane_mask(lane);
      }
      previous_gaps[lane] = gap;
      ratios[lane] = 1 / step_sizes[lane] - 1;
    });
  }
}

void LaneSolver::add_active_columns(std::span<const Visit> visits) {
  std::uint8_t* const was_column_active = was_column_active_.data();
  was_column_active[kBiasColumn] = 1;
  const std::uint32_t* const columns = matrix_->rows.items.data();
  for (const Visit visit : visits) {
    if (visit.lanes == 0 || std::exchange(was_row_active_[visit.row], 1) != 0) continue;
    for (std::size_t item = visit.entries.begin; item < visit.entries.end; ++item) {
      was_column_active[columns[item]] = 1;
    }
  }
  active_columns_.resize(was_column_active_.size());
  std::size_t count = 0;
  for (std::uint32_t column = 0, end = matrix_->shared_end; column < end; ++column) {
    active_columns_[count] = column;
    count += was_column_active[column];
  }
  active_columns_.resize(count);
}

}  // namespace foldgrid::linear::svm
