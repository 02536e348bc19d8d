#include "learn/decision_list/holdout.hpp"

#include <algorithm>
#include <iterator>
#include <limits>

#include "core/group_by.hpp"

namespace foldgrid::lists {
constexpr Decision kNotCached = std::numeric_limits<Decision>::max();

TaskLabels::TaskLabels(const Dataset& data) : dataset(&data), instance_decisions(data.size()) {
  const auto part_instances = group_by<std::uint32_t>(data.part_count, [&](const auto& emit) {
    for (std::uint32_t i = 0; i < data.size(); ++i) emit(to_index(data.parts[i]), i);
  });
  by_part = rank_labels(data, part_instances.items).by_part;

  std::vector<Decision> label_decisions(data.label_names.size());
  for (std::uint32_t part = 0; part < data.part_count; ++part) {
    for (const LabelCount& label_count : by_part[part]) {
      label_decisions[to_index(label_count.label)] = narrow<Decision>(decision_parts.size());
      decision_parts.push_back(PartId{part});
    }
    for (const std::uint32_t i : part_instances[part]) {
      instance_decisions[i] = label_decisions[to_index(data.get_label(i))];
    }
  }
  for (const std::vector<FoldId>& folds : data.folds.assignments) {
    test_indices.push_back(group_by<std::uint32_t>(data.folds.count, [&](const auto& emit) {
      for (std::uint32_t i = 0; i < folds.size(); ++i) {
        if (folds[i] != kNeverTested) emit(to_index(folds[i]), i);
      }
    }));
  }
}

Holdout::Holdout(const TaskLabels& task)
    : task_(&task),
      part_sizes_(task.by_part.size()),
      label_totals_(task.dataset->label_names.size()),
      majorities_(task.by_part.size(), kNotCached) {
  for (const LabelCount& label_count : task.by_part.items) {
    part_sizes_[to_index(task.decision_parts[counts_.size()])] += label_count.count;
    label_totals_[to_index(label_count.label)] += label_count.count;
    counts_.push_back(label_count.count);
  }
}

void Holdout::select(Split split, double train_share) {
  const auto add_excluded_counts = [&](int sign) {
    for (const std::uint32_t i : excluded_indices_) {
      const Decision decision = task_->instance_decisions[i];
      counts_[decision] += sign;
      part_sizes_[to_index(task_->decision_parts[decision])] += sign;
      label_totals_[to_index(get_label(decision))] += sign;
    }
  };
  add_excluded_counts(+1);

  const auto test_indices = task_->test_indices[split.repeat][to_index(split.fold)];
  excluded_indices_.assign_range(test_indices);
  test_count_ = test_indices.size();
  sample_.clear();
  const Dataset& dataset = *task_->dataset;
  const Folds& folds = dataset.folds;
  if (train_share >= 1) {
    excluded_indices_.append_range(
        draw_dropped_instances(dataset.rebalancing, folds, split, test_indices));
  } else {
    sample_ = get_training_instances(dataset, split, train_share);
    std::ranges::set_difference(get_training_indices(folds, split), sample_,
                                std::back_inserter(excluded_indices_));
    sample_.append_range(test_indices);
  }
  add_excluded_counts(-1);

  for (const PartId part : cached_parts_) majorities_[to_index(part)] = kNotCached;
  cached_parts_.clear();
  task_majority_ = kNoLabel;
}

RuleCounts Holdout::get_default_rule(PartId part) const {
  const std::size_t index = to_index(part);
  if (part_sizes_[index] == 0) return {};
  Decision& majority = majorities_[index];
  if (majority == kNotCached) {
    cached_parts_.push_back(part);
    const auto& [offsets, items] = task_->by_part;
    majority = offsets[index];
    for (Decision decision = majority + 1; decision < offsets[index + 1]; ++decision) {
      if (items[decision].count < counts_[majority]) break;
      if (is_ranked_higher(decision, majority)) majority = decision;
    }
  }
  return {.decision = majority, .hit_count = counts_[majority], .total_count = part_sizes_[index]};
}

LabelId Holdout::predict_default(std::size_t instance) const {
  const RuleCounts rule = get_default_rule(get_dataset().parts[instance]);
  return rule.total_count == 0 ? get_task_majority() : get_label(rule.decision);
}

ListModel Holdout::make_default_list() const {
  ListModel model{.fallback = get_task_majority()};
  for (std::uint32_t part = 0; part < part_sizes_.size(); ++part) {
    const RuleCounts rule = get_default_rule(PartId{part});
    model.defaults.push_back(
        {.label = rule.total_count == 0 ? model.fallback : get_label(rule.decision),
         .hit_count = rule.hit_count,
         .total_count = rule.total_count,
         .score = std::numeric_limits<double>::quiet_NaN()});
  }
  return model;
}

LabelId Holdout::get_task_majority() const {
  if (task_majority_ != kNoLabel) return task_majority_;
  const auto max_total = std::ranges::max_element(label_totals_);
  return task_majority_ = narrow<LabelId>(max_total - label_totals_.begin());
}

}  // namespace foldgrid::lists
