#include "grid/grid.hpp"

#include <format>

#include "core/suggest.hpp"
#include "corpus/text_file.hpp"
#include "grid/model_block.hpp"
#include "grid/task_block.hpp"

namespace foldgrid {
namespace {

std::string read_grid_name(const GridEntry& root, const std::filesystem::path& path) {
  const GridEntry* entry = root.find("name");
  if (entry == nullptr) return path.stem().string();
  std::string name = entry->get_text();
  validate_name(name, "a grid", entry->location);
  if (name.contains('/')) entry->fail("\"name\" is a file name, and may not contain /");
  return name;
}

FoldSpec read_fold_spec(const GridEntry& root) {
  constexpr std::int64_t kMaxSplitCount = 100'000'000;
  FoldSpec spec{.locations = {.table = root.location}};
  if (const GridEntry* seed = root.find("seed")) spec.seed = seed->get_integer(0, INT64_MAX);
  const GridEntry* table = root.find("folds");
  if (table == nullptr) return spec;

  if (!table->is_table()) table->reject("a table, as in [folds] with k = 5 below it");
  table->check_keys({"assign", "k", "rebalance", "repeats"}, "[folds]");
  spec.locations = table->get_locations();
  if (const GridEntry* k = table->find("k"))
    spec.k = narrow<std::uint32_t>(k->get_integer(2, kMaxSplitCount));
  if (const GridEntry* repeats = table->find("repeats")) {
    spec.repeat_count = narrow<std::uint32_t>(repeats->get_integer(1, kMaxSplitCount));
  }
  if (const GridEntry* rebalance = table->find("rebalance")) spec.rebalance = rebalance->get_bool();
  const GridEntry* assign = table->find("assign");
  if (assign != nullptr && assign->get_choice({"stratified", "round-robin"}) == "round-robin") {
    spec.assign = FoldAssignment::kRoundRobin;
  }
  return spec;
}

std::vector<ModelBlock> read_model_blocks(const GridEntry& root, std::span<const GridTask> tasks) {
  const std::vector<std::string> type_names = list_type_names(tasks);
  const GridEntry* ablation = root.find("ablation");
  const Ablation default_ablation =
      ablation == nullptr ? Ablation() : read_ablation(*ablation, type_names);
  std::vector<ModelBlock> blocks;
  if (const GridEntry* models = root.find("model")) {
    for (const GridEntry& block : models->get_items()) {
      blocks.push_back(read_model_block(block, default_ablation, type_names));
    }
  }
  return blocks;
}

/// Folds that a data column defines are not known yet, and are estimated as k.
double estimate_split_count(const Grid& grid, const GridTask& task) {
  return task.spec.test.empty() ? static_cast<double>(grid.folds.k) * grid.folds.repeat_count : 1;
}

void expand_configs(std::vector<ModelBlock> blocks, Grid& grid) {
  // The estimate includes duplicates, so a small grid is expanded and then counted exactly.
  constexpr double kMaxUncheckedConfigs = 50'000;
  const auto check_size = [&](double max_unchecked_count, const auto& count_configs) {
    double config_count = 0;
    double cell_count = 0;
    for (const GridTask& task : grid.tasks) {
      const auto count = static_cast<double>(count_configs(task));
      config_count += count;
      cell_count += count * estimate_split_count(grid, task);
    }
    if (config_count > max_unchecked_count) check_grid_size(grid, config_count, cell_count);
  };
  check_size(kMaxUncheckedConfigs,
             [&](const auto& task) { return estimate_config_count(blocks, task); });
  add_configs(std::move(blocks), grid.tasks);
  check_size(0, [](const auto& task) { return task.configs.size(); });
}

}  // namespace

void check_grid_size(const Grid& grid, double config_count, double cell_count) {
  // A config needs as much memory as many cells. The absolute limit exceeds any machine's memory.
  constexpr double kDefaultMaxConfigs = 1e6;
  constexpr double kAbsoluteMaxConfigs = 4e9;
  const double config_limit =
      grid.max_cells > limits::kMaxCells ? kAbsoluteMaxConfigs : kDefaultMaxConfigs;
  const bool is_within_cell_limit = cell_count <= static_cast<double>(grid.max_cells);
  if (is_within_cell_limit && config_count <= config_limit) return;
  throw InputError(
      {grid.path.string()},
      std::format(
          "the grid has {:.15g} configs and {:.15g} cells, over the limit of {}; use shorter "
          "axes or a smaller ablation, or increase --max-cells",
          config_count, cell_count,
          is_within_cell_limit ? std::format("{:.15g} configs", config_limit)
                               : std::format("{} cells", grid.max_cells)));
}

Grid parse_grid(std::string text, const std::filesystem::path& path, const GridOptions& options) {
  const GridEntry root = parse_toml(text, path.string());
  root.check_keys({"ablation", "features", "folds", "model", "name", "seed", "task"}, "the grid");
  Grid grid{.name = read_grid_name(root, path),
            .path = path,
            .text = std::move(text),
            .folds = read_fold_spec(root),
            .max_cells = options.max_cells};
  read_task_blocks(
      root, options.base_directory.empty() ? path.parent_path() : options.base_directory, grid);
  expand_configs(read_model_blocks(root, grid.tasks), grid);
  return grid;
}

Grid read_grid(const std::filesystem::path& path, const GridOptions& options) {
  return parse_grid(read_bytes(path), path, options);
}

const GridTask& find_task(const Grid& grid, const std::string& name) {
  if (name.empty() && grid.tasks.size() == 1) return grid.tasks.front();
  std::vector<std::string> names;
  for (const GridTask& task : grid.tasks) {
    if (task.spec.name == name) return task;
    names.push_back(task.spec.name);
  }
  const std::string cause = name.empty() ? "the grid has several tasks; choose one with --task"
                                         : std::format("unknown task \"{}\"", name);
  throw InputError({grid.path.string()}, std::format("{} ({})", cause, suggest_name(name, names)));
}

}  // namespace foldgrid
