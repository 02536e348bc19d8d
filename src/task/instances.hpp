#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "core/ids.hpp"
#include "core/ragged.hpp"

namespace foldgrid {

/// The partial credit for predicting `predicted` when the gold label is `gold`.
struct Credit {
  LabelId gold{};
  LabelId predicted{};
  double value = 0;
};

/// A partial-credit score, such as "mixed". A gold label scores 1; any other prediction scores the
/// sum of its credits over the instance's gold labels, capped at 1.
struct Scoring {
  std::string name;
  /// Sorted by gold, then predicted.
  std::vector<Credit> credits;
};

/// A task's instances without their fields: all that is needed to score and compare predictions.
/// Those of `train` come first, then `extra_train`, then `test`.
struct Instances {
  /// Unique.
  std::vector<std::string> ids;

  std::vector<std::string> label_names;
  /// Training uses the first label of each row. Only new data can have empty rows.
  RaggedArray<LabelId> gold;

  /// Both empty without groups.
  std::vector<std::string> group_names;
  std::vector<GroupId> groups;

  /// Both empty without `split_by`. The names are in byte order.
  std::vector<std::string> part_names;
  std::vector<PartId> parts;

  std::vector<Scoring> scorings;
  /// One sorted row per set of two or more instances that are copies of each other.
  RaggedArray<std::uint32_t> copy_sets;

  [[nodiscard]] std::size_t size() const { return gold.size(); }
};

inline bool is_correct(std::span<const LabelId> gold, LabelId predicted) {
  return std::ranges::contains(gold, predicted);
}

}  // namespace foldgrid
