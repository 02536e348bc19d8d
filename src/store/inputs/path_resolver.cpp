#include "store/inputs/path_resolver.hpp"

#include <ranges>

#include "core/file_identity.hpp"
#include "grid/input_files.hpp"

namespace foldgrid {
namespace fs = std::filesystem;
namespace {

std::vector<std::string> split_shell_arguments(std::string_view command) {
  std::vector<std::string> arguments(1);
  bool is_quoted = false;
  for (std::size_t i = 0; i < command.size(); ++i) {
    if (command[i] == '\'') {
      is_quoted = !is_quoted;
    } else if (!is_quoted && command[i] == ' ') {
      arguments.emplace_back();
    } else {
      if (!is_quoted && command[i] == '\\' && i + 1 < command.size()) ++i;
      arguments.back() += command[i];
    }
  }
  return arguments;
}

bool path_exists(const fs::path& path) {
  std::error_code ignored_error;
  return exists(path, ignored_error);
}

/// Recovers the paths that `run` did not store, except the working directory, from its command
/// line.
RunLocation complete_location(const Provenance& run, const Catalog& catalog) {
  RunLocation location = run.location;
  const RecordedCommand command = parse_recorded_command(run.command);
  if (!location.results_path.empty() || command.positionals.empty()) return location;
  location.results_path = command.positionals.front();
  if (command.subcommand != "run") return location;
  location.grid_path = command.positionals.front();
  location.base_directory = command.base_directory;
  location.results_path = command.output_path;
  if (command.output_path.empty())
    location.results_path = get_default_results_path(catalog.grid_name);
  return location;
}

/// Returns the directory of `results_path`, both lexically and with symbolic links resolved.
std::vector<fs::path> list_results_directories(const fs::path& results_path) {
  std::vector directories{absolute(results_path).lexically_normal().parent_path(),
                          weakly_canonical(absolute(results_path)).parent_path()};
  if (directories.front() == directories.back()) directories.pop_back();
  return directories;
}

bool has_recorded_grid(const PathResolver& resolver, const Catalog& catalog) {
  const fs::path grid = resolver.get_relocated_path(get_source_grid_path(resolver.get_location()));
  return read_file_prefix(grid, catalog.grid_text.size() + 1) == catalog.grid_text;
}

/// Another project may have a grid file of the same name. So a grid with different text matches
/// only if the original is missing and the results file has the same name, as after moving a
/// project.
bool has_moved_grid(const PathResolver& resolver, const fs::path& results_path) {
  const RunLocation& location = resolver.get_location();
  const fs::path grid = get_source_grid_path(location);
  return path_exists(resolver.get_relocated_path(grid)) &&
         !path_exists(resolver.get_original_path(grid)) &&
         is_same_file(resolver.get_relocated_path(location.results_path), results_path);
}

}  // namespace

RecordedCommand parse_recorded_command(std::string_view command) {
  const std::vector<std::string> arguments = split_shell_arguments(command);
  if (arguments.size() < 2) return {};
  RecordedCommand parsed_command{.subcommand = arguments[1]};
  for (std::size_t i = 2; i < arguments.size(); ++i) {
    const std::string& argument = arguments[i];
    if (!argument.starts_with('-')) {
      parsed_command.positionals.push_back(argument);
      continue;
    }
    if (argument == "--" || argument == "--retry-failed" || argument == "--requeue") continue;

    // The forms are --name=value, -nvalue, and either name followed by its value.
    const bool is_long_option = argument.starts_with("--");
    const std::string name = argument.substr(0, is_long_option ? argument.find('=') : 2);
    std::string value;
    if (name.size() < argument.size()) {
      value = argument.substr(name.size() + (is_long_option ? 1 : 0));
    } else if (i + 1 < arguments.size()) {
      value = arguments[++i];
    }
    if (name == "-o" || name == "--output") parsed_command.output_path = value;
    if (name == "--base") parsed_command.base_directory = value;
  }
  return parsed_command;
}

fs::path PathResolver::get_original_path(const fs::path& path) const {
  return location_.working_directory / path;
}

fs::path PathResolver::get_relocated_path(const fs::path& path) const {
  const fs::path old_directory =
      get_original_path(location_.results_path).lexically_normal().parent_path();
  if (results_directory_.empty() || results_directory_ == old_directory) {
    return get_original_path(path);
  }
  const fs::path relative_path =
      get_original_path(path).lexically_normal().lexically_relative(old_directory);
  return (results_directory_ / relative_path).lexically_normal();
}

fs::path PathResolver::resolve(const fs::path& path) const {
  const fs::path relocated_path = get_relocated_path(path);
  return path_exists(relocated_path) ? relocated_path : get_original_path(path);
}

std::vector<fs::path> PathResolver::match_glob(const std::string& pattern) const {
  const std::vector<fs::path> matches = match_files(get_relocated_path(pattern).string());
  return matches.empty() ? match_files(get_original_path(pattern).string()) : matches;
}

fs::path get_source_grid_path(const RunLocation& location) {
  const fs::path grid = location.grid_path;
  return location.base_directory.empty() ? grid : location.base_directory / grid.filename();
}

std::vector<PathResolver> list_path_resolvers(const Provenance& run, const Catalog& catalog,
                                              const fs::path& results_path) {
  RunLocation location = complete_location(run, catalog);
  const bool has_absolute_paths =
      location.results_path.starts_with('/') && get_source_grid_path(location).is_absolute();
  if (location.working_directory.empty() && has_absolute_paths) location.working_directory = "/";

  std::vector<PathResolver> resolvers;
  for (fs::path directory : list_results_directories(results_path)) {
    if (!location.working_directory.empty()) {
      resolvers.emplace_back(location, directory);
      continue;
    }
    // Format 1 lacks the working directory, which is most often an ancestor of the results file.
    for (bool is_root = false; !is_root; directory = directory.parent_path()) {
      RunLocation candidate = location;
      candidate.working_directory = directory.string();
      resolvers.emplace_back(std::move(candidate));
      is_root = !directory.has_relative_path();
    }
  }
  return resolvers;
}

std::optional<PathResolver> locate_last_run(const Catalog& catalog, const fs::path& results_path) {
  for (const Provenance& run : catalog.provenance | std::views::reverse) {
    const RunLocation location = complete_location(run, catalog);
    if (location.grid_path.empty()) continue;
    for (const PathResolver& resolver : list_path_resolvers(run, catalog, results_path)) {
      if (has_recorded_grid(resolver, catalog) || has_moved_grid(resolver, results_path))
        return resolver;
    }
    // The results file was moved out of its project, or the grid file was removed.
    PathResolver original_resolver(location);
    const fs::path grid = original_resolver.get_original_path(get_source_grid_path(location));
    const bool is_at_original_path =
        path_exists(location.working_directory) && path_exists(grid.parent_path()) &&
        is_same_file(original_resolver.get_original_path(location.results_path), results_path);
    if (is_at_original_path || (grid.is_absolute() && is_grid_file(grid))) return original_resolver;
    break;
  }
  return std::nullopt;
}

}  // namespace foldgrid
