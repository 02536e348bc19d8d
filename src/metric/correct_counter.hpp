#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/ragged.hpp"
#include "task/folds.hpp"

namespace foldgrid {

/// Counts correct predictions, using gold labels stored in the order of each fold's predictions.
class CorrectCounter {
 public:
  CorrectCounter(const RaggedArray<LabelId>& gold_labels, const Folds& folds);

  /// `predicted` is indexed like `get_test_indices(folds, split)`; throws if their sizes differ.
  [[nodiscard]] std::uint32_t count_correct(Split split, std::span<const LabelId> predicted) const;

 private:
  struct AlternativeGold {
    std::uint32_t index = 0;
    LabelId label{};
  };
  struct FoldGold {
    std::vector<LabelId> first_labels;
    std::vector<AlternativeGold> alternatives;
  };

  /// [repeat][fold]
  std::vector<std::vector<FoldGold>> gold_by_fold_;
};

}  // namespace foldgrid
