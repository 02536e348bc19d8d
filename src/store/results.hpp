#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "store/inputs/input_changes.hpp"
#include "store/records.hpp"

namespace foldgrid {

class Snapshot;

/// A snapshot of a results file and its logs. Thread-safe, and safe to use during a run. Instances
/// and predictions are read on demand.
class Results {
 public:
  /// Throws InputError if the file is missing, corrupt, not a results file, or of a newer format.
  explicit Results(const std::filesystem::path& path);
  Results(Results&& other) noexcept;
  Results& operator=(Results&& other) noexcept;
  ~Results();

  [[nodiscard]] const std::string& get_grid_name() const;
  [[nodiscard]] const std::string& get_grid_text() const;
  /// Oldest first.
  [[nodiscard]] std::span<const Provenance> get_provenance() const;
  /// Sorted by name.
  [[nodiscard]] std::span<const TaskRecord> get_tasks() const;
  /// Compares the input files of those tasks with the file system now. Files that cannot be located
  /// count as unchanged.
  [[nodiscard]] std::vector<InputChange> find_input_changes(
      std::span<const std::uint32_t> task_indices) const;

  /// Labels that only an imported system predicts follow the task's own in `label_names`.
  [[nodiscard]] const Instances& get_instances(std::uint32_t task_index) const;
  [[nodiscard]] const Folds& get_folds(std::uint32_t task_index) const;

  /// Indexed by repeat * fold_count + fold.
  [[nodiscard]] std::span<const CellRecord> get_cells(ConfigRef config) const;
  /// Why a cell failed or did not converge.
  [[nodiscard]] std::string get_reason(ConfigRef config, Split split) const;
  /// Indexed like the config's types; empty if the cell has none.
  [[nodiscard]] std::vector<double> get_type_precisions(ConfigRef config, Split split) const;

  /// Per instance of the task; kNoLabel if it is never tested or its cell is missing or failed.
  [[nodiscard]] std::vector<LabelId> read_predictions(ConfigRef config, std::uint32_t repeat) const;

 private:
  std::unique_ptr<const Snapshot> snapshot_;
};

}  // namespace foldgrid
