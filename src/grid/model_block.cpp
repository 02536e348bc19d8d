#include "grid/model_block.hpp"

#include <format>
#include <set>

#include "core/suggest.hpp"
#include "core/text.hpp"

namespace foldgrid {
namespace {

std::set<const Learner*> read_block_learners(const GridEntry& block) {
  std::vector<std::string> names;
  for (const Learner& learner : get_learners()) names.emplace_back(learner.name);
  const GridEntry* entry = block.find("learner");
  if (entry == nullptr || entry->get_items().empty()) {
    block.fail(std::format("the model has no learner; add learner = \"...\" ({})",
                           suggest_name("", names)));
  }
  std::set<const Learner*> learners;
  for (const auto& item : entry->get_items()) learners.insert(find_learner(item.get_choice(names)));
  return learners;
}

void check_model_keys(const GridEntry& block, const std::set<const Learner*>& block_learners) {
  std::set<std::string> keys{"learner"};
  std::vector<std::string_view> names;
  for (const Learner* learner : block_learners) {
    names.push_back(learner->name);
    if (learner->needs_evidence) keys.insert("ablation");
    for (const ParameterSpec& spec : learner->parameters) keys.insert(spec.name);
  }
  block.check_keys(std::vector(keys.begin(), keys.end()),
                   std::format("a [[model]] of {}", join_strings(names, " and ")));
}

double count_suffix_settings(const LearnerAxes& axes, std::size_t index, Parameters parameters) {
  if (index == axes.axes.size()) return 1;
  const ParameterSpec& spec = axes.learner->parameters[index];
  const std::optional<ParameterAxis>& axis = axes.axes[index];
  if (!spec.is_applicable(parameters))
    return count_suffix_settings(axes, index + 1, std::move(parameters));
  const auto count_value_settings = [&](const ParameterValue& value) {
    parameters[spec.name] = value;
    return count_suffix_settings(axes, index + 1, parameters);
  };
  if (!axis) return count_value_settings(spec.default_value);
  // Only choices and flags affect which later parameters are applicable.
  if (spec.kind != ParameterKind::kChoice && spec.kind != ParameterKind::kFlag) {
    return axis->size() * count_value_settings(spec.default_value);
  }
  double count = 0;
  const std::set distinct_values(std::from_range, axis->get_explicit_values());
  for (const ParameterValue& value : distinct_values) count += count_value_settings(value);
  return count;
}

}  // namespace

ModelBlock read_model_block(const GridEntry& block, const Ablation& default_ablation,
                            std::span<const std::string> type_names) {
  const std::set<const Learner*> block_learners = read_block_learners(block);
  check_model_keys(block, block_learners);
  ModelBlock model{.locations = block.get_locations(), .ablation = default_ablation};
  if (const auto* entry = block.find("ablation"))
    model.ablation = read_ablation(*entry, type_names);
  for (const Learner* learner : block_learners) {
    LearnerAxes& axes = model.learners.emplace_back(LearnerAxes{.learner = learner});
    for (const ParameterSpec& spec : learner->parameters) {
      std::optional<ParameterAxis>& axis = axes.axes.emplace_back();
      if (const GridEntry* entry = block.find(spec.name)) axis.emplace(spec, *entry, type_names);
    }
  }
  return model;
}

double count_settings(const LearnerAxes& axes) { return count_suffix_settings(axes, 0, {}); }

}  // namespace foldgrid
