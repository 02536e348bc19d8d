#include "task/random_folds.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace foldgrid {
namespace {

std::vector<std::size_t> count_each_label(std::span<const LabelId> labels) {
  std::vector<std::size_t> counts(to_index(std::ranges::max(labels)) + 1);
  for (const LabelId label : labels) ++counts[to_index(label)];
  return counts;
}

/// Greedily minimizes the sum, over labels l and folds f, of n(l, f)^2 / n(l), plus the same term
/// for all instances as one label. Up to a constant, that is the chi-square distance from balanced
/// folds. Only an empty fold has cost 0, so empty folds are filled first.
class FoldBalancer {
 public:
  FoldBalancer(const RaggedArray<LabelId>& groups, std::uint32_t k)
      : label_totals_(count_each_label(groups.items)), costs_(k) {
    const std::size_t total_index = label_totals_.size();
    label_totals_.push_back(groups.items.size());
    fold_counts_.resize(label_totals_.size());

    std::vector<std::size_t> counts(total_index);
    for (std::size_t group = 0; group < groups.size(); ++group) {
      for (const LabelId label : groups[group]) ++counts[to_index(label)];
      for (const LabelId label : groups[group]) {
        const std::size_t count = std::exchange(counts[to_index(label)], 0);
        if (count > 0) label_counts_.items.push_back({to_index(label), static_cast<double>(count)});
      }
      label_counts_.items.push_back({total_index, static_cast<double>(groups[group].size())});
      label_counts_.end_row();
    }
  }

  FoldId assign_group(std::size_t group) {
    std::ranges::fill(costs_, 0);
    for (const auto [label, count] : label_counts_[group]) {
      const double weight = count / static_cast<double>(label_totals_[label]);
      for (const auto [fold, fold_count] : fold_counts_[label]) costs_[fold] += weight * fold_count;
    }
    const auto best_fold = narrow<FoldId>(std::ranges::min_element(costs_) - costs_.begin());
    update_counts(group, best_fold, 1);
    return best_fold;
  }

  void unassign_group(std::size_t group, FoldId fold) { update_counts(group, fold, -1); }

 private:
  struct IndexedCount {
    std::size_t index = 0;
    double count = 0;
  };

  void update_counts(std::size_t group, FoldId fold, double sign) {
    for (const auto [label, count] : label_counts_[group]) {
      std::vector<IndexedCount>& entries = fold_counts_[label];
      auto entry = std::ranges::find(entries, to_index(fold), &IndexedCount::index);
      if (entry == entries.end()) entry = entries.insert(entry, {to_index(fold)});
      entry->count += sign * count;
    }
  }

  std::vector<std::size_t> label_totals_;
  /// Per group, its count of each label.
  RaggedArray<IndexedCount> label_counts_;
  /// Per label, its count in each fold that it was ever assigned to.
  std::vector<std::vector<IndexedCount>> fold_counts_;
  std::vector<double> costs_;
};

}  // namespace

std::vector<FoldId> assign_instance_folds(std::span<const LabelId> labels, std::uint32_t k,
                                          Random& random) {
  // Each label continues the cycle of folds where the previous label ended.
  std::vector<std::size_t> positions = count_each_label(labels);
  std::exclusive_scan(positions.begin(), positions.end(), positions.begin(), std::size_t{0});
  std::vector<FoldId> folds(labels.size());
  for (const std::uint32_t instance : random.draw_permutation(labels.size())) {
    folds[instance] = narrow<FoldId>(positions[to_index(labels[instance])]++ % k);
  }
  return folds;
}

std::vector<FoldId> assign_group_folds(const RaggedArray<LabelId>& groups, std::uint32_t k,
                                       Random& random) {
  std::vector<std::uint32_t> order = random.draw_permutation(groups.size());
  std::vector<FoldId> folds(groups.size());
  if (groups.size() == k) {
    for (std::uint32_t fold = 0; fold < k; ++fold) folds[order[fold]] = FoldId{fold};
    return folds;
  }

  // Large groups are assigned first, so that small ones can correct the imbalance. Without the
  // random factor, every seed and repeat would have the same folds.
  std::vector<double> priorities(groups.size());
  for (std::size_t group = 0; group < groups.size(); ++group) {
    priorities[group] = static_cast<double>(groups[group].size()) * (0.25 + random.draw_uniform());
  }
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::uint32_t group_index) { return priorities[group_index]; });

  FoldBalancer balancer(groups, k);
  for (const std::uint32_t group : order) folds[group] = balancer.assign_group(group);
  for (const std::uint32_t group : order) {
    balancer.unassign_group(group, folds[group]);
    folds[group] = balancer.assign_group(group);
  }
  return folds;
}

}  // namespace foldgrid
