#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/limits.hpp"
#include "feature/features.hpp"
#include "grid/config_list.hpp"
#include "task/spec.hpp"

namespace foldgrid {

struct GridTask {
  TaskSpec spec;
  /// Sorted by name, so indexed by TypeId.
  std::vector<TypeSpec> types;
  /// Distinct, with the majority baseline first. The order is independent of that in the file.
  ConfigList configs;
};

struct Grid {
  std::string name;
  std::filesystem::path path;
  std::string text;
  FoldSpec folds;
  /// Sorted by name.
  std::vector<GridTask> tasks;
  std::size_t max_cells = limits::kMaxCells;
  /// The environment variables that its paths use, with their values.
  std::map<std::string, std::string> variables;
};

struct GridOptions {
  std::size_t max_cells = limits::kMaxCells;
  /// The base of relative paths; if empty, the grid file's directory. Set for grid snapshots.
  std::filesystem::path base_directory;
};

/// Opens no data file. `path` names the text in errors.
Grid parse_grid(std::string text, const std::filesystem::path& path,
                const GridOptions& options = {});

Grid read_grid(const std::filesystem::path& path, const GridOptions& options = {});

/// Throws an InputError if `config_count` or `cell_count` exceeds the limits of `grid`.
void check_grid_size(const Grid& grid, double config_count, double cell_count);

/// Returns the task called `name`, or the only task if `name` is empty; else throws an InputError.
const GridTask& find_task(const Grid& grid, const std::string& name);

}  // namespace foldgrid
