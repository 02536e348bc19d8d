#pragma once

#include <functional>
#include <memory>

#include "core/notices.hpp"
#include "feature/features.hpp"
#include "grid/grid.hpp"
#include "task/task.hpp"

namespace foldgrid {

struct PreparedTask {
  /// On the heap because `features.names` points into it.
  std::unique_ptr<Task> task;
  Features features;
  /// The lines of `Notices` about this task, without its name. Only the overload with a `Grid` sets
  /// them; for a grid of one task they include what its `notices` already held.
  std::vector<std::string> warnings;
};

/// Reads a task, extracts its features, and checks its configs against the data: labels that
/// parameters name, real values given to a learner that takes none. In a grid of several tasks,
/// each notice names its task.
PreparedTask prepare_task(const Grid& grid, const GridTask& task, Notices& notices);

/// Calls `prepare_task` on the grid's tasks in parallel, and passes each result to `consume` with
/// its index, on any thread. The notices and the error do not depend on the thread count.
void prepare_tasks(const Grid& grid, Notices& notices,
                   const std::function<void(std::size_t, PreparedTask)>& consume);

/// `prepare_task` for data that is already loaded.
PreparedTask prepare_task(const GridTask& task, Task loaded_task, Notices& notices);

/// Refits the features of `prepared_task`, with their names and scales, on the training instances
/// of `split`. For commands that print or save the features of a single cell.
void refit_task_features(const GridTask& task, Split split, double train_share,
                         PreparedTask& prepared_task);

}  // namespace foldgrid
