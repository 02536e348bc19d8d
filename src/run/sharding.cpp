#include "run/sharding.hpp"

#include <algorithm>
#include <functional>
#include <ranges>

namespace foldgrid {
namespace {

/// The overhead of dispatching and logging a batch, even one with an estimated cost of 0.
constexpr double kMinBatchSeconds = 1e-5;
/// A shard must outweigh its setup and the transfer of its partial results.
constexpr double kMinShardSeconds = 0.02;
constexpr double kMaxShardBytesPerSecond = 2e8;

bool is_resumed(const PlannedBatch& batch, std::span<const TaskWork> tasks) {
  const auto& partials = tasks[batch.task_index].stored_partials;
  return !partials.empty() && std::ranges::any_of(batch.cell_indices, [&](CellIndex cell) {
    return partials.contains(cell);
  });
}

/// The remaining cost of each subproblem, summed over the batch's cells.
std::vector<double> estimate_subproblem_seconds(const UnsplitBatch& unsplit_batch,
                                                const TaskWork& task) {
  const auto& [batch, cost_fractions, min_shard_size] = unsplit_batch;
  const auto cell_count = static_cast<double>(batch.cell_indices.size());
  std::vector<double> seconds(cost_fractions->size(), cell_count);
  for (const CellIndex cell : batch.cell_indices) {
    const auto entry = task.stored_partials.find(cell);
    if (entry == task.stored_partials.end()) continue;
    std::ranges::transform(seconds, entry->second.subproblems, seconds.begin(), std::minus());
  }
  for (auto&& [value, fraction] : std::views::zip(seconds, *cost_fractions)) {
    value *= fraction * batch.cost_seconds / cell_count;
  }
  return seconds;
}

double sum_seconds(const auto& seconds) {
  return std::ranges::fold_left(seconds, 0.0, std::plus());
}

double compute_min_shard_seconds(const PlannedBatch& batch, const Folds& folds) {
  const auto tested_count = std::ranges::count_if(folds.assignments.front(),
                                                  [](FoldId fold) { return fold != kNeverTested; });
  const std::size_t byte_count =
      kPartialBytesPerInstance * batch.cell_indices.size() * tested_count / folds.count;
  return std::max(kMinShardSeconds, static_cast<double>(byte_count) / kMaxShardBytesPerSecond);
}

class BatchSplitter {
 public:
  BatchSplitter(double total_seconds, std::size_t thread_count)
      : remaining_seconds_(total_seconds), thread_count_(static_cast<double>(thread_count)) {}

  /// `batch_seconds` is the batch's remaining cost.
  void add_batch(UnsplitBatch unsplit_batch, double batch_seconds, const TaskWork& task) {
    PlannedBatch& batch = unsplit_batch.batch;
    if (!unsplit_batch.cost_fractions || thread_count_ == 0 ||
        batch_seconds <= std::max(get_target_seconds(), 2 * kMinShardSeconds)) {
      add_shard(std::move(batch), batch_seconds);
      return;
    }
    const double min_seconds = compute_min_shard_seconds(batch, task.dataset.folds);
    const std::vector<double> seconds = estimate_subproblem_seconds(unsplit_batch, task);
    SubproblemRange range{.count = batch.subproblems.count};
    double shard_seconds = 0;
    for (const auto chunk : seconds | std::views::chunk(unsplit_batch.min_shard_size)) {
      const double chunk_seconds = sum_seconds(chunk);
      if (std::min(shard_seconds, batch_seconds - shard_seconds) >= min_seconds &&
          shard_seconds + chunk_seconds / 2 > get_target_seconds()) {
        add_shard(make_shard(batch, range, task), shard_seconds);
        batch_seconds -= std::exchange(shard_seconds, 0);
        range.first = range.end;
      }
      shard_seconds += chunk_seconds;
      range.end += narrow<std::uint32_t>(chunk.size());
    }
    add_shard(make_shard(batch, range, task), shard_seconds);
  }

  std::vector<PlannedBatch> take_shards() { return std::move(shards_); }

 private:
  [[nodiscard]] double get_target_seconds() const { return remaining_seconds_ / thread_count_ / 2; }

  /// Omits the cells that have all of `range` stored.
  static PlannedBatch make_shard(PlannedBatch batch, SubproblemRange range, const TaskWork& task) {
    batch.subproblems = range;
    std::erase_if(batch.cell_indices, [&](CellIndex cell) {
      return !std::ranges::contains(task.get_missing_subproblems(cell, range), 1);
    });
    return batch;
  }

  void add_shard(PlannedBatch shard, double seconds) {
    shard.cost_seconds = std::max(kMinBatchSeconds, seconds);
    shards_.push_back(std::move(shard));
    remaining_seconds_ -= seconds;
  }

  double remaining_seconds_;
  double thread_count_;
  std::vector<PlannedBatch> shards_;
};

}  // namespace

std::vector<PlannedBatch> split_batches(std::vector<UnsplitBatch> batches,
                                        std::span<const TaskWork> tasks, std::size_t thread_count) {
  // Whether a batch is resumed, and its remaining cost.
  std::vector<std::pair<bool, double>> priorities;
  for (UnsplitBatch& unsplit_batch : batches) {
    PlannedBatch& batch = unsplit_batch.batch;
    auto& [has_partials, seconds] =
        priorities.emplace_back(is_resumed(batch, tasks), batch.cost_seconds);
    if (!unsplit_batch.cost_fractions) continue;
    const auto count = narrow<std::uint32_t>(unsplit_batch.cost_fractions->size());
    batch.subproblems = {0, count, count};
    if (!has_partials) continue;
    seconds = sum_seconds(estimate_subproblem_seconds(unsplit_batch, tasks[batch.task_index]));
  }
  std::vector order(std::from_range, std::views::iota(0UZ, batches.size()));
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return priorities[i]; });

  BatchSplitter splitter(sum_seconds(priorities | std::views::values), thread_count);
  for (const std::size_t i : order) {
    const TaskWork& task = tasks[batches[i].batch.task_index];
    splitter.add_batch(std::move(batches[i]), priorities[i].second, task);
  }
  std::vector<PlannedBatch> shards = splitter.take_shards();
  const auto new_shards = std::ranges::stable_partition(
      shards, [&](const PlannedBatch& shard) { return is_resumed(shard, tasks); });
  std::ranges::stable_sort(new_shards, std::greater(), &PlannedBatch::cost_seconds);
  return shards;
}

}  // namespace foldgrid
