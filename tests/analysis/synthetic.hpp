#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "analysis/paired/paired_tests.hpp"
#include "core/random.hpp"

namespace foldgrid::test {

/// A task without fields, whose instances are randomly assigned to the folds.
struct SyntheticTask {
  Instances instances;
  Folds folds;

  /// With a `group_size` of 0 there are no groups.
  SyntheticTask(const std::vector<LabelId>& gold, std::size_t label_count,
                std::size_t group_size = 0, std::uint32_t fold_count = 1,
                std::uint32_t repeat_count = 1, std::uint64_t seed = 1)
      : folds{fold_count, {}, seed} {
    instances.label_names.resize(label_count);
    for (std::size_t i = 0; i < gold.size(); ++i) {
      instances.gold.add_row({&gold[i], 1});
      if (group_size > 0) instances.groups.push_back(narrow<GroupId>(i / group_size));
    }
    if (group_size > 0) instances.group_names.resize(to_index(instances.groups.back()) + 1);
    for (std::uint32_t repeat = 0; repeat < repeat_count; ++repeat) {
      std::vector<FoldId>& fold_ids = folds.assignments.emplace_back();
      for (const std::uint32_t index : Random{seed, repeat}.draw_permutation(gold.size())) {
        fold_ids.push_back(FoldId{index % fold_count});
      }
    }
  }

  [[nodiscard]] analysis::TestSet make_test_set(const std::string& metric = "accuracy") const {
    return {instances, folds, find_metric(instances, metric, "synthetic")};
  }
};

inline std::vector<LabelId> draw_labels(Random& random, std::size_t count,
                                        std::size_t label_count) {
  std::vector<LabelId> labels(count);
  for (LabelId& label : labels) label = narrow<LabelId>(random.draw_index(label_count));
  return labels;
}

/// `gold` with probability `accuracy`, and otherwise one of the other labels.
inline LabelId draw_prediction(Random& random, LabelId gold, std::size_t label_count,
                               double accuracy) {
  if (random.draw_uniform() < accuracy) return gold;
  return narrow<LabelId>((to_index(gold) + 1 + random.draw_index(label_count - 1)) % label_count);
}

inline std::vector<LabelId> draw_predictions(Random& random, std::vector<LabelId> gold,
                                             std::size_t label_count, double accuracy) {
  for (LabelId& label : gold) label = draw_prediction(random, label, label_count, accuracy);
  return gold;
}

}  // namespace foldgrid::test
