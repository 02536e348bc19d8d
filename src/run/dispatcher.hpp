#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "run/batch_queue.hpp"
#include "run/mpi/communicator.hpp"
#include "run/recorder.hpp"

namespace foldgrid {

/// Among many single-threaded ranks, rank 0 computes no batch. It builds the trainers' state once
/// for all ranks, and then keeps its core for their requests.
bool is_coordinator_dedicated(const std::vector<std::uint32_t>& thread_counts);

/// Computes rank 0's batches in the background, while the calling thread serves the workers'
/// requests and reports progress.
class Dispatcher {
 public:
  /// `cell_count` is the number of missing cells, and `thread_counts` is indexed by rank.
  Dispatcher(Communicator& communicator, const Workload& workload, std::size_t cell_count,
             const std::vector<std::uint32_t>& thread_counts);

  /// Returns when no rank computes or sends partial results. The caller must then send kFinish.
  void wait_until_idle();
  /// Returns when every rank has closed its log, and throws if one has failed.
  ComputedCells wait_until_closed();

 private:
  void handle_messages();

  Communicator& communicator_;
  BatchQueue queue_;
  ProgressReporter progress_;
  ResultRecorder recorder_;
  /// The workers that have not reported `is_idle`, and those that have not reported `is_last`.
  std::uint32_t busy_count_ = communicator_.get_rank_count() - 1;
  std::uint32_t open_count_ = busy_count_;
  ComputedCells computed_cells_;
  std::optional<std::string> failure_;
  BackgroundTask compute_task_;
};

}  // namespace foldgrid
