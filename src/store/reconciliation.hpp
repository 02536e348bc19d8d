#pragma once

#include <string>
#include <vector>

#include "store/staged_file.hpp"

namespace foldgrid {

/// The differences between the stored tasks and a new grid.
struct Reconciliation {
  /// Messages for the user.
  std::vector<std::string> changes;
  /// The number of stored cells that are not reused.
  std::size_t dropped_cell_count = 0;
};

/// Gives `staged_task` the cells of a stored task whose keys match, and adds the differences to
/// `result`. A stored config that the grid lacks is appended if no term of its name was redefined,
/// and an imported one if the instances and folds are unchanged.
void reuse_stored_cells(StagedTask& staged_task, const Snapshot& snapshot, std::uint32_t task_index,
                        Reconciliation& result);

}  // namespace foldgrid
