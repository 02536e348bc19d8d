#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "store/inputs/input_changes.hpp"
#include "store/records.hpp"

namespace foldgrid {

struct TaskStatus {
  std::string name;
  /// Counts only the configs of the current grid.
  CellStateCounts cell_counts;
  std::size_t config_count = 0;
  std::size_t complete_config_count = 0;
};

/// The cells that failed, or did not converge, for one reason.
struct FailureGroup {
  CellState state = CellState::kFailed;
  std::string reason;
  std::size_t cell_count = 0;
  /// A description of the first such cell.
  std::string example;
};

struct Status {
  std::string grid_name;
  /// The tasks of the current grid.
  std::vector<TaskStatus> tasks;
  CellStateCounts cell_counts;
  /// Sorted by descending `cell_count`.
  std::vector<FailureGroup> failure_groups;
  std::size_t earlier_config_count = 0;
  std::size_t imported_config_count = 0;
  /// Not set if the input files cannot be located.
  std::optional<std::vector<InputChange>> input_changes;

  std::optional<Provenance> last_run;
  /// A description of the process that holds the lease.
  std::optional<std::string> writer;
  /// The last run's unmerged cells, and their elapsed time.
  std::size_t logged_cell_count = 0;
  double logged_seconds = 0;
};

/// Read-only, and reads no predictions. Throws the same errors as Results.
Status read_status(const std::filesystem::path& path);

}  // namespace foldgrid
