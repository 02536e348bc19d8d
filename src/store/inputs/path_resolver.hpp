#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/catalog.hpp"

/// Locates the files of a recorded run from any working directory, even after the results file was
/// moved, with or without its project.
namespace foldgrid {

/// The file names in the command line of a `run` or an `import`. In format 1 they are the only
/// record of the grid file's path.
struct RecordedCommand {
  std::string subcommand;
  std::vector<std::string> positionals;
  /// Empty if the option was not given.
  std::string output_path;
  std::string base_directory;
};

/// `command` is quoted as by `format_shell_command`, and starts with the program.
RecordedCommand parse_recorded_command(std::string_view command);

/// One candidate location of a run's files: the results file is now in `results_directory`, and
/// each other file either was moved with it or was not moved.
class PathResolver {
 public:
  /// `results_directory` is absolute. An empty one means that nothing has moved.
  explicit PathResolver(RunLocation location, std::filesystem::path results_directory = {})
      : location_(std::move(location)), results_directory_(std::move(results_directory)) {}

  [[nodiscard]] const RunLocation& get_location() const { return location_; }

  /// Each takes a path as the run recorded it, and returns an absolute one.
  [[nodiscard]] std::filesystem::path get_original_path(const std::filesystem::path& path) const;
  [[nodiscard]] std::filesystem::path get_relocated_path(const std::filesystem::path& path) const;
  /// The relocated path if it exists, else the original one.
  [[nodiscard]] std::filesystem::path resolve(const std::filesystem::path& path) const;
  /// The matches of the relocated glob if it has any, else those of the original one.
  [[nodiscard]] std::vector<std::filesystem::path> match_glob(const std::string& pattern) const;

 private:
  RunLocation location_;
  std::filesystem::path results_directory_;
};

/// Returns the candidates for `run`, the most likely first. `results_path` is the current path.
std::vector<PathResolver> list_path_resolvers(const Provenance& run, const Catalog& catalog,
                                              const std::filesystem::path& results_path);

/// Returns the candidate for the last `foldgrid run` that matches its grid file, or std::nullopt,
/// as for a results file that was copied to another machine.
std::optional<PathResolver> locate_last_run(const Catalog& catalog,
                                            const std::filesystem::path& results_path);

/// The grid file that the user edits. With `--base`, `grid_path` is a snapshot of that file.
std::filesystem::path get_source_grid_path(const RunLocation& location);

}  // namespace foldgrid
