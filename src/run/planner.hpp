#pragma once

#include <span>
#include <vector>

#include "run/workload.hpp"

namespace foldgrid {

/// The maximum input of one `Learner::plan_batches` call, and so the maximum batch size. It bounds
/// the memory of planning, and is large enough that cells lose almost no shared work.
struct TileSize {
  std::size_t config_count = 1024;
  std::size_t cell_count = 10'240;
};

/// Groups the missing cells of each learner into batches. `datasets` is indexed like `grid.tasks`.
Workload plan_workload(Grid grid, std::vector<Dataset> datasets, const RunPlan& run_plan,
                       Capacity capacity, TileSize tile = {});

/// The estimated run times of a task's cells, on one thread.
struct WorkEstimate {
  double total_seconds = 0;
  /// The longest unit of work that no number of ranks would divide.
  double max_shard_seconds = 0;
};

/// Covers all cells of a task, whether or not they are stored.
WorkEstimate estimate_work(Dataset dataset, ConfigList configs);

/// The number of threads, over all ranks, that the tasks can keep busy.
std::size_t count_usable_threads(std::span<const WorkEstimate> estimates);

}  // namespace foldgrid
