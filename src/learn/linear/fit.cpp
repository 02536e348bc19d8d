#include "learn/linear/fit.hpp"

#include <numeric>
#include <ranges>
#include <stdexcept>

namespace foldgrid::linear {
namespace {

struct ColumnWeight {
  std::uint32_t column = 0;
  float value = 0;
};

/// The non-zero weights of each problem of a part, without the bias.
using PartWeights = std::vector<std::vector<ColumnWeight>>;

void collect_nonzero_weights(const Solutions& solutions, std::size_t column_count,
                             PartWeights& part_weights) {
  for (std::uint32_t column = kBiasColumn + 1; column < column_count; ++column) {
    for (const Solution& solution : solutions.entries) {
      const float weight = solutions.weights[column * solutions.width + solution.lane];
      if (weight != 0) part_weights[solution.problem->rank].emplace_back(column, weight);
    }
  }
  for (const Solution& solution : solutions.entries) {
    part_weights[solution.problem->rank].shrink_to_fit();
  }
}

/// Regroups the weights by type and evidence, with a counting sort.
std::vector<SparseWeights> group_by_evidence(const Matrices& matrices,
                                             std::span<const PartWeights> weights_by_part) {
  std::vector<SparseWeights> types(matrices.get_dataset().types.size());
  // Calls `function` with a type, its counter for the evidence, a problem and a weight.
  const auto for_each_weight = [&](const auto& function) {
    for (const auto& [matrix, problems] : std::views::zip(matrices.get_parts(), weights_by_part)) {
      for (std::size_t problem = 0; problem < problems.size(); ++problem) {
        for (const auto [column, value] : problems[problem]) {
          const auto [type, evidence] = matrix.columns[column];
          SparseWeights& weights = types[to_index(type)];
          function(weights, weights.problems.offsets[to_index(evidence) + 1], problem, value);
        }
      }
    }
  };
  for (std::size_t type = 0; type < types.size(); ++type) {
    types[type].problems.offsets.resize(matrices.get_evidence_count(narrow<TypeId>(type)) + 1UZ);
  }
  for_each_weight([](SparseWeights&, std::uint32_t& count, std::size_t, float) { ++count; });
  for (auto& [problems, values] : types) {
    std::vector<std::uint32_t>& offsets = problems.offsets;
    values.resize(narrow<std::uint32_t>(std::reduce(offsets.begin(), offsets.end(), 0UZ)));
    problems.items.resize(values.size());
    std::exclusive_scan(offsets.begin(), offsets.end(), offsets.begin(), 0U);
  }
  for_each_weight([](SparseWeights& weights, std::uint32_t& end, std::size_t problem, float value) {
    weights.problems.items[end] = narrow<std::uint16_t>(problem);
    weights.values[end++] = value;
  });
  return types;
}

}  // namespace

LinearModel fit_model(const Matrices& matrices, const SettingCells& setting) {
  const ProblemSet problem_set(matrices, {&setting, 1});
  LinearModel model{.labels = problem_set.get_sample(0).labels};
  std::vector<PartWeights> weights_by_part;
  for (std::size_t part = 0; part < model.labels.by_part.size(); ++part) {
    const std::size_t problem_count = count_problems(model.labels.by_part[part].size());
    model.biases.add_row(std::vector<float>(problem_count));
    weights_by_part.emplace_back(problem_count);
  }
  problem_set.solve(ColumnScope::kAll, [&](std::size_t part, const Solutions& solutions) {
    for (const auto& [problem, lane, is_converged] : solutions.entries) {
      if (!is_converged) throw std::runtime_error(matrices.get_solver().unconverged_reason);
      model.biases.items[model.biases.offsets[part] + problem->rank] =
          solutions.weights[kBiasColumn * solutions.width + lane];
    }
    const std::size_t column_count = matrices.get_parts()[part].columns.size();
    collect_nonzero_weights(solutions, column_count, weights_by_part[part]);
  });
  model.weights = group_by_evidence(matrices, weights_by_part);
  return model;
}

}  // namespace foldgrid::linear
