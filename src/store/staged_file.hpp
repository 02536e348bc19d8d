#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "store/snapshot.hpp"

namespace foldgrid {

/// A task of a file that is yet to be written.
struct StagedTask {
  TaskRecord record;
  TaskMetadata metadata;
  TaskArraySource arrays;
};

/// A file that is yet to be written.
struct StagedFile {
  Catalog catalog;
  std::vector<TaskArraySource> arrays;

  /// Sorts `tasks` by name.
  void set_tasks(std::vector<StagedTask> tasks);
};

/// Returns a task without configs, which references `instances` and `folds`.
StagedTask stage_task(std::string name, const Instances& instances, const Folds& folds);

/// Returns a copy of a stored task, which references `snapshot`.
StagedTask stage_stored_task(const Snapshot& snapshot, std::uint32_t task_index);

inline constexpr std::uint32_t kNoConfig = std::numeric_limits<std::uint32_t>::max();

/// Copies rows of a stored task to `staged_task`. `sources[config * repeat_count + repeat]` is the
/// stored config whose cells of that repeat are copied, or kNoConfig.
void copy_stored_cells(StagedTask& staged_task, const Snapshot& snapshot, std::uint32_t task_index,
                       std::vector<std::uint32_t> sources);

}  // namespace foldgrid
