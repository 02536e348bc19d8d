#include "learn/linear/svm/svm_solver.hpp"

#include "learn/linear/svm/lane_kernels.hpp"
#include "learn/linear/svm/loss.hpp"
#include "learn/linear/svm/regularization_path.hpp"

namespace foldgrid::linear::svm {
namespace {

Target make_target(const Config& config) {
  return {config.get<double>("c"), config.get<double>("tolerance")};
}

Setting make_setting(const Config& config, Split split) {
  return {.path_tolerance = get_path_tolerance(make_target(config)),
          .loss = config.get<std::string>("loss") == "hinge" ? kHinge : kSquaredHinge,
          .is_balanced = config.get<std::string>("class_weight") == "balanced",
          .has_bias = config.get<bool>("bias"),
          .train_share = config.get<double>("train_share"),
          .split = split,
          .types = config.types};
}

void score_rows(const Matrix& matrix, const Solutions& solutions,
                std::span<const std::uint32_t> rows, float* scores) {
  select_lane_kernels(matrix, solutions.width)
      .score_rows(matrix, solutions.weights.data(), rows, scores);
}

/// A folded column gets the weight that is optimal for the one row that has it.
LaneArray unfold_weights(const Matrix& matrix, const Solutions& solutions, std::size_t end) {
  const std::size_t width = solutions.width;
  LaneArray weights(end * width);
  std::ranges::copy(solutions.weights, weights.begin());

  std::vector<std::uint32_t> rows(end - matrix.shared_end);
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = matrix.owners[i].row;
  LaneArray scores(rows.size() * width);
  score_rows(matrix, solutions, rows, scores.data());

  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::size_t column = matrix.shared_end + i;
    const LabelId label = matrix.labels[rows[i]];
    for (const auto& [problem, lane, is_converged] : solutions.entries) {
      const double sign = label == problem->positive_label ? 1 : -1;
      const double violation =
          1 + get_margin_offset(solutions.target, problem->loss) - sign * scores[i * width + lane];
      if (violation <= 0 || problem->training_mask[rows[i]] == 0 ||
          !problem->view->has_type[to_index(matrix.columns[column].type)]) {
        continue;
      }
      const float length =
          problem->sum_lengths(matrix.profiles[matrix.row_profiles[rows[i]]]).folded_length;
      const double cost = solutions.target.c * problem->get_weight(label);
      const double dual = make_dual_term(problem->loss, cost, length).find_maximizer(violation);
      weights[column * width + lane] = static_cast<float>(dual * sign * matrix.owners[i].value);
    }
  }
  return weights;
}

}  // namespace

const Solver& get_solver() {
  static constexpr Solver kSolver{
      .max_block_size = kMaxLanes,
      .unconverged_reason =
          "the duality gap stayed above the tolerance; scale large "
          "values, lower c or raise tolerance",
      .make_setting = make_setting,
      .make_target = make_target,
      .has_table_solver = [](LossId loss) { return loss == kSquaredHinge; },
      .solve_block = solve_regularization_path,
      .score_rows = score_rows,
      .unfold_weights = unfold_weights};
  return kSolver;
}

}  // namespace foldgrid::linear::svm
