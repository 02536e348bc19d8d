#include "store/results.hpp"

#include <algorithm>
#include <functional>
#include <optional>
#include <ranges>

#include "store/snapshot.hpp"

namespace foldgrid {
namespace {

/// Returns the index in `snapshot` of a task of `original`, if `snapshot` descends from
/// `original`, and the task's data and folds are unchanged.
std::optional<std::uint32_t> find_unchanged_task(const Snapshot& original, std::uint32_t task_index,
                                                 const Snapshot& snapshot) {
  const Catalog& old_catalog = original.get_catalog();
  const Catalog& catalog = snapshot.get_catalog();
  const auto index = catalog.find_task(old_catalog.tasks[task_index].name);
  if (!index) return std::nullopt;
  const TaskMetadata& old_metadata = old_catalog.metadata[task_index];
  const bool is_unchanged =
      std::ranges::starts_with(catalog.provenance, old_catalog.provenance, {},
                               &Provenance::start_time, &Provenance::start_time) &&
      catalog.tasks[*index].fold_count == old_catalog.tasks[task_index].fold_count &&
      catalog.metadata[*index].instance_count == old_metadata.instance_count &&
      catalog.metadata[*index].repeat_keys == old_metadata.repeat_keys &&
      catalog.metadata[*index].label_names == old_metadata.label_names &&
      std::ranges::equal(catalog.tasks[*index].inputs, old_catalog.tasks[task_index].inputs, {},
                         &InputFile::digest, &InputFile::digest);
  return is_unchanged ? index : std::nullopt;
}

/// Returns `read(snapshot, index)` for a task of `original`. Once that file is stale, `snapshot` is
/// its replacement. Throws StaleFileError if the task differs there.
template <class Reader>
decltype(auto) read_task_data(const Snapshot& original, std::uint32_t task_index, Reader read) {
  constexpr int kMaxReplacementCount = 20;
  const Snapshot* snapshot = &original;
  std::optional<std::uint32_t> index = task_index;
  for (int count = 0; index && count < kMaxReplacementCount; ++count) {
    try {
      return read(*snapshot, *index);
    } catch (const StaleFileError&) {
      snapshot = &snapshot->get_successor();
      index = find_unchanged_task(original, task_index, *snapshot);
    }
  }
  throw StaleFileError(original.get_path());
}

/// Returns the index of `config` in task `task_index` of `successor`, if its definition is
/// unchanged.
std::optional<std::uint32_t> find_unchanged_config(const Catalog& original, ConfigRef config,
                                                   const Catalog& successor,
                                                   std::uint32_t task_index) {
  const ConfigRecords& old_configs = original.tasks[config.task_index].configs;
  // An imported system has no key, and any import may have replaced it.
  const auto is_import = [](const Provenance& run) { return run.location.grid_path.empty(); };
  if (old_configs.get_origin(config.config_index) == ConfigOrigin::kImported &&
      std::ranges::count_if(original.provenance, is_import) !=
          std::ranges::count_if(successor.provenance, is_import)) {
    return std::nullopt;
  }
  const ConfigRecords& configs = successor.tasks[task_index].configs;
  const Digest& key = original.metadata[config.task_index].config_keys[config.config_index];
  // The search starts at the old index, which a merge preserves.
  for (std::size_t offset = 0; offset < configs.size(); ++offset) {
    const auto index = narrow<std::uint32_t>((config.config_index + offset) % configs.size());
    if (successor.metadata[task_index].config_keys[index] == key &&
        configs.get_text(index) == old_configs.get_text(config.config_index)) {
      return index;
    }
  }
  return std::nullopt;
}

/// Reads from `successor` the predictions that `original` had, without those of newer cells. Cells
/// with equal keys have equal predictions. Returns `std::nullopt` if `successor` lacks any of them.
std::optional<std::vector<LabelId>> recover_predictions(const Catalog& original, ConfigRef config,
                                                        std::uint32_t repeat,
                                                        const Snapshot& successor,
                                                        std::uint32_t task_index) {
  const auto index = find_unchanged_config(original, config, successor.get_catalog(), task_index);
  if (!index) return std::nullopt;
  const auto cells =
      get_row_cells(original.tasks[config.task_index], original.metadata[config.task_index],
                    config.config_index, repeat);
  std::vector<LabelId> labels = successor.read_predictions({task_index, *index}, repeat);
  const auto& folds = successor.get_folds(task_index).assignments[repeat];
  const Catalog& catalog = successor.get_catalog();
  const auto new_cells =
      get_row_cells(catalog.tasks[task_index], catalog.metadata[task_index], *index, repeat);
  for (const auto& [cell, new_cell] : std::views::zip(cells, new_cells)) {
    if (has_predictions(cell.state) && new_cell.state != cell.state) return std::nullopt;
  }
  for (auto&& [label, fold] : std::views::zip(labels, folds)) {
    if (fold != kNeverTested && !has_predictions(cells[to_index(fold)].state)) label = kNoLabel;
  }
  return labels;
}

}  // namespace

Results::Results(const std::filesystem::path& path)
    : snapshot_(std::make_unique<Snapshot>(path, LogCheck::kEager)) {}
Results::Results(Results&& other) noexcept = default;
Results& Results::operator=(Results&& other) noexcept = default;
Results::~Results() = default;

const std::string& Results::get_grid_name() const { return snapshot_->get_catalog().grid_name; }
const std::string& Results::get_grid_text() const { return snapshot_->get_catalog().grid_text; }
std::span<const Provenance> Results::get_provenance() const {
  return snapshot_->get_catalog().provenance;
}
std::span<const TaskRecord> Results::get_tasks() const { return snapshot_->get_catalog().tasks; }

std::vector<InputChange> Results::find_input_changes(
    std::span<const std::uint32_t> task_indices) const {
  return foldgrid::find_input_changes(snapshot_->get_catalog(), snapshot_->get_path(), task_indices)
      .value_or(std::vector<InputChange>());
}

const Instances& Results::get_instances(std::uint32_t task_index) const {
  return read_task_data(*snapshot_, task_index, std::mem_fn(&Snapshot::get_instances));
}
const Folds& Results::get_folds(std::uint32_t task_index) const {
  return read_task_data(*snapshot_, task_index, std::mem_fn(&Snapshot::get_folds));
}

std::span<const CellRecord> Results::get_cells(ConfigRef config) const {
  const TaskMetadata& metadata = snapshot_->get_catalog().metadata[config.task_index];
  return get_config_cells(get_tasks()[config.task_index], metadata, config.config_index);
}

std::string Results::get_reason(ConfigRef config, Split split) const {
  const auto [task, config_index] = config;
  const CellTable& cells = snapshot_->get_catalog().metadata[task].cells;
  return std::string(cells.get_reason(get_cell_index(get_tasks()[task], config_index, split)));
}

std::vector<double> Results::get_type_precisions(ConfigRef config, Split split) const {
  const auto [task, config_index] = config;
  const CellTable& cells = snapshot_->get_catalog().metadata[task].cells;
  return cells.get_type_precisions(get_cell_index(get_tasks()[task], config_index, split));
}

std::vector<LabelId> Results::read_predictions(ConfigRef config, std::uint32_t repeat) const {
  const auto read_labels = [&](const Snapshot& snapshot, std::uint32_t task_index) {
    if (&snapshot == snapshot_.get())
      return std::optional(snapshot.read_predictions(config, repeat));
    return recover_predictions(snapshot_->get_catalog(), config, repeat, snapshot, task_index);
  };
  auto labels = read_task_data(*snapshot_, config.task_index, read_labels);
  if (!labels) throw StaleFileError(snapshot_->get_path());
  return std::move(*labels);
}

}  // namespace foldgrid
