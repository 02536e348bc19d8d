#pragma once

#include "store/import/predictions_table.hpp"
#include "task/folds.hpp"
#include "task/instances.hpp"

namespace foldgrid {

struct NewTask {
  Instances instances;
  Folds folds;
};

/// Builds a task from the first row of each id and repeat. Without a `fold` column the task has one
/// fold. SystemReader checks that the other rows are consistent with it.
NewTask build_task_from_predictions(const PredictionsTable& table, TableRows rows);

}  // namespace foldgrid
