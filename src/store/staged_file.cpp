#include "store/staged_file.hpp"

#include <algorithm>

namespace foldgrid {

void StagedFile::set_tasks(std::vector<StagedTask> tasks) {
  std::ranges::sort(tasks, {}, [](const StagedTask& task) -> auto& { return task.record.name; });
  for (StagedTask& task : tasks) {
    catalog.tasks.push_back(std::move(task.record));
    catalog.metadata.push_back(std::move(task.metadata));
    arrays.push_back(std::move(task.arrays));
  }
}

StagedTask stage_task(std::string name, const Instances& instances, const Folds& folds) {
  const std::uint32_t repeat_count = folds.get_repeat_count();
  const std::size_t untested_count = std::ranges::count(folds.assignments[0], kNeverTested);
  return {{.name = std::move(name), .fold_count = folds.count, .repeat_count = repeat_count},
          {.instance_count = narrow<std::uint32_t>(instances.size()),
           .tested_count = narrow<std::uint32_t>(instances.size() - untested_count),
           .seed = folds.seed,
           .label_names = instances.label_names,
           .repeat_keys = std::vector<Digest>(repeat_count)},
          {&instances, &folds}};
}

StagedTask stage_stored_task(const Snapshot& snapshot, std::uint32_t task_index) {
  const TaskMetadata& metadata = snapshot.get_catalog().metadata[task_index];
  StagedTask staged_task =
      stage_task({}, snapshot.get_instances(task_index), snapshot.get_folds(task_index));
  staged_task.record = snapshot.get_catalog().tasks[task_index];
  staged_task.metadata.is_in_grid = metadata.is_in_grid;
  staged_task.metadata.repeat_keys = metadata.repeat_keys;
  staged_task.metadata.config_keys = metadata.config_keys;
  staged_task.metadata.definition_hashes = metadata.definition_hashes;

  std::vector<std::uint32_t> sources;
  for (std::uint32_t config = 0; config < staged_task.record.configs.size(); ++config) {
    sources.insert(sources.end(), staged_task.record.repeat_count, config);
  }
  copy_stored_cells(staged_task, snapshot, task_index, std::move(sources));
  return staged_task;
}

void copy_stored_cells(StagedTask& staged_task, const Snapshot& snapshot, std::uint32_t task_index,
                       std::vector<std::uint32_t> sources) {
  const std::uint32_t repeat_count = staged_task.record.repeat_count;
  const std::uint32_t fold_count = staged_task.record.fold_count;
  const TaskRecord& old_task = snapshot.get_catalog().tasks[task_index];
  const CellTable& old_cells = snapshot.get_catalog().metadata[task_index].cells;
  staged_task.metadata.cells.records.resize(sources.size() * fold_count);
  for (std::size_t row = 0; row < sources.size(); ++row) {
    if (sources[row] == kNoConfig) continue;
    const auto repeat = narrow<std::uint32_t>(row % repeat_count);
    for (std::uint32_t fold = 0; fold < fold_count; ++fold) {
      const std::size_t i = get_cell_index(old_task, sources[row], {repeat, FoldId{fold}});
      staged_task.metadata.cells.set(row * fold_count + fold, old_cells.records[i],
                                     old_cells.get_reason(i), old_cells.get_type_precisions(i));
    }
  }
  staged_task.arrays.fill_row = [&snapshot, task_index, repeat_count, configs = std::move(sources)](
                                    std::size_t config, std::uint32_t repeat, auto row) {
    snapshot.read_row({task_index, configs[config * repeat_count + repeat]}, repeat, row);
  };
}

}  // namespace foldgrid
