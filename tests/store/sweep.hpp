#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "store/results.hpp"
#include "store/writer.hpp"

namespace foldgrid::test {

struct SweepShape {
  std::uint32_t instance_count = 40;
  std::uint32_t label_count = 3;
  std::uint32_t fold_count = 3;
  std::uint32_t repeat_count = 2;
  std::uint32_t config_count = 4;
  /// The number of consecutive instances that share a group, and hence a fold.
  std::uint32_t group_size = 1;
  std::uint64_t seed = 1;
};

/// The synthetic files in tests/data store only two parameters of each config.
enum class StoredParameters { kAll, kBiasAndC };

/// A synthetic grid of one task, with results that use every field of a results file. In config 1,
/// fold 0 fails and fold 1 does not converge.
struct Sweep {
  explicit Sweep(const SweepShape& shape = {});

  [[nodiscard]] const Task& get_task() const { return *tasks[0].task; }
  [[nodiscard]] CellResult make_result(const CellRef& cell) const;

  RunPlan begin(Writer& writer, bool should_retry_failed = false) const;
  [[nodiscard]] std::vector<CellRef> list_missing_cells(
      const RunPlan& plan, std::size_t max_cell_count = SIZE_MAX) const;
  /// Assigns `cells` round-robin to the logs of `rank_count` ranks.
  void log_cells(const RunPlan& plan, std::span<const CellRef> cells,
                 std::uint32_t rank_count = 1) const;
  /// Logs up to `max_cell_count` missing cells, without merging them.
  void run_partially(const std::filesystem::path& path, std::size_t max_cell_count) const;
  void run_to_completion(const std::filesystem::path& path) const;

  /// Throws unless the task and every stored cell equal what was written. Returns the number of
  /// stored cells.
  std::size_t verify_results(const Results& results,
                             StoredParameters parameters = StoredParameters::kAll) const;

  Grid grid;
  std::vector<PreparedTask> tasks;
  std::size_t cell_count = 0;
};

/// Returns the sorted file names in `directory`, each followed by a space.
std::string list_file_names(const std::filesystem::path& directory);

/// Throws unless the results file has exactly one log.
std::filesystem::path get_single_log(const std::filesystem::path& results_path);

}  // namespace foldgrid::test
