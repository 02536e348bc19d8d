#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "learn/decision_list/orderings.hpp"
#include "learn/learner.hpp"

namespace foldgrid::lists {

/// One cell of a CellSchedule.
struct Step {
  Split split;
  double train_share = 1;
  std::uint32_t settings_index = 0;
  /// Increases with the config's types, in lexicographic order.
  std::uint32_t config_index = 0;
  std::uint32_t cell_index = 0;

  auto operator<=>(const Step&) const = default;
};

inline bool has_same_counts(const Step& a, const Step& b) {
  return a.split == b.split && a.train_share == b.train_share;
}
inline bool has_same_ranks(const Step& a, const Step& b) {
  return has_same_counts(a, b) && a.settings_index == b.settings_index;
}

/// Cells, sorted so that those which share work are adjacent.
struct CellSchedule {
  std::vector<Step> steps;
  std::vector<ListSettings> settings;
};

/// All cells of a baseline share one empty ListSettings.
CellSchedule sort_cells_by_shared_work(std::span<const Cell> cells);

/// For decision lists and for the baselines.
std::vector<Batch> plan_batches(const Dataset& dataset, std::span<const Cell> cells,
                                Capacity capacity);

}  // namespace foldgrid::lists
