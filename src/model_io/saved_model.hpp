#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "grid/prepare.hpp"
#include "learn/model.hpp"

namespace foldgrid {

/// The EvidenceNames of one type, by the model's EvidenceId.
struct SavedEvidence {
  /// The distinct templates, indexed by `source_indices`.
  std::vector<std::string> sources;
  std::vector<std::uint32_t> source_indices;
  std::vector<PartId> parts;
  RaggedArray<char> values;
};

/// A self-contained model: it can label new data without the grid or the training data.
struct SavedModel {
  std::string config;
  /// How to read instances. The paths in it are not saved.
  TaskSpec task;
  /// Whether the task had `parses`, in which case new data needs them too.
  bool needs_parses = false;
  std::vector<TypeSpec> types;
  Scales scales;
  std::vector<std::string> label_names;
  /// In byte order; empty without `split_by`.
  std::vector<std::string> part_names;
  /// Indexed like `types`.
  std::vector<SavedEvidence> evidence;
  Model model;
};

/// `task` has one config, and `model` is that config fitted on `prepared_task`. Evidence without a
/// rule or a nonzero weight is dropped.
SavedModel detach_model(Model model, const GridTask& task, const PreparedTask& prepared_task);

/// Extracts the model's features from new data, and maps their evidence and parts to the model's
/// ids. Unknown evidence and parts get the first unused id.
Dataset translate_to_model(const SavedModel& saved_model, const Task& data, Notices& notices);

}  // namespace foldgrid
