#pragma once

#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <vector>

#include "core/serialization.hpp"

namespace foldgrid {

struct Grant {
  /// Indices into `Workload::batches`.
  std::vector<std::uint32_t> batch_indices;
  /// The number of batches in excess of the idle threads.
  std::uint32_t prefetch_count = 0;
  bool is_last = false;
};

template <class Archive>
void members(Archive& archive, Grant& grant) {
  auto& [batch_indices, prefetch_count, is_last] = grant;
  transfer(archive, batch_indices, prefetch_count, is_last);
}

/// Distributes the batches of a run to the ranks, in order. Thread-safe.
class BatchQueue {
 public:
  /// `costs` are in seconds; `thread_counts` is indexed by rank. The first batch of
  /// each thread is preassigned round-robin, so that a rank that starts late still gets long
  /// batches.
  BatchQueue(std::vector<double> costs, std::vector<std::uint32_t> thread_counts);

  std::optional<std::uint32_t> pop_batch(std::uint32_t rank);

  /// Grants a batch per idle thread, and prefetches more to hide the latency of the next request.
  /// Prefetching is limited to short batches and a fraction of the remaining work, for load
  /// balance.
  Grant make_grant(std::uint32_t rank, std::uint32_t idle_thread_count);

 private:
  std::optional<std::uint32_t> pop_batch_unlocked(std::uint32_t rank);

  std::mutex mutex_;
  std::vector<double> costs_;
  std::vector<std::uint32_t> thread_counts_;
  std::vector<std::deque<std::uint32_t>> preassigned_batches_;
  std::uint32_t next_index_ = 0;
  double remaining_cost_ = 0;
  double total_thread_count_ = 0;
};

}  // namespace foldgrid
