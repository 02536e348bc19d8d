#include <algorithm>
#include <map>

#include "grid/model_block.hpp"

namespace foldgrid {
namespace {

/// A block for the first registered learner, the majority baseline, with default parameters.
ModelBlock make_baseline_block() {
  const Learner& learner = get_learners().front();
  ModelBlock block{.learners = {{.learner = &learner}}};
  block.learners.front().axes.resize(learner.parameters.size());
  return block;
}

SettingList restrict_to_task_types(SettingList settings, const GridTask& task) {
  for (ParameterValue& symbol : settings.symbols) {
    auto* table = std::get_if<TypeTable>(&symbol);
    if (table == nullptr) continue;
    std::erase_if(table->by_type, [&](const auto& entry) {
      return !std::ranges::binary_search(task.types, entry.first, {}, &TypeSpec::name);
    });
  }
  return settings;
}

/// The last of `blocks` is the baseline's.
void add_task_configs(std::span<const ModelBlock> blocks, const ExpandedSettings& expanded_settings,
                      FeatureSets features, GridTask& task) {
  ConfigList& configs = task.configs;
  configs.settings = restrict_to_task_types(expanded_settings.list, task);
  configs.feature_sets = std::move(features.sets);
  const auto empty_set_index = narrow<std::uint32_t>(configs.feature_sets.size());
  configs.feature_sets.emplace_back();
  const auto get_line = [&](std::uint32_t block) {
    return narrow<std::uint32_t>(blocks[block].locations.table.line);
  };

  for (std::uint32_t setting = 0; setting < expanded_settings.blocks.size(); ++setting) {
    const std::span<const std::uint32_t> block_indices = expanded_settings.blocks[setting];
    if (!expanded_settings.list.get_learner(setting).needs_evidence) {
      const bool is_default_baseline = block_indices.back() + 1 == blocks.size();
      configs.rows.insert(is_default_baseline ? configs.rows.begin() : configs.rows.end(),
                          {setting, empty_set_index, get_line(block_indices.front())});
      continue;
    }
    std::map<std::size_t, std::uint32_t> set_blocks;
    for (const std::uint32_t block : block_indices) {
      for (const std::size_t set : features.ablation_sets[block]) set_blocks.emplace(set, block);
    }
    for (const auto& [set, block] : set_blocks) {
      configs.rows.push_back({setting, narrow<std::uint32_t>(set), get_line(block)});
    }
  }
}

}  // namespace

double estimate_config_count(std::span<const ModelBlock> blocks, const GridTask& task) {
  double count = 1;
  for (const ModelBlock& block : blocks) {
    const double set_count = count_feature_sets(block.ablation, task.types.size());
    for (const LearnerAxes& axes : block.learners) {
      count += count_settings(axes) * (axes.learner->needs_evidence ? set_count : 1);
    }
  }
  return count;
}

void add_configs(std::vector<ModelBlock> blocks, std::span<GridTask> tasks) {
  blocks.push_back(make_baseline_block());
  const ExpandedSettings settings = expand_settings(blocks);
  std::vector<Ablation> ablations;
  for (const ModelBlock& block : blocks) {
    const bool is_ablated = std::ranges::any_of(
        block.learners, [](const LearnerAxes& axes) { return axes.learner->needs_evidence; });
    ablations.push_back(is_ablated ? block.ablation : Ablation());
  }
  for (GridTask& task : tasks) {
    task.configs.rows.reserve(static_cast<std::size_t>(estimate_config_count(blocks, task)));
    add_task_configs(blocks, settings, list_feature_sets(ablations, task.types), task);
  }
}

}  // namespace foldgrid
