#include "store/output_guard.hpp"

#include <algorithm>
#include <format>
#include <set>

#include "core/file_identity.hpp"
#include "grid/input_files.hpp"
#include "model_io/model_file.hpp"
#include "store/inputs/path_resolver.hpp"
#include "store/snapshot.hpp"

namespace foldgrid {
namespace fs = std::filesystem;
namespace {

[[noreturn]] void reject_output(const fs::path& output, std::string_view cause) {
  throw InputError({output.string()},
                   std::format("{}, so it was not replaced; name another output file", cause));
}

/// Checks only the signature, so that a corrupt or newer results file is protected too.
bool is_hdf5_file(const fs::path& path) {
  constexpr std::string_view kSignature = "\x89HDF\r\n\x1a\n";
  return read_file_prefix(path, kSignature.size()) == kSignature;
}

/// Detects an unmodified input file at any path.
void check_content_is_not_recorded(const fs::path& output, const Catalog& catalog) {
  const std::optional<Digest> digest = hash_file(output);
  if (!digest || digest == hash_bytes({})) return;
  for (const TaskRecord& task : catalog.tasks) {
    const auto input = std::ranges::find(task.inputs, *digest, &InputFile::digest);
    if (input == task.inputs.end()) continue;
    reject_output(output, std::format("this file has the content of the input file {} of task {:?}",
                                      input->path, task.name));
  }
}

/// The files of every recorded command line, and those that each grid file among them reads now.
std::vector<fs::path> list_command_inputs(const Catalog& catalog, const fs::path& results_path) {
  std::set<fs::path> files;
  std::set<std::pair<fs::path, fs::path>> grid_base_pairs;
  for (const Provenance& run : catalog.provenance) {
    std::vector<PathResolver> resolvers = list_path_resolvers(run, catalog, results_path);
    RunLocation current_location = resolvers.front().get_location();
    current_location.working_directory = fs::current_path().string();
    if (run.location.working_directory.empty()) resolvers.emplace_back(current_location);

    const std::vector<std::string> arguments = parse_recorded_command(run.command).positionals;
    for (const PathResolver& resolver : resolvers) {
      const RunLocation& location = resolver.get_location();
      for (const auto get_path :
           {&PathResolver::get_original_path, &PathResolver::get_relocated_path}) {
        for (const std::string& argument : arguments) files.insert((resolver.*get_path)(argument));
        if (location.grid_path.empty()) continue;
        const fs::path source = (resolver.*get_path)(get_source_grid_path(location));
        grid_base_pairs.emplace(source, source.parent_path());
        grid_base_pairs.emplace((resolver.*get_path)(location.grid_path), source.parent_path());
      }
    }
  }
  for (const auto& [grid, base_directory] : grid_base_pairs)
    files.insert_range(list_input_files(grid, base_directory));
  return std::ranges::to<std::vector>(files);
}

void check_path_is_not_recorded(const fs::path& output, const Catalog& catalog,
                                const fs::path& results_path) {
  const std::optional<PathResolver> resolver = locate_last_run(catalog, results_path);
  const fs::path canonical_name = resolve_path(output).filename();
  for (const TaskRecord& task : catalog.tasks) {
    for (const InputFile& input : task.inputs) {
      if (resolver && read_file_stamp(resolver->resolve(input.path))) {
        check_output_is_not_input(output, std::array{resolver->get_relocated_path(input.path),
                                                     resolver->get_original_path(input.path)});
        continue;
      }
      // An input that was both moved and modified can be recognized only by its file name.
      const fs::path name = fs::path(input.path).filename();
      if (name != output.filename() && name != canonical_name) continue;
      reject_output(output, std::format("this file has the name of the input file {} of task {:?}",
                                        input.path, task.name));
    }
    for (const std::string& pattern : task.data_patterns) {
      if (resolver) check_output_is_not_input(output, resolver->match_glob(pattern));
    }
  }
}

}  // namespace

void check_output_is_not_input(const fs::path& output, std::span<const fs::path> inputs) {
  if (!read_file_stamp(output)) return;
  for (const fs::path& input : inputs) {
    if (!is_same_file(output, input)) continue;
    reject_output(output, "this is the input file " + input.lexically_normal().string());
  }
}

void check_text_output(const fs::path& output) {
  if (is_hdf5_file(output)) reject_output(output, "this is a results file or another HDF5 file");
  if (output.extension() == ".h5") {
    throw InputError({output.string()},
                     "the extension .h5 is reserved for results files; name another output file");
  }
  if (is_log_file(resolve_path(output))) reject_output(output, "this is a log of a results file");
  if (is_model_file(output)) reject_output(output, "this is a model file");
  if (is_grid_file(output)) reject_output(output, "this is a grid file");
}

void check_output_is_not_recorded_input(const fs::path& output, const fs::path& results_path) {
  if (!read_file_stamp(output)) return;
  const Snapshot snapshot(results_path, LogCheck::kLazy);
  const Catalog& catalog = snapshot.get_catalog();
  check_path_is_not_recorded(output, catalog, results_path);
  check_output_is_not_input(output, list_command_inputs(catalog, results_path));
  check_content_is_not_recorded(output, catalog);
}

}  // namespace foldgrid
