#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "grid/prepare.hpp"
#include "learn/learner.hpp"

/// Selects one config of a grid and loads its data, for `explain` and `train`.
namespace foldgrid {

struct ConfigArguments {
  std::string grid;
  std::string config;
  std::string task;
  std::size_t max_cells = limits::kMaxCells;

  /// GRID, CONFIG and --task, then `extra_options`, then --max-cells.
  std::vector<Option> make_options(const std::vector<Option>& extra_options);
};

struct LoadedConfig {
  /// The task with this config alone, and only the types that it uses.
  GridTask task;
  Config config;
  PreparedTask prepared_task;

  [[nodiscard]] const Instances& get_instances() const { return prepared_task.task->instances; }
  [[nodiscard]] const Dataset& get_dataset() const { return prepared_task.features.dataset; }
  [[nodiscard]] Cell make_cell(Split split = {}) const { return {&config, split}; }
  [[nodiscard]] std::unique_ptr<Trainer> make_trainer() const;

  /// Refits the features of `prepared_task` on this config's training instances in `split`.
  void fit_features(Split split);
};

enum class LoadScope { kTrainingData, kAllData };

/// With kTrainingData, the first split trains on every instance, and the features are fitted for
/// it. Prints any warnings.
LoadedConfig load_config(const ConfigArguments& selection, LoadScope scope);

}  // namespace foldgrid
