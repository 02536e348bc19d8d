#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/notices.hpp"
#include "task/fields.hpp"
#include "task/folds.hpp"
#include "task/instances.hpp"
#include "task/source.hpp"
#include "task/spec.hpp"

namespace foldgrid {

struct Task {
  Instances instances;
  Folds folds;
  Fields fields;
  /// The instances before this index come from the `train` files.
  std::size_t train_count = 0;
  /// The field that holds the labels.
  std::string label_field;
  std::vector<InputFile> inputs;
  /// The values of a table's files, before any row was dropped. Only `load_training_data` sets it.
  DistinctValues training_values;
};

/// Reads a task's files and assigns its folds.
Task load_task(const TaskSpec& spec, const FoldSpec& folds, Notices& notices);

/// Reads only `train` and `extra_train`, as one fold without test instances.
Task load_training_data(const TaskSpec& spec, std::uint64_t seed, Notices& notices);

/// Reads the files matching `patterns` with the settings of `spec`, as one fold that tests every
/// instance. Labels, groups and folds are optional, and nothing is deduplicated.
Task load_new_data(const TaskSpec& spec, std::span<const std::string> patterns, Notices& notices);

}  // namespace foldgrid
