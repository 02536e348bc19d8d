#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "core/ids.hpp"

namespace foldgrid {

/// The fold of an instance that every fold trains on.
inline constexpr FoldId kNeverTested{std::numeric_limits<std::uint32_t>::max()};

/// One fold of one repeat. Both count from 0.
struct Split {
  std::uint32_t repeat = 0;
  FoldId fold{};

  auto operator<=>(const Split&) const = default;
};

/// A fold tests its own instances and trains on all others. A fixed test set is a single fold.
struct Folds {
  std::uint32_t count = 0;
  /// [repeat][instance]. Whether an instance is kNeverTested is the same in every repeat.
  std::vector<std::vector<FoldId>> assignments;
  std::uint64_t seed = 1;
  /// Whether each label has the same count in every training part. Results files do not store it.
  bool is_rebalanced = false;

  [[nodiscard]] std::uint32_t get_repeat_count() const {
    return narrow<std::uint32_t>(assignments.size());
  }

  bool operator==(const Folds&) const = default;
};

/// Whether there are more than 20 folds, each testing fewer than 10 instances. Holding out such a
/// fold shifts the training label counts against its own labels enough to bias the scores.
bool has_many_small_folds(const Folds& folds);

/// In ascending order.
std::vector<std::uint32_t> get_test_indices(const Folds& folds, Split split);

/// The sorted indices of a sample (fraction `train_share`, at least one) of the instances that are
/// neither in the fold nor in the sorted `dropped_indices`. The samples are nested: each is a
/// prefix of one permutation, seeded by (seed, repeat).
std::vector<std::uint32_t> get_training_indices(
    const Folds& folds, Split split, double train_share = 1,
    std::span<const std::uint32_t> dropped_indices = {});

}  // namespace foldgrid
