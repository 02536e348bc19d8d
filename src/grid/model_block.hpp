#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "grid/axis.hpp"
#include "grid/grid.hpp"

/// The steps from the `[[model]]` blocks to the configs of each task.
namespace foldgrid {

/// One learner of a `[[model]]`, with an axis for each parameter that the block gives it.
struct LearnerAxes {
  const Learner* learner = nullptr;
  /// Indexed like `learner->parameters`.
  std::vector<std::optional<ParameterAxis>> axes;
};

struct ModelBlock {
  KeyLocations locations;
  std::vector<LearnerAxes> learners;
  /// The block's `ablation` if it has one, else the grid's.
  Ablation ablation;
};

/// `type_names` are the sorted names of the feature types of all tasks.
ModelBlock read_model_block(const GridEntry& block, const Ablation& default_ablation,
                            std::span<const std::string> type_names);

/// The size of the Cartesian product of the applicable axes, computed without enumerating it.
double count_settings(const LearnerAxes& axes);

struct ExpandedSettings {
  /// Distinct, sorted by learner index and then by each parameter in the learner's order.
  SettingList list;
  /// Per setting, the ascending indices of the blocks that generate it.
  RaggedArray<std::uint32_t> blocks;
};

/// Expands the Cartesian product of the axes. Throws if a key of a block applies to none of its
/// settings, if a required key is missing, or if two type tables have the same name.
ExpandedSettings expand_settings(std::span<const ModelBlock> blocks);

/// An upper bound on the number of configs that `add_configs` adds to `task`, without expansion.
double estimate_config_count(std::span<const ModelBlock> blocks, const GridTask& task);

/// Adds the majority baseline and the configs of all `blocks` to each of `tasks`.
void add_configs(std::vector<ModelBlock> blocks, std::span<GridTask> tasks);

}  // namespace foldgrid
