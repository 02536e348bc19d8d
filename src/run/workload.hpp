#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/serialization.hpp"
#include "learn/learner.hpp"
#include "store/writer.hpp"

namespace foldgrid {

/// The index of a cell in its task, ordered by config, repeat and fold.
using CellIndex = std::uint32_t;

/// The subproblems from `first` to before `end`, of the `count` that each cell of a batch has.
struct SubproblemRange {
  std::uint32_t first = 0;
  std::uint32_t end = 0;
  std::uint32_t count = 0;

  [[nodiscard]] bool is_full() const { return end - first == count; }
};

struct TaskWork {
  /// Both are empty if no cell of the task is missing.
  Dataset dataset;
  ConfigList configs;
  std::map<CellIndex, StoredPartial> stored_partials;

  [[nodiscard]] std::size_t get_split_count() const {
    return std::size_t{dataset.folds.count} * dataset.folds.get_repeat_count();
  }
  [[nodiscard]] std::uint32_t get_config_index(CellIndex index) const {
    return static_cast<std::uint32_t>(index / get_split_count());
  }
  [[nodiscard]] Split get_split(CellIndex index) const {
    return {index / dataset.folds.count % dataset.folds.get_repeat_count(),
            FoldId{index % dataset.folds.count}};
  }
  /// The subproblems in `range` that are not stored for the cell.
  [[nodiscard]] SubproblemSet get_missing_subproblems(CellIndex index, SubproblemRange range) const;
};

/// Expands cell indices into the `Cell` values that a learner takes, and owns their configs. If
/// `range` is given, the cells are restricted to its missing subproblems.
class ExpandedCells {
 public:
  ExpandedCells(const TaskWork& task, std::span<const CellIndex> indices,
                SubproblemRange range = {});
  ExpandedCells(const ExpandedCells&) = delete;
  ExpandedCells& operator=(const ExpandedCells&) = delete;
  ~ExpandedCells() = default;

  [[nodiscard]] std::span<const Cell> get_cells() const { return cells_; }

 private:
  std::deque<Config> configs_;
  std::deque<SubproblemSet> subproblem_sets_;
  std::vector<Cell> cells_;
};

struct PlannedBatch {
  std::uint32_t task_index = 0;
  /// Never empty. All cells belong to one learner.
  std::vector<CellIndex> cell_indices;
  double cost_seconds = 0;
  /// Unless it is full, this is a shard, and other shards have the rest of its cells' subproblems.
  SubproblemRange subproblems;
};

/// The data that a rank needs to compute any batch of a run.
struct Workload {
  std::vector<TaskWork> tasks;
  /// In the order of `split_batches`.
  std::vector<PlannedBatch> batches;
  std::string log_descriptor;
  std::uint32_t rank_count = 1;
};

void members(Packer& packer, Workload& workload);
void members(Unpacker& unpacker, Workload& workload);

}  // namespace foldgrid
