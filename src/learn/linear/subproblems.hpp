#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <utility>
#include <vector>

#include "learn/label_ranks.hpp"

namespace foldgrid::linear {

/// Numbers the subproblems of a linear cell, which are the labels of each part: by part, and then
/// by descending frequency in the whole dataset, so that all cells share the numbering.
class SubproblemIndex {
 public:
  explicit SubproblemIndex(const Dataset& dataset);

  /// `label` must occur in `part`.
  [[nodiscard]] std::uint32_t find(std::size_t part, LabelId label) const {
    return indices_.at({part, label});
  }

 private:
  absl::flat_hash_map<std::pair<std::size_t, LabelId>, std::uint32_t> indices_;
};

/// Implements `Learner::estimate_subproblem_costs`.
std::vector<double> estimate_subproblem_costs(const Dataset& dataset);

}  // namespace foldgrid::linear
