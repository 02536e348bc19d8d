#include "task/folds.hpp"

#include <algorithm>
#include <cmath>

#include "core/random.hpp"

namespace foldgrid {

bool has_many_small_folds(const Folds& folds) {
  constexpr std::uint32_t kMinFoldCount = 21;
  constexpr std::uint32_t kLargeFoldSize = 10;
  if (folds.count < kMinFoldCount) return false;
  std::vector<std::uint32_t> fold_sizes(folds.count);
  for (const FoldId fold : folds.assignments.front()) {
    if (fold != kNeverTested) ++fold_sizes[to_index(fold)];
  }
  return std::ranges::max(fold_sizes) < kLargeFoldSize;
}

std::vector<std::uint32_t> get_test_indices(const Folds& folds, Split split) {
  const std::vector<FoldId>& fold_ids = folds.assignments[split.repeat];
  std::vector<std::uint32_t> indices;
  for (std::uint32_t i = 0; i < fold_ids.size(); ++i) {
    if (fold_ids[i] == split.fold) indices.push_back(i);
  }
  return indices;
}

std::vector<std::uint32_t> get_training_indices(const Folds& folds, Split split, double train_share,
                                                std::span<const std::uint32_t> dropped_indices) {
  const std::vector<FoldId>& fold_ids = folds.assignments[split.repeat];
  std::vector<std::uint32_t> indices;
  indices.reserve(fold_ids.size());
  for (std::uint32_t i = 0; i < fold_ids.size(); ++i) {
    if (!dropped_indices.empty() && dropped_indices.front() == i) {
      dropped_indices = dropped_indices.subspan(1);
    } else if (fold_ids[i] != split.fold) {
      indices.push_back(i);
    }
  }
  if (train_share >= 1 || indices.empty()) return indices;

  // A key per instance, not a shuffle: the sample then does not depend on the size of the test set.
  constexpr std::uint64_t kSampleStream = 0x73616d706c65;
  std::vector<std::uint64_t> keys(fold_ids.size());
  Random random{folds.seed, split.repeat, kSampleStream};
  for (std::uint64_t& key : keys) key = random.draw_bits();

  const auto sample_size =
      std::max(1L, std::lround(train_share * static_cast<double>(indices.size())));
  std::ranges::nth_element(indices, indices.begin() + sample_size - 1, {},
                           [&](std::uint32_t i) { return keys[i]; });
  indices.resize(sample_size);
  std::ranges::sort(indices);
  return indices;
}

}  // namespace foldgrid
