#include "run/dispatcher.hpp"

#include <algorithm>
#include <ranges>
#include <stdexcept>

#include "run/executor.hpp"
#include "run/worker.hpp"

namespace foldgrid {
namespace {

auto get_batch_costs(const Workload& workload) {
  return workload.batches | std::views::transform(&PlannedBatch::cost_seconds);
}

std::vector<std::uint32_t> get_compute_thread_counts(std::vector<std::uint32_t> thread_counts) {
  if (is_coordinator_dedicated(thread_counts)) thread_counts[0] = 0;
  return thread_counts;
}

}  // namespace

bool is_coordinator_dedicated(const std::vector<std::uint32_t>& thread_counts) {
  constexpr std::size_t kMinRankCount = 20;
  return thread_counts.size() >= kMinRankCount && thread_counts[0] == 1;
}

Dispatcher::Dispatcher(Communicator& communicator, const Workload& workload, std::size_t cell_count,
                       const std::vector<std::uint32_t>& thread_counts)
    : communicator_(communicator),
      queue_({std::from_range, get_batch_costs(workload)},
             get_compute_thread_counts(thread_counts)),
      progress_(
          {.done_count = cell_count,
           .cost_seconds = std::ranges::fold_left(get_batch_costs(workload), 0.0, std::plus())}),
      recorder_(workload, 0),
      compute_task_(thread_counts[0], communicator.get_wakeup_event(),
                    [this, &workload, is_dedicated = is_coordinator_dedicated(thread_counts)] {
                      if (is_dedicated) {
                        recorder_.capture_failure([this] { recorder_.open(); });
                        return;
                      }
                      run_batches(workload, {}, [this] { return queue_.pop_batch(0); }, recorder_);
                    }) {}

void Dispatcher::wait_until_idle() {
  for (;; communicator_.poll()) {
    handle_messages();
    const bool is_done = compute_task_.is_done();
    if (send_partial_results(communicator_, recorder_) && is_done && busy_count_ == 0) break;
  }
  compute_task_.join();
}

ComputedCells Dispatcher::wait_until_closed() {
  if (auto failure = close_recorder(communicator_, recorder_)) failure_ = std::move(failure);
  for (handle_messages(); open_count_ > 0; handle_messages()) communicator_.poll();
  if (failure_) throw std::runtime_error(*failure_);
  return computed_cells_;
}

void Dispatcher::handle_messages() {
  while (auto message = communicator_.receive()) {
    if (message->tag == MessageTag::kPartialResult) {
      recorder_.add_message(std::move(message->payload));
      continue;
    }
    const auto report = unpack<RankReport>(std::move(message->payload));
    computed_cells_ += report.counts;
    if (report.idle_thread_count) {
      communicator_.send(message->source, MessageTag::kGrant,
                         pack(queue_.make_grant(message->source, *report.idle_thread_count)));
    }
    if (report.failure && !failure_) {
      failure_ = communicator_.describe_rank(message->source) + ": " + *report.failure;
    }
    if (report.is_idle) --busy_count_;
    if (report.is_last) --open_count_;
  }
  progress_.update(computed_cells_ += recorder_.take_cell_counts());
}

}  // namespace foldgrid
