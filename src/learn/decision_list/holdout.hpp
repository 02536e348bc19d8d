#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "learn/model.hpp"

/// Label counts: computed once per task, and for a fold by subtraction.
namespace foldgrid::lists {

/// A label within one part, as an index into `TaskLabels::by_part.items`.
using Decision = std::uint32_t;

/// An ordering's input for one rule: it predicts `decision`, correctly in `hit_count` of the
/// `total_count` training instances where it holds. A `total_count` of 0 means no rule.
struct RuleCounts {
  Decision decision = 0;
  std::uint32_t hit_count = 0;
  std::uint32_t total_count = 0;
};

/// The label counts of a complete task, shared by its folds.
struct TaskLabels {
  explicit TaskLabels(const Dataset& data);

  const Dataset* dataset;
  /// Over all instances, the most frequent first.
  RaggedArray<LabelCount> by_part;
  std::vector<PartId> decision_parts;
  std::vector<Decision> instance_decisions;
  /// [repeat][fold]: its instances, ascending.
  std::vector<RaggedArray<std::uint32_t>> test_indices;
};

/// A task without the instances that one fold excludes from training. `select` takes time
/// proportional to those instances, not to the task.
class Holdout {
 public:
  explicit Holdout(const TaskLabels& task);

  void select(Split split, double train_share);

  [[nodiscard]] const Dataset& get_dataset() const { return *task_->dataset; }
  [[nodiscard]] const TaskLabels& get_task_labels() const { return *task_; }
  /// The test instances, then those that rebalancing and `train_share` drop.
  [[nodiscard]] std::span<const std::uint32_t> get_excluded_indices() const {
    return excluded_indices_;
  }
  [[nodiscard]] std::span<const std::uint32_t> get_test_indices() const {
    return get_excluded_indices().first(test_count_);
  }

  /// The training and test instances if `train_share` is below 1; otherwise empty.
  [[nodiscard]] std::span<const std::uint32_t> get_sample() const { return sample_; }

  /// The instances to subtract from the counts over the sample, or without one over all instances.
  /// The test instances come first.
  [[nodiscard]] std::span<const std::uint32_t> get_subtracted_instances() const {
    return sample_.empty() ? get_excluded_indices() : get_test_indices();
  }

  [[nodiscard]] LabelId get_label(Decision decision) const {
    return task_->by_part.items[decision].label;
  }
  /// The number of training instances with `decision`.
  [[nodiscard]] std::uint32_t get_count(Decision decision) const { return counts_[decision]; }
  /// Compares by label rank.
  [[nodiscard]] bool is_ranked_higher(Decision a, Decision b) const {
    return counts_[a] != counts_[b] ? counts_[a] > counts_[b] : get_label(a) < get_label(b);
  }

  /// Its `total_count` is 0 for a part without training instances.
  [[nodiscard]] RuleCounts get_default_rule(PartId part) const;
  /// The prediction for `instance` when no other rule holds.
  [[nodiscard]] LabelId predict_default(std::size_t instance) const;
  /// A list that has only the default rules. Their scores are NaN.
  [[nodiscard]] ListModel make_default_list() const;

 private:
  [[nodiscard]] LabelId get_task_majority() const;

  const TaskLabels* task_;
  std::vector<std::uint32_t> excluded_indices_;
  std::size_t test_count_ = 0;
  std::vector<std::uint32_t> sample_;
  std::vector<std::uint32_t> counts_;
  std::vector<std::uint32_t> part_sizes_;
  std::vector<std::uint32_t> label_totals_;
  // Computed lazily, once per fold.
  mutable std::vector<Decision> majorities_;
  mutable std::vector<PartId> cached_parts_;
  mutable LabelId task_majority_ = kNoLabel;
};

}  // namespace foldgrid::lists
