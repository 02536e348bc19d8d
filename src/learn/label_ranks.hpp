#pragma once

#include <cstdint>
#include <span>

#include "feature/dataset.hpp"

namespace foldgrid {

struct LabelCount {
  LabelId label{};
  std::uint32_t count = 0;
};

/// The tie-breaking order of labels: by descending training count, then by byte order.
struct LabelRanks {
  /// Each part's training labels in rank order; empty for a part without training instances.
  RaggedArray<LabelCount> by_part;
  /// The most frequent label over all parts, which is predicted for such a part.
  LabelId task_majority{};

  [[nodiscard]] LabelId get_majority(PartId part) const {
    const auto ranked_labels = by_part[to_index(part)];
    return ranked_labels.empty() ? task_majority : ranked_labels.front().label;
  }
};

LabelRanks rank_labels(const Dataset& dataset, std::span<const std::uint32_t> training_indices);

}  // namespace foldgrid
