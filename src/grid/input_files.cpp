#include "grid/input_files.hpp"

#include "core/file_identity.hpp"
#include "corpus/text_file.hpp"
#include "grid/task_block.hpp"

namespace foldgrid {
namespace {

std::optional<GridEntry> try_parse_toml_file(const std::filesystem::path& path) try {
  constexpr std::size_t kMaxGridSize = std::size_t{16} << 20U;
  const std::optional<std::string> text = read_file_prefix(path, kMaxGridSize);
  if (!text) return std::nullopt;
  return parse_toml(*text, path.string());
} catch (const InputError&) {
  return std::nullopt;
}

}  // namespace

std::vector<std::string> list_data_patterns(const TaskSpec& spec) {
  std::vector<std::string> patterns = spec.train;
  patterns.append_range(spec.extra_train);
  patterns.append_range(spec.test);
  return patterns;
}

std::vector<std::filesystem::path> match_files(const std::string& pattern) try {
  return expand_glob(pattern, {});
} catch (const InputError&) {
  return {};
}

std::vector<std::filesystem::path> list_input_files(const Grid& grid) {
  std::vector<std::filesystem::path> files{grid.path};
  for (const GridTask& task : grid.tasks) {
    std::vector<std::string> patterns = list_data_patterns(task.spec);
    patterns.append_range(task.spec.parses);
    patterns.append_range(task.spec.key);
    patterns.push_back(task.spec.sensemap);
    for (const std::string& pattern : patterns) files.append_range(match_files(pattern));
  }
  return files;
}

std::vector<std::filesystem::path> list_input_files(
    const std::filesystem::path& path, const std::filesystem::path& base_directory) try {
  Grid grid{.name = path.stem().string(), .path = path};
  if (const std::optional<GridEntry> root = try_parse_toml_file(path)) {
    read_task_blocks(*root, base_directory.empty() ? path.parent_path() : base_directory, grid);
  }
  return list_input_files(grid);
} catch (const InputError&) {
  return {path};
}

bool is_grid_file(const std::filesystem::path& path) {
  const std::optional<GridEntry> root = try_parse_toml_file(path);
  return root && root->find("task") != nullptr;
}

}  // namespace foldgrid
