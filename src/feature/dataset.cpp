#include "feature/dataset.hpp"

#include <algorithm>
#include <iterator>
#include <ranges>

namespace foldgrid {

std::vector<std::uint32_t> get_training_instances(const Dataset& dataset, Split split,
                                                  double train_share) {
  const Folds& folds = dataset.folds;
  return get_training_indices(
      folds, split, train_share,
      draw_dropped_instances(dataset.rebalancing, folds, split, get_test_indices(folds, split)));
}

std::vector<std::uint32_t> get_excluded_instances(const Dataset& dataset, Split split,
                                                  double train_share) {
  std::vector<std::uint32_t> excluded_indices;
  std::ranges::set_difference(std::views::iota(0U, narrow<std::uint32_t>(dataset.size())),
                              get_training_instances(dataset, split, train_share),
                              std::back_inserter(excluded_indices));
  return excluded_indices;
}

}  // namespace foldgrid
