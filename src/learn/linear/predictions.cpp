#include "learn/linear/predictions.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "core/stop.hpp"
#include "learn/linear/score_maximizer.hpp"

namespace foldgrid::linear {

void predict_cells(const Matrices& matrices, std::span<const SettingCells> settings,
                   std::span<const Cell> cells, const ResultSink& sink) {
  const SubproblemIndex subproblem_index(matrices.get_dataset());
  const auto is_requested = [&](std::size_t setting_index, std::size_t part, LabelId label) {
    const std::uint32_t subproblem = subproblem_index.find(part, label);
    return std::ranges::any_of(settings[setting_index].cell_indices.items, [&](std::uint32_t i) {
      return cells[i].subproblems == nullptr || (*cells[i].subproblems)[subproblem] != 0;
    });
  };
  const ProblemSet problem_set(matrices, settings, is_requested);

  const Solver& solver = matrices.get_solver();
  PredictionContext context{solver, subproblem_index, sink};
  std::map<std::uint32_t, ScoreMaximizer> maximizers;
  for (std::size_t i = 0; i < settings.size(); ++i) {
    const Sample& sample = problem_set.get_sample(i);
    for (const std::uint32_t cell_index : settings[i].cell_indices.items) {
      maximizers.try_emplace(cell_index, context, sample, cells[cell_index], cell_index);
      context.checkpoint_bytes += kPartialBytesPerInstance * sample.test_rows.items.size();
    }
  }

  const auto add_solutions = [&](std::size_t part, const Solutions& solutions) {
    LaneArray scores;
    const Sample* scored_sample = nullptr;
    for (const Solution& solution : solutions.entries) {
      const std::size_t i = solution.problem->setting_index;
      if (scored_sample != &problem_set.get_sample(i)) {
        scored_sample = &problem_set.get_sample(i);
        const auto rows = scored_sample->test_rows[part];
        scores.resize((rows.size() + 1) * solutions.width);
        solver.score_rows(matrices.get_parts()[part], solutions, rows, scores.data());
      }
      const std::vector<Target>& targets = settings[i].targets;
      const auto target_index =
          std::ranges::lower_bound(targets, solutions.target) - targets.begin();
      for (const std::uint32_t cell_index : settings[i].cell_indices[target_index]) {
        maximizers.at(cell_index)
            .add_scores(part, solution, &scores[solution.lane], solutions.width);
      }
    }
  };
  try {
    problem_set.solve(ColumnScope::kTested, add_solutions);
  } catch (const StopException&) {
    for (ScoreMaximizer& maximizer : maximizers | std::views::values) maximizer.flush();
    throw;
  }
}

}  // namespace foldgrid::linear
