#include "store/status.hpp"

#include <algorithm>
#include <chrono>
#include <format>
#include <map>
#include <ranges>

#include "store/lease/lease.hpp"
#include "store/snapshot.hpp"

namespace foldgrid {
namespace {

using FailureGroups = std::map<std::pair<CellState, std::string_view>, FailureGroup>;

void add_failure_groups(const TaskRecord& task, const CellTable& cells, std::size_t config,
                        FailureGroups& failure_groups) {
  const std::size_t first_cell = get_cell_index(task, config);
  for (std::size_t i = 0; i < get_cell_index(task, 1); ++i) {
    const CellState state = cells.records[first_cell + i].state;
    if (state != CellState::kFailed && state != CellState::kUnconverged) continue;
    const std::string_view reason = cells.get_reason(first_cell + i);
    FailureGroup& group = failure_groups[{state, reason}];
    if (group.cell_count++ > 0) continue;
    group = {state, std::string(reason), 1,
             std::format("task {}, {}, repeat {}, fold {}", task.name,
                         task.configs.get_text(config), i / task.fold_count, i % task.fold_count)};
  }
}

void add_task_status(const TaskRecord& task, const TaskMetadata& metadata, Status& status,
                     FailureGroups& failure_groups) {
  TaskStatus task_status{.name = task.name};
  for (std::size_t config = 0; config < task.configs.size(); ++config) {
    const ConfigOrigin origin = task.configs.get_origin(config);
    if (origin != ConfigOrigin::kGrid) {
      ++(origin == ConfigOrigin::kImported ? status.imported_config_count
                                           : status.earlier_config_count);
      continue;
    }
    const auto cells = get_config_cells(task, metadata, config);
    task_status.cell_counts.add(cells);
    status.cell_counts.add(cells);
    ++task_status.config_count;
    if (CellStateCounts().add(cells).done_count == cells.size())
      ++task_status.complete_config_count;
    add_failure_groups(task, metadata.cells, config, failure_groups);
  }
  if (metadata.is_in_grid) status.tasks.push_back(std::move(task_status));
}

}  // namespace

Status read_status(const std::filesystem::path& path) {
  Status status;
  // Checked first, so that a run that ends in between is reported as finished, not as interrupted.
  if (const std::optional<LeaseOwner> writer = find_live_writer(path)) {
    status.writer = writer->describe();
    if (!exists(path)) return status;
  }
  const Snapshot snapshot(path, LogCheck::kLazy);
  const Catalog& catalog = snapshot.get_catalog();
  status.grid_name = catalog.grid_name;
  if (!catalog.provenance.empty()) status.last_run = catalog.provenance.back();

  FailureGroups failure_groups;
  for (const auto& [task, metadata] : std::views::zip(catalog.tasks, catalog.metadata)) {
    add_task_status(task, metadata, status, failure_groups);
  }
  for (auto& [key, group] : failure_groups) status.failure_groups.push_back(std::move(group));
  std::ranges::stable_sort(status.failure_groups, std::greater<>(), &FailureGroup::cell_count);
  const auto task_indices = std::views::iota(0U, narrow<std::uint32_t>(catalog.tasks.size()));
  status.input_changes =
      find_input_changes(catalog, path, std::ranges::to<std::vector>(task_indices));

  status.logged_cell_count = snapshot.get_logs().get_cell_count();
  status.logged_seconds = snapshot.get_logs().get_elapsed_seconds();
  if (status.writer) {
    // Includes the time since the last cell. A run writes the file just before it starts computing.
    const std::chrono::duration<double> age =
        read_file_system_time(get_log_directory(path)) - last_write_time(path);
    status.logged_seconds = std::max(status.logged_seconds, age.count());
  }
  return status;
}

}  // namespace foldgrid
