#include "run/recorder.hpp"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <utility>

#include "core/stop.hpp"

namespace foldgrid {
namespace {

/// A CheckpointTimer that adapts to the rank's CPU usage and to the speed of the file system.
class CheckpointSchedule {
 public:
  using Clock = CheckpointTimer::Clock;

  [[nodiscard]] bool is_due(std::size_t byte_count) const {
    // An idle rank still has to save the results that it receives.
    constexpr double kMinBusyThreads = 0.1;
    if (!timer_.is_due(0)) return false;
    const double cpu_seconds = static_cast<double>(std::clock() - start_ticks_) / CLOCKS_PER_SEC;
    const std::chrono::duration<double> elapsed_time = Clock::now() - start_time_;
    const double busy_threads = std::max(kMinBusyThreads, cpu_seconds / elapsed_time.count());
    return timer_.is_due(static_cast<std::size_t>(static_cast<double>(byte_count) / busy_threads));
  }

  /// Call it after a write that began at `write_start_time`. Writing takes at most an eighth of the
  /// time.
  void restart(Clock::time_point write_start_time) {
    start_time_ = Clock::now();
    start_ticks_ = std::clock();
    timer_.restart(write_start_time + 8 * (start_time_ - write_start_time));
  }

 private:
  CheckpointTimer timer_;
  Clock::time_point start_time_ = Clock::now();
  std::clock_t start_ticks_ = std::clock();
};

}  // namespace

void ResultRecorder::open() {
  log_.emplace(workload_.log_descriptor, rank_);
  for (const TaskWork& task : workload_.tasks) {
    correct_counters_.emplace_back(task.dataset.gold, task.dataset.folds);
  }
  thread_ = std::jthread(
      [this](const std::stop_token& stop) { capture_failure([&] { run_thread(stop); }); });
}

void ResultRecorder::add_result(const PlannedBatch& batch, CellIndex cell_index,
                                const CellResult& result, double cost_seconds) {
  const CellId cell{batch.task_index, cell_index};
  if (batch.subproblems.count == 0) {
    record_cell(cell, result);
  } else {
    const std::uint32_t owner_rank =
        batch.subproblems.is_full() ? rank_ : get_owner_rank(cell, workload_.rank_count);
    if (const auto final_result = merger_.add_result(cell, owner_rank, result)) {
      record_cell(cell, *final_result);
    }
  }
  const std::scoped_lock lock(mutex_);
  counts_.cost_seconds += cost_seconds;
  counts_.partial_count += result.is_partial() ? 1 : 0;
}

void ResultRecorder::record_cell(CellId cell, const CellResult& result) {
  const TaskWork& task = workload_.tasks[cell.task_index];
  const Split split = task.get_split(cell.cell_index);
  const std::uint32_t correct_count =
      result.outcome == Outcome::kFailed
          ? 0
          : correct_counters_[cell.task_index].count_correct(split, result.predictions);
  log_->append({{cell.task_index, task.get_config_index(cell.cell_index)}, split}, correct_count,
               result);
  const std::scoped_lock lock(mutex_);
  ++(result.outcome == Outcome::kDone ? counts_.done_count : counts_.failed_count);
}

void ResultRecorder::add_message(Bytes payload) {
  const std::scoped_lock lock(mutex_);
  messages_.push_back(std::move(payload));
  message_condition_.notify_one();
}

void ResultRecorder::merge_messages() {
  std::unique_lock lock(mutex_);
  std::vector<Bytes> payloads = std::exchange(messages_, {});
  lock.unlock();
  for (Bytes& payload : payloads) {
    const auto [cell, result] = unpack<PartialMessage>(std::move(payload));
    const auto final_result = merger_.add_result(cell, rank_, result);
    if (!final_result) continue;
    record_cell(cell, *final_result);
    flush();
  }
}

void ResultRecorder::write_checkpoint() {
  CheckpointWriter writer(workload_.log_descriptor, rank_);
  merger_.write_results(writer);
  // The new checkpoint omits the cells that were finished since the previous one.
  log_->sync();
  writer.commit();
}

void ResultRecorder::run_thread(const std::stop_token& stop) {
  constexpr std::chrono::milliseconds kPollInterval{100};
  CheckpointSchedule schedule;
  while (!stop.stop_requested()) {
    if (std::unique_lock lock(mutex_); messages_.empty()) {
      message_condition_.wait_for(lock, stop, kPollInterval, [&] { return !messages_.empty(); });
    }
    merge_messages();
    // After a stop request, the process may be killed before all ranks have reached `close`.
    if (!is_stop_requested() && !schedule.is_due(0)) continue;
    const std::optional<std::size_t> byte_count = merger_.get_checkpoint_bytes();
    if (!byte_count || (!is_stop_requested() && !schedule.is_due(*byte_count))) continue;
    const auto start_time = CheckpointTimer::Clock::now();
    write_checkpoint();
    schedule.restart(start_time);
  }
}

void ResultRecorder::close() {
  thread_ = {};
  if (log_) {
    capture_failure([&] {
      merge_messages();
      if (merger_.get_checkpoint_bytes()) write_checkpoint();
    });
    capture_failure([&] { log_->close(); });
    log_.reset();
  }
  if (failure_) std::rethrow_exception(failure_);
}

void ResultRecorder::capture_failure(const std::function<void()>& action) noexcept {
  try {
    action();
  } catch (const StopException&) {
    return;
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    if (!failure_) failure_ = std::current_exception();
    request_stop();
  }
}

ComputedCells ResultRecorder::take_cell_counts() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(counts_, {});
}

}  // namespace foldgrid
