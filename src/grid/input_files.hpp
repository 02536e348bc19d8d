#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "grid/grid.hpp"

/// Lists the files that a grid reads, without reading them.
namespace foldgrid {

/// The paths and globs of `train`, `extra_train` and `test`. Loading the task reads every match.
std::vector<std::string> list_data_patterns(const TaskSpec& spec);

/// The files that a path or glob matches now, which may be none.
std::vector<std::filesystem::path> match_files(const std::string& pattern);

/// The grid file and the matches of every path and glob of every task.
std::vector<std::filesystem::path> list_input_files(const Grid& grid);

/// The same for the grid file at `path`, whose relative paths start from `base_directory`, or else
/// from its own directory. Only `path` itself if that is not a regular file with valid tasks.
std::vector<std::filesystem::path> list_input_files(const std::filesystem::path& path,
                                                    const std::filesystem::path& base_directory);

/// Whether `path` is a TOML file with a `task` key.
bool is_grid_file(const std::filesystem::path& path);

}  // namespace foldgrid
