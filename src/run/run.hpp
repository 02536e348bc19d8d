#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "core/notices.hpp"
#include "grid/grid.hpp"
#include "run/progress.hpp"

namespace foldgrid {

struct RunOptions {
  std::filesystem::path grid_path;
  GridOptions grid_options;
  /// Empty for `get_default_results_path`.
  std::filesystem::path results_path;
  /// Per rank; 0 derives it from the rank's cores.
  std::uint32_t thread_count = 0;
  bool should_retry_failed = false;
  /// A rank that sends no message within this time is treated as failed.
  double rank_timeout_seconds = 30;
  /// Recorded in the provenance of the results file.
  std::string command_line;
  std::function<void(const Notices&)> show_notices;
};

struct RunOutcome {
  std::filesystem::path results_path;
  /// Whether a stop request ended the run, which can be resumed. A detached thread may still be
  /// reading data, so the process must exit without destroying static objects.
  bool is_interrupted = false;
  /// Whether an interrupted run stored work that the next one will not repeat.
  bool has_progress = false;
  ComputedCells computed;
  /// The failed or unconverged cells of the grid, including those of earlier runs.
  std::uint64_t failed_count = 0;
};

/// Computes the cells that are missing from the results file, on all ranks. Rank 0 reports
/// progress, throws for any rank's error and returns the outcome; the other ranks return
/// `std::nullopt`. Call it at most once per process.
std::optional<RunOutcome> run_grid(const RunOptions& options);

}  // namespace foldgrid
