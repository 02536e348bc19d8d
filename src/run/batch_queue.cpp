#include "run/batch_queue.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace foldgrid {
namespace {

/// Per thread. The latency of a grant, 1 to 2 ms, is negligible compared with a longer batch.
constexpr double kMaxPrefetchSeconds = 0.1;
/// The fraction of the remaining cost per thread.
constexpr double kMaxPrefetchFraction = 0.25;

}  // namespace

BatchQueue::BatchQueue(std::vector<double> costs, std::vector<std::uint32_t> thread_counts)
    : costs_(std::move(costs)),
      thread_counts_(std::move(thread_counts)),
      preassigned_batches_(thread_counts_.size()) {
  total_thread_count_ = std::accumulate(thread_counts_.begin(), thread_counts_.end(), 0.0);
  const std::uint32_t round_count = std::ranges::max(thread_counts_);
  for (std::uint32_t round = 0; round < round_count; ++round) {
    for (auto&& [thread_count, rank_batches] :
         std::views::zip(thread_counts_, preassigned_batches_)) {
      if (round < thread_count && next_index_ < costs_.size())
        rank_batches.push_back(next_index_++);
    }
  }
  remaining_cost_ = std::accumulate(costs_.begin() + next_index_, costs_.end(), 0.0);
}

std::optional<std::uint32_t> BatchQueue::pop_batch_unlocked(std::uint32_t rank) {
  if (auto& rank_batches = preassigned_batches_[rank]; !rank_batches.empty()) {
    const std::uint32_t batch_index = rank_batches.front();
    rank_batches.pop_front();
    return batch_index;
  }
  if (next_index_ == costs_.size()) return std::nullopt;
  remaining_cost_ -= costs_[next_index_];
  return next_index_++;
}

std::optional<std::uint32_t> BatchQueue::pop_batch(std::uint32_t rank) {
  const std::scoped_lock lock(mutex_);
  return pop_batch_unlocked(rank);
}

Grant BatchQueue::make_grant(std::uint32_t rank, std::uint32_t idle_thread_count) {
  const std::scoped_lock lock(mutex_);
  Grant grant;
  while (grant.batch_indices.size() < idle_thread_count || !preassigned_batches_[rank].empty()) {
    const auto batch_index = pop_batch_unlocked(rank);
    if (!batch_index) break;
    grant.batch_indices.push_back(*batch_index);
  }

  const double prefetch_seconds =
      std::min(kMaxPrefetchSeconds, kMaxPrefetchFraction * remaining_cost_ / total_thread_count_);
  double budget_seconds = prefetch_seconds * thread_counts_[rank];
  while (next_index_ < costs_.size() &&
         costs_[next_index_] <= std::min(budget_seconds, prefetch_seconds)) {
    budget_seconds -= costs_[next_index_];
    grant.batch_indices.push_back(*pop_batch_unlocked(rank));
    ++grant.prefetch_count;
  }
  grant.is_last = next_index_ == costs_.size();
  return grant;
}

}  // namespace foldgrid
