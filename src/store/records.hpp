#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/file_identity.hpp"
#include "core/hash.hpp"
#include "grid/grid.hpp"
#include "grid/select.hpp"
#include "learn/learner.hpp"
#include "store/config_records.hpp"
#include "task/folds.hpp"
#include "task/instances.hpp"
#include "task/source.hpp"

/// What a results file holds.
namespace foldgrid {

/// results/NAME.h5
std::filesystem::path get_default_results_path(const std::string& grid_name);

/// The paths of a run, not normalized. All are empty for a run that wrote format 1, and all except
/// `working_directory` for an import.
struct RunLocation {
  /// Absolute. The other paths, and those of the input files, are relative to it.
  std::string working_directory;
  std::string results_path;
  std::string grid_path;
  /// The value of `--base`.
  std::string base_directory;
};

/// One `run` or `import` that wrote to the file.
struct Provenance {
  /// ISO 8601, UTC.
  std::string start_time;
  std::string command;
  std::string version;
  std::string commit;
  std::vector<std::string> hosts;
  std::string slurm_job;
  std::uint32_t rank_count = 1;
  std::uint32_t thread_count = 1;
  RunLocation location;
};

/// Describes this process as a single-rank run that starts now.
Provenance make_process_provenance(std::string command);

struct TaskRecord {
  std::string name;
  std::vector<std::string> type_names;
  std::uint32_t fold_count = 0;
  std::uint32_t repeat_count = 0;
  std::vector<InputFile> inputs;
  ConfigRecords configs;
  /// One per input, or none in format 1. A zero stamp is unknown.
  std::vector<FileStamp> input_stamps;
  /// The paths and globs of the task's data, all of whose matches were among `inputs`.
  std::vector<std::string> data_patterns;
  /// What `run` printed about the task's data. Not set if no run stored them, as in format 1.
  std::optional<std::vector<std::string>> warnings;

  [[nodiscard]] ConfigCandidate to_candidate(std::size_t config_index) const {
    return {configs.get_name(config_index), configs.get_types(config_index), type_names};
  }
};

enum class CellState : std::uint8_t { kMissing, kDone, kUnconverged, kFailed };

inline bool has_predictions(CellState state) {
  return state == CellState::kDone || state == CellState::kUnconverged;
}

struct CellRecord {
  CellState state = CellState::kMissing;
  /// All three are 0 in a cell without predictions.
  std::uint32_t tested_count = 0;
  std::uint32_t correct_count = 0;
  std::uint32_t covered_count = 0;
};

/// The number of cells in each state.
struct CellStateCounts {
  std::size_t done_count = 0;
  std::size_t unconverged_count = 0;
  std::size_t failed_count = 0;
  std::size_t missing_count = 0;

  CellStateCounts& add(std::span<const CellRecord> cells) {
    for (const CellRecord& cell : cells) {
      done_count += cell.state == CellState::kDone ? 1 : 0;
      unconverged_count += cell.state == CellState::kUnconverged ? 1 : 0;
      failed_count += cell.state == CellState::kFailed ? 1 : 0;
      missing_count += cell.state == CellState::kMissing ? 1 : 0;
    }
    return *this;
  }

  [[nodiscard]] std::size_t get_total() const {
    return done_count + unconverged_count + failed_count + missing_count;
  }
};

/// A config of a task, as indices into the tasks and into that task's configs.
struct ConfigRef {
  std::uint32_t task_index = 0;
  std::uint32_t config_index = 0;

  auto operator<=>(const ConfigRef&) const = default;
};

}  // namespace foldgrid
