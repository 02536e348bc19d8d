#include "run/worker.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

#include "core/ids.hpp"
#include "core/stop.hpp"
#include "run/background_task.hpp"
#include "run/batch_queue.hpp"
#include "run/executor.hpp"

namespace foldgrid {
namespace {

/// The batches granted to this rank. The main thread adds them, and the compute threads pop them.
class LocalBatchQueue {
 public:
  /// Notifies `wakeup` when the queue needs a refill.
  explicit LocalBatchQueue(WakeupEvent& wakeup) : wakeup_(wakeup) {}

  /// Blocks until a batch is available or the queue is closed.
  std::optional<std::uint32_t> pop_batch() {
    std::unique_lock lock(mutex_);
    ++waiting_count_;
    if (needs_refill()) wakeup_.notify();
    condition_.wait(lock, [&] { return is_closed_ || !batches_.empty(); });
    --waiting_count_;
    if (batches_.empty()) return std::nullopt;
    const std::uint32_t batch_index = batches_.front();
    batches_.pop_front();
    return batch_index;
  }

  /// Returns the number of idle threads if a refill is needed; the caller must then request it.
  std::optional<std::uint32_t> begin_request() {
    const std::scoped_lock lock(mutex_);
    if (!needs_refill()) return std::nullopt;
    is_request_pending_ = true;
    return narrow<std::uint32_t>(waiting_count_ - std::min(waiting_count_, batches_.size()));
  }

  void add_grant(const Grant& grant) {
    const std::scoped_lock lock(mutex_);
    batches_.append_range(grant.batch_indices);
    prefetch_count_ = grant.prefetch_count;
    is_request_pending_ = false;
    is_closed_ = is_closed_ || grant.is_last;
    condition_.notify_all();
  }

  /// Unblocks `pop_batch`, which returns `std::nullopt` once the queue is empty.
  void close() { add_grant({.is_last = true}); }

 private:
  /// The next grant is requested when half of the prefetched batches have been popped.
  [[nodiscard]] bool needs_refill() const {
    return !is_request_pending_ && !is_closed_ &&
           batches_.size() < waiting_count_ + (prefetch_count_ + 1) / 2;
  }

  WakeupEvent& wakeup_;
  std::mutex mutex_;
  std::condition_variable condition_;
  std::deque<std::uint32_t> batches_;
  std::size_t waiting_count_ = 0;
  std::size_t prefetch_count_ = 0;
  bool is_request_pending_ = false;
  bool is_closed_ = false;
};

constexpr std::chrono::seconds kReportInterval{1};

/// Returns after kFinish, once `compute_task` is done.
void exchange_messages(Communicator& communicator, LocalBatchQueue& local_queue,
                       ResultRecorder& recorder, const BackgroundTask& compute_task) {
  auto next_report_time = std::chrono::steady_clock::now() + kReportInterval;
  for (bool was_idle = false, is_finished = false;; communicator.poll()) {
    while (auto message = communicator.receive()) {
      if (message->tag == MessageTag::kGrant) {
        local_queue.add_grant(unpack<Grant>(std::move(message->payload)));
      } else if (message->tag == MessageTag::kPartialResult) {
        recorder.add_message(std::move(message->payload));
      } else {
        is_finished = true;
      }
    }
    if (is_stop_requested()) local_queue.close();
    const bool is_done = compute_task.is_done();
    if (is_done && is_finished) return;
    const bool is_idle = send_partial_results(communicator, recorder) && is_done && !was_idle;
    was_idle = was_idle || is_idle;
    const auto idle_thread_count = is_done ? std::nullopt : local_queue.begin_request();
    const auto now = std::chrono::steady_clock::now();
    if (!idle_thread_count && !is_idle && now < next_report_time) continue;
    communicator.send(0, MessageTag::kReport,
                      pack(RankReport{recorder.take_cell_counts(), idle_thread_count, is_idle}));
    next_report_time = now + kReportInterval;
  }
}

void compute_granted_batches(Communicator& communicator, std::uint32_t thread_count) {
  Workload workload;
  communicator.broadcast(workload);
  TrainerStates trainer_states;
  communicator.broadcast(trainer_states);
  LocalBatchQueue local_queue(*communicator.get_wakeup_event());
  ResultRecorder recorder(workload, communicator.get_rank());
  BackgroundTask compute_task(thread_count, communicator.get_wakeup_event(), [&] {
    run_batches(
        workload, std::move(trainer_states), [&] { return local_queue.pop_batch(); }, recorder);
  });
  try {
    exchange_messages(communicator, local_queue, recorder, compute_task);
  } catch (...) {
    local_queue.close();
    throw;
  }
  compute_task.join();

  RankReport final_report{.is_last = true};
  final_report.failure = close_recorder(communicator, recorder);
  final_report.counts = recorder.take_cell_counts();
  communicator.send(0, MessageTag::kReport, pack(std::move(final_report)));
}

}  // namespace

bool send_partial_results(Communicator& communicator, ResultRecorder& recorder) {
  if (!communicator.is_send_queue_empty()) return false;
  if (is_stop_requested()) return true;
  auto messages = recorder.take_messages();
  for (auto& [owner_rank, payload] : messages) {
    communicator.send(owner_rank, MessageTag::kPartialResult, std::move(payload));
  }
  return messages.empty();
}

std::optional<std::string> close_recorder(Communicator& communicator, ResultRecorder& recorder) {
  BackgroundTask task(1, communicator.get_wakeup_event(), [&] { recorder.close(); });
  while (!task.is_done()) communicator.poll();
  try {
    task.join();
  } catch (const std::exception& error) {
    return describe_exception(error);
  }
  return std::nullopt;
}

void run_worker(Communicator& communicator, const RankResources& resources) {
  try {
    communicator.send(0, MessageTag::kResources, pack(resources));
    Message message = communicator.wait_for_message();
    if (message.tag == MessageTag::kStart) {
      compute_granted_batches(communicator, unpack<std::uint32_t>(std::move(message.payload)));
    }
    communicator.finalize();
  } catch (const StopException&) {
    return;
  } catch (const RankTimeoutError&) {
    if (communicator.get_rank() == 1) throw;
  }
}

}  // namespace foldgrid
