#include "learn/linear/subproblems.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <ranges>

#include "learn/linear/problem_set.hpp"

namespace foldgrid::linear {
namespace {

RaggedArray<LabelCount> count_part_labels(const Dataset& dataset) {
  const std::vector instances(std::from_range,
                              std::views::iota(0U, narrow<std::uint32_t>(dataset.size())));
  return rank_labels(dataset, instances).by_part;
}

}  // namespace

SubproblemIndex::SubproblemIndex(const Dataset& dataset) {
  const RaggedArray<LabelCount> labels = count_part_labels(dataset);
  for (std::size_t part = 0; part < labels.size(); ++part) {
    for (std::uint32_t i = labels.offsets[part]; i < labels.offsets[part + 1]; ++i) {
      indices_.try_emplace({part, labels.items[i].label}, i);
    }
  }
}

std::vector<double> estimate_subproblem_costs(const Dataset& dataset) {
  // Every problem makes some passes over all rows. A frequent label has more rows near the margin.
  constexpr double kFixedCost = 0.2;
  const RaggedArray<LabelCount> labels = count_part_labels(dataset);
  std::vector<double> costs(labels.items.size());
  for (std::size_t part = 0; part < labels.size(); ++part) {
    const double row_count = std::ranges::fold_left(
        labels[part] | std::views::transform(&LabelCount::count), 0.0, std::plus());
    for (std::size_t rank = 0; rank < count_problems(labels[part].size()); ++rank) {
      costs[labels.offsets[part] + rank] =
          row_count * (kFixedCost + std::sqrt(labels[part][rank].count / row_count));
    }
  }
  const double total_cost = std::ranges::fold_left(costs, 0.0, std::plus());
  for (double& cost : costs) cost /= total_cost > 0 ? total_cost : 1;
  return costs;
}

}  // namespace foldgrid::linear
