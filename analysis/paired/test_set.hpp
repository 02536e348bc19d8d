#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "analysis/stats/bootstrap.hpp"
#include "metric/metric.hpp"

namespace foldgrid::analysis {

/// With more units than this, the bootstrap resamples this many random blocks of them. Blocks of
/// independent units are independent, so it estimates the same variance at a bounded cost.
inline constexpr std::size_t kBootstrapBlockCount = 1000;

/// A partition of a task's tested instances.
struct Partition {
  /// The row of `members` that each tested instance is in.
  std::vector<std::uint32_t> row_indices;
  /// No row is empty.
  RaggedArray<std::uint32_t> members;

  [[nodiscard]] std::size_t size() const { return members.size(); }
};

/// A task's tested instances and their dependencies, which determine the valid test. It is
/// not modified after construction, and is thread-safe.
class TestSet {
 public:
  /// `task_instances` and `task_folds` must outlive it.
  TestSet(const Instances& task_instances, const Folds& task_folds, Metric task_metric);

  const Instances& instances;
  const Folds& folds;
  Metric metric;
  std::vector<std::uint32_t> test_indices;
  /// Per instance, its first gold label; kNoLabel if it is never tested.
  std::vector<LabelId> first_gold;
  /// The tested instances that have more than one gold label.
  std::vector<std::uint32_t> multi_gold_indices;
  /// The independent units: the groups if there are any, and otherwise the instances.
  Partition units;
  /// Whether at least 75% of the groups have 10 or more tested instances and several gold labels.
  /// Otherwise the groups' differences take only a few values, and are far from normal.
  bool has_large_mixed_groups = false;
  /// The parts of `split_by`; empty without it.
  Partition parts;
  /// Indexed by repeat.
  std::vector<Partition> fold_partitions;

  [[nodiscard]] std::size_t get_repeat_count() const { return folds.get_repeat_count(); }
  [[nodiscard]] std::size_t get_prediction_count() const {
    return test_indices.size() * get_repeat_count();
  }
  /// Whether some group has more than one tested instance.
  [[nodiscard]] bool is_grouped() const { return units.size() < test_indices.size(); }
  [[nodiscard]] const char* get_unit_name() const { return is_grouped() ? "group" : "instance"; }
  [[nodiscard]] bool is_repeated() const { return get_repeat_count() > 1 && folds.count > 1; }

  /// The same task with only its first repeat. Requires `is_repeated`.
  [[nodiscard]] const TestSet& get_single_run() const { return *single_run_; }

  /// The units that `get_bootstrap` resamples.
  [[nodiscard]] const Partition& get_blocks() const { return blocks_ ? *blocks_ : units; }
  [[nodiscard]] const Bootstrap& get_bootstrap() const;

 private:
  Folds single_run_folds_;
  std::unique_ptr<const TestSet> single_run_;
  std::optional<Partition> blocks_;
  mutable std::once_flag bootstrap_flag_;
  mutable std::optional<Bootstrap> bootstrap_;
};

}  // namespace foldgrid::analysis
