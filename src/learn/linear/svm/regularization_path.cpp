#include "learn/linear/svm/regularization_path.hpp"

#include <algorithm>
#include <optional>
#include <ranges>
#include <set>

#include "core/parallel.hpp"
#include "learn/linear/primal/primal_solver.hpp"
#include "learn/linear/svm/lane_solver.hpp"
#include "learn/linear/svm/newton.hpp"

namespace foldgrid::linear::svm {
namespace {

constexpr std::array kPathSteps{1e-2, 1e-1, 1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6};

/// A step of the path, or a target off the path, after which the solver returns to the last step.
struct Stage {
  Target target;
  bool is_on_path = false;
};

/// The stages that lead to `targets`, in order.
std::vector<Stage> plan_stages(const std::set<Target>& targets) {
  std::vector<Stage> stages;
  const auto* step = kPathSteps.begin();
  for (const Target& target : targets) {
    for (; step != kPathSteps.end() && *step <= target.c; ++step) {
      stages.push_back({{*step, get_path_tolerance(target)}, true});
    }
    const bool is_on_path = target.tolerance == get_path_tolerance(target) &&
                            std::ranges::binary_search(kPathSteps, target.c);
    if (!is_on_path) stages.push_back({target, false});
  }
  return stages;
}

bool is_requested(const Problem& problem, const Stage& stage) {
  return std::ranges::binary_search(problem.targets, stage.target);
}

bool needs_stage(const Problem& problem, const Stage& stage) {
  return stage.is_on_path ? stage.target.c <= problem.targets.back().c
                          : is_requested(problem, stage);
}

/// `BlockSolver` is the LaneSolver or the PrimalSolver.
template <class BlockSolver>
class PathSolver {
 public:
  PathSolver(const Matrix& matrix, std::span<const Problem> problems, const SolutionSink& sink)
      : matrix_(matrix),
        problems_(problems),
        sink_(sink),
        solver_(matrix, problems),
        active_lanes_(to_first_lanes(problems.size())) {}

  void solve_stages(std::span<const Stage> stages) {
    for (std::size_t i = 0; i < stages.size(); ++i) solve_stage(stages.subspan(i));
  }

 private:
  /// Solves the first of `stages`. A problem that switches to Newton's method on the path solves
  /// the remaining stages too.
  void solve_stage(std::span<const Stage> stages) {
    const Stage& stage = stages.front();
    LaneMask requested_lanes = 0;
    for_each_lane(active_lanes_, [&](std::size_t lane) {
      if (needs_stage(problems_[lane], stage)) requested_lanes |= to_lane_mask(lane);
    });
    if (requested_lanes == 0) return;

    std::optional<typename BlockSolver::State> saved_state;
    if (!stage.is_on_path && stages.size() > 1) saved_state = solver_.get_state();
    const LaneMask solved_lanes = solver_.solve(stage.target, requested_lanes);
    emit_solutions(stage, solved_lanes);

    const auto unsolved_lanes = static_cast<LaneMask>(requested_lanes & ~solved_lanes);
    std::vector<std::size_t> newton_lanes;
    for_each_lane(unsolved_lanes, [&](std::size_t lane) { newton_lanes.push_back(lane); });
    if (!newton_lanes.empty()) {
      const std::span<const float> weights = solver_.get_solution();
      parallel_for(newton_lanes.size(), [&](std::size_t i) {
        solve_with_newton(newton_lanes[i], weights, stage.is_on_path ? stages : stages.first(1));
      });
    }
    if (stage.is_on_path) active_lanes_ &= static_cast<LaneMask>(~unsolved_lanes);
    if (saved_state) solver_.get_state() = std::move(*saved_state);
  }

  void emit_solutions(const Stage& stage, LaneMask solved_lanes) {
    std::vector<Solution> solutions;
    for_each_lane(solved_lanes, [&](std::size_t lane) {
      if (is_requested(problems_[lane], stage)) solutions.push_back({&problems_[lane], lane});
    });
    if (solutions.empty()) return;
    sink_({stage.target, solutions, solver_.get_width(), solver_.get_solution()});
  }

  [[nodiscard]] LaneArray extract_lane(std::span<const float> array, std::size_t lane) const {
    const auto values = array | std::views::drop(lane) | std::views::stride(solver_.get_width());
    return {std::from_range, values};
  }

  void solve_with_newton(std::size_t lane, std::span<const float> block_weights,
                         std::span<const Stage> stages) {
    const Problem& problem = problems_[lane];
    const Terms terms(matrix_, problem);
    LaneArray weights = extract_lane(block_weights, lane);
    LaneArray duals;
    if constexpr (std::is_same_v<BlockSolver, LaneSolver>)
      duals = extract_lane(solver_.get_state().duals, lane);
    NewtonSolver path_solver(terms, problem, weights, duals);
    for (const Stage& stage : stages) {
      if (!needs_stage(problem, stage)) continue;
      std::optional<NewtonSolver> branch_solver;
      NewtonSolver& solver = stage.is_on_path ? path_solver : branch_solver.emplace(path_solver);
      const Solution solution{&problem, 0, solver.solve(stage.target)};
      if (!is_requested(problem, stage)) continue;
      solver.copy_weights(1 + get_margin_offset(stage.target, problem.loss), weights);
      sink_({stage.target, {&solution, 1}, 1, weights});
    }
  }

  const Matrix& matrix_;
  std::span<const Problem> problems_;
  const SolutionSink& sink_;
  BlockSolver solver_;
  LaneMask active_lanes_;
};

}  // namespace

void solve_regularization_path(const Matrix& matrix, std::span<const Problem> problems,
                               const SolutionSink& sink) {
  std::set<Target> targets;
  for (const Problem& problem : problems) targets.insert_range(problem.targets);
  const std::vector<Stage> stages = plan_stages(targets);
  if (matrix.table) {
    PathSolver<PrimalSolver>(matrix, problems, sink).solve_stages(stages);
  } else {
    PathSolver<LaneSolver>(matrix, problems, sink).solve_stages(stages);
  }
}

}  // namespace foldgrid::linear::svm
