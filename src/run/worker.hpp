#pragma once

#include "run/mpi/communicator.hpp"
#include "run/progress.hpp"
#include "run/recorder.hpp"

/// The messages of a worker, in order. Rank 0 is the coordinator.
///
///   kResources      to rank 0    the worker's RankResources
///   kStart          from rank 0  the worker's thread count, followed by the broadcast of the
///                                Workload and TrainerStates; omitted if there is nothing to
///                                compute
///   kReport         to rank 0    a RankReport: to request batches, periodically, and when idle
///   kGrant          from rank 0  a Grant, for each RankReport that requests one
///   kPartialResult  any to any   a PartialMessage, for the rank that owns its cell
///   kFinish         from rank 0  all ranks are idle, so no kPartialResult follows
///   kReport         to rank 0    the last one, if the worker was started
namespace foldgrid {

struct RankReport {
  /// The cells computed since the rank's previous report.
  ComputedCells counts;
  /// Set if the rank requests a grant.
  std::optional<std::uint32_t> idle_thread_count;
  /// Set in one report: the rank has stopped computing, and its partial results were received.
  bool is_idle = false;
  /// Whether the rank has closed its log.
  bool is_last = false;
  /// The error message, if the rank has failed.
  std::optional<std::string> failure;
};

template <class Archive>
void members(Archive& archive, RankReport& report) {
  auto& [counts, idle_thread_count, is_idle, is_last, failure] = report;
  bool has_failure = failure.has_value();
  transfer(archive, counts, idle_thread_count, is_idle, is_last, has_failure);
  if (has_failure) transfer(archive, failure ? *failure : failure.emplace());
}

/// Sends the partial results that other ranks own, and returns whether all have been received. They
/// accumulate in `recorder` while a send is pending, and stay there after a stop request.
bool send_partial_results(Communicator& communicator, ResultRecorder& recorder);

/// Closes `recorder` in the background while the calling thread polls. Returns its failure.
std::optional<std::string> close_recorder(Communicator& communicator, ResultRecorder& recorder);

/// Runs a rank other than 0. Sends its errors to rank 0, and throws only if that is impossible.
void run_worker(Communicator& communicator, const RankResources& resources);

}  // namespace foldgrid
