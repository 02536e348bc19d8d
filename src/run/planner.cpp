#include "run/planner.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <memory>
#include <ranges>
#include <tuple>

#include "core/parallel.hpp"
#include "run/sharding.hpp"

namespace foldgrid {
namespace {

/// Splits [0, `count`) evenly into the minimum number of chunks of at most `max_size`, and calls
/// `visit(first, end)` for each.
template <class Visitor>
void for_each_chunk(std::size_t count, std::size_t max_size, const Visitor& visit) {
  const std::size_t chunk_count = (count + max_size - 1) / max_size;
  for (std::size_t i = 0; i < chunk_count; ++i) {
    visit(count * i / chunk_count, count * (i + 1) / chunk_count);
  }
}

/// Plans one learner's missing cells of one task, a tile of configs by splits at a time.
class LearnerPlanner {
 public:
  LearnerPlanner(const TaskWork& work, const std::vector<bool>& is_missing,
                 std::uint32_t task_index, const Learner& learner)
      : task_index_(task_index), work_(work), is_missing_(is_missing), learner_(learner) {}

  std::vector<UnsplitBatch> plan_batches(Capacity capacity, TileSize tile) && {
    const std::vector<std::uint32_t> configs = sort_configs_by_group();
    if (!configs.empty() && learner_.estimate_subproblem_costs != nullptr) {
      cost_fractions_ = std::make_shared<const std::vector<double>>(
          learner_.estimate_subproblem_costs(work_.dataset));
    }
    for_each_chunk(configs.size(), tile.config_count, [&](std::size_t first, std::size_t end) {
      const auto tile_configs = std::span(configs).subspan(first, end - first);
      for_each_chunk(work_.get_split_count(), tile.cell_count / tile_configs.size(),
                     [&](std::size_t first_split, std::size_t end_split) {
                       plan_tile(find_missing_cells(tile_configs, first_split, end_split),
                                 capacity);
                     });
    });
    return std::move(batches_);
  }

 private:
  [[nodiscard]] std::vector<CellIndex> find_missing_cells(std::span<const std::uint32_t> configs,
                                                          std::size_t first_split,
                                                          std::size_t end_split) const {
    std::vector<CellIndex> cells;
    for (const std::uint32_t config_index : configs) {
      for (std::size_t split = first_split; split < end_split; ++split) {
        const std::size_t cell_index = config_index * work_.get_split_count() + split;
        if (is_missing_[cell_index]) cells.push_back(narrow<CellIndex>(cell_index));
      }
    }
    return cells;
  }

  /// Returns the configs with missing cells, sorted by work-sharing group. Sets `missing_count_`.
  std::vector<std::uint32_t> sort_configs_by_group() {
    const ConfigGrouping& grouping = learner_.grouping;
    absl::flat_hash_map<std::uint64_t, std::uint32_t> group_sizes;
    // Each key is (position in the group / max_group_size, group, config index).
    std::vector<std::tuple<std::size_t, std::uint64_t, std::uint32_t>> sort_keys;
    for (std::uint32_t config_index = 0; config_index < work_.configs.size(); ++config_index) {
      if (&work_.configs.get_learner(config_index) != &learner_) continue;
      const std::size_t missing_count =
          find_missing_cells({&config_index, 1}, 0, work_.get_split_count()).size();
      if (missing_count == 0) continue;
      missing_count_ += missing_count;
      const std::uint64_t group = grouping.compute_key == nullptr
                                      ? 0
                                      : grouping.compute_key(work_.configs[config_index]).low;
      sort_keys.emplace_back(group_sizes[group]++ / grouping.max_group_size, group, config_index);
    }
    std::ranges::sort(sort_keys);
    return sort_keys | std::views::elements<2> | std::ranges::to<std::vector>();
  }

  /// Scales `total_capacity` by the tile's fraction of the missing cells.
  [[nodiscard]] Capacity compute_tile_capacity(Capacity total_capacity,
                                               std::size_t cell_count) const {
    const std::size_t total_thread_count =
        std::size_t{total_capacity.rank_count} * total_capacity.threads_per_rank;
    const auto thread_count = narrow<std::uint32_t>(
        (total_thread_count * cell_count + missing_count_ - 1) / missing_count_);
    return {(thread_count + total_capacity.threads_per_rank - 1) / total_capacity.threads_per_rank,
            std::min(thread_count, total_capacity.threads_per_rank)};
  }

  void plan_tile(std::span<const CellIndex> cells, Capacity capacity) {
    if (cells.empty()) return;
    const ExpandedCells expanded_cells(work_, cells);
    for (Batch& batch : learner_.plan_batches(work_.dataset, expanded_cells.get_cells(),
                                              compute_tile_capacity(capacity, cells.size()))) {
      if (batch.cell_indices.empty()) continue;
      for (std::uint32_t& cell_index : batch.cell_indices) cell_index = cells[cell_index];
      batch.cell_indices.shrink_to_fit();
      UnsplitBatch& unsplit_batch = batches_.emplace_back();
      unsplit_batch.batch = {task_index_, std::move(batch.cell_indices), batch.cost_seconds};
      unsplit_batch.cost_fractions = cost_fractions_;
      unsplit_batch.min_shard_size = batch.min_shard_size;
    }
  }

  std::uint32_t task_index_;
  const TaskWork& work_;
  const std::vector<bool>& is_missing_;
  const Learner& learner_;
  std::size_t missing_count_ = 0;
  std::shared_ptr<const std::vector<double>> cost_fractions_;
  std::vector<UnsplitBatch> batches_;
};

/// `is_missing` is indexed like `tasks`.
std::vector<UnsplitBatch> plan_unsplit_batches(std::span<const TaskWork> tasks,
                                               std::span<const std::vector<bool>> is_missing,
                                               Capacity capacity, TileSize tile = {}) {
  const auto& learners = get_learners();
  std::vector<std::vector<UnsplitBatch>> plans(tasks.size() * learners.size());
  parallel_for(plans.size(), [&](std::size_t i) {
    const auto task_index = narrow<std::uint32_t>(i / learners.size());
    LearnerPlanner planner(tasks[task_index], is_missing[task_index], task_index,
                           learners[i % learners.size()]);
    plans[i] = std::move(planner).plan_batches(capacity, tile);
  });
  return {std::from_range, plans | std::views::join | std::views::as_rvalue};
}

}  // namespace

Workload plan_workload(Grid grid, std::vector<Dataset> datasets, const RunPlan& run_plan,
                       Capacity capacity, TileSize tile) {
  Workload workload{.log_descriptor = run_plan.log_descriptor, .rank_count = capacity.rank_count};
  workload.tasks.resize(grid.tasks.size());
  for (std::size_t task_index = 0; task_index < grid.tasks.size(); ++task_index) {
    if (!std::ranges::contains(run_plan.is_missing[task_index], true)) continue;
    workload.tasks[task_index] = {std::move(datasets[task_index]),
                                  std::move(grid.tasks[task_index].configs)};
  }
  for (const auto& [task_index, partials] : run_plan.stored_partials) {
    workload.tasks[task_index].stored_partials = partials;
  }
  // The threads of a single rank share a batch's subproblems without shards.
  const std::size_t thread_count =
      capacity.rank_count == 1 ? 0 : std::size_t{capacity.rank_count} * capacity.threads_per_rank;
  workload.batches =
      split_batches(plan_unsplit_batches(workload.tasks, run_plan.is_missing, capacity, tile),
                    workload.tasks, thread_count);
  return workload;
}

WorkEstimate estimate_work(Dataset dataset, ConfigList configs) {
  TaskWork task;
  task.dataset = std::move(dataset);
  task.configs = std::move(configs);
  constexpr std::uint32_t kUnlimitedRankCount = 1U << 20U;
  const std::vector<bool> is_missing(task.configs.size() * task.get_split_count(), true);
  const auto plan_batches = [&](Capacity capacity) {
    return plan_unsplit_batches({&task, 1}, {&is_missing, 1}, capacity);
  };
  WorkEstimate estimate;
  for (const UnsplitBatch& unsplit_batch : plan_batches({})) {
    estimate.total_seconds += unsplit_batch.batch.cost_seconds;
  }
  for (const PlannedBatch& shard :
       split_batches(plan_batches({kUnlimitedRankCount}), {&task, 1}, kUnlimitedRankCount)) {
    estimate.max_shard_seconds = std::max(estimate.max_shard_seconds, shard.cost_seconds);
  }
  return estimate;
}

std::size_t count_usable_threads(std::span<const WorkEstimate> estimates) {
  // No thread is worth starting for less.
  double thread_seconds = 0.1;
  double total_seconds = 0;
  for (const WorkEstimate& estimate : estimates) {
    thread_seconds = std::max(thread_seconds, estimate.max_shard_seconds);
    total_seconds += estimate.total_seconds;
  }
  return std::max(1UZ, static_cast<std::size_t>(total_seconds / thread_seconds));
}

}  // namespace foldgrid
