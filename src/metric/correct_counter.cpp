#include "metric/correct_counter.hpp"

#include <algorithm>
#include <format>
#include <stdexcept>

namespace foldgrid {

CorrectCounter::CorrectCounter(const RaggedArray<LabelId>& gold_labels, const Folds& folds) {
  for (const std::vector<FoldId>& fold_ids : folds.assignments) {
    auto& repeat_gold = gold_by_fold_.emplace_back(folds.count);
    for (std::size_t instance = 0; instance < fold_ids.size(); ++instance) {
      if (fold_ids[instance] == kNeverTested) continue;
      FoldGold& fold_gold = repeat_gold[to_index(fold_ids[instance])];
      const auto gold = gold_labels[instance];
      for (auto label = gold.begin() + 1; label < gold.end(); ++label) {
        if (std::find(gold.begin(), label, *label) != label) continue;
        fold_gold.alternatives.push_back(
            {narrow<std::uint32_t>(fold_gold.first_labels.size()), *label});
      }
      fold_gold.first_labels.push_back(gold.front());
    }
  }
}

std::uint32_t CorrectCounter::count_correct(Split split, std::span<const LabelId> predicted) const {
  const FoldGold& fold_gold = gold_by_fold_[split.repeat][to_index(split.fold)];
  const std::size_t instance_count = fold_gold.first_labels.size();
  if (predicted.size() != instance_count) {
    throw std::logic_error(std::format("fold {}: expected {} predictions, got {}",
                                       to_index(split.fold), instance_count, predicted.size()));
  }
  const LabelId* gold = fold_gold.first_labels.data();
  const LabelId* predicted_labels = predicted.data();
  std::uint32_t correct_count = 0;
#pragma omp simd reduction(+ : correct_count)
  for (std::size_t index = 0; index < instance_count; ++index)
    correct_count += gold[index] == predicted_labels[index] ? 1 : 0;
  for (const auto& [index, label] : fold_gold.alternatives)
    correct_count += predicted_labels[index] == label ? 1 : 0;
  return correct_count;
}

}  // namespace foldgrid
