#pragma once

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "metric/correct_counter.hpp"
#include "run/partial_merger.hpp"
#include "run/progress.hpp"

namespace foldgrid {

/// Receives the results of one rank. It appends finished cells to the rank's log, merges partial
/// results, and checkpoints those on a thread of its own.
class ResultRecorder {
 public:
  ResultRecorder(const Workload& workload, std::uint32_t rank)
      : workload_(workload), rank_(rank), merger_(workload, rank) {}

  /// Creates the log and starts the thread.
  void open();
  /// Records the result of a batch, of which `cost_seconds` were not covered by an earlier result.
  void add_result(const PlannedBatch& batch, CellIndex cell_index, const CellResult& result,
                  double cost_seconds);
  /// Makes the finished cells survive a SIGKILL.
  void flush() { log_->flush(); }
  /// Merges the received messages, writes a last checkpoint and closes the log. Then rethrows the
  /// first exception that `capture_failure` stored.
  void close();

  /// Calls `action`. On any exception other than StopException, stores it and requests a stop.
  void capture_failure(const std::function<void()>& action) noexcept;

  // The main thread may call these at any time. They do no I/O.
  void add_message(Bytes payload);
  std::vector<std::pair<std::uint32_t, Bytes>> take_messages() { return merger_.take_messages(); }
  /// Returns and resets the counts of computed cells.
  ComputedCells take_cell_counts();

 private:
  void record_cell(CellId cell, const CellResult& result);
  void merge_messages();
  void write_checkpoint();
  void run_thread(const std::stop_token& stop);

  const Workload& workload_;
  std::uint32_t rank_;
  std::vector<CorrectCounter> correct_counters_;
  PartialMerger merger_;
  std::optional<CellLog> log_;

  std::mutex mutex_;
  std::condition_variable_any message_condition_;
  std::vector<Bytes> messages_;
  ComputedCells counts_;
  std::exception_ptr failure_;

  std::jthread thread_;
};

}  // namespace foldgrid
