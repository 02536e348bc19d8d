#include "run/background_task.hpp"

#include <omp.h>

#include "core/stop.hpp"

namespace foldgrid {

BackgroundTask::BackgroundTask(std::uint32_t thread_count, std::shared_ptr<WakeupEvent> wakeup,
                               std::function<void()> function) {
  std::packaged_task<void()> task(std::move(function));
  future_ = task.get_future();
  thread_ =
      std::thread([thread_count, event = std::move(wakeup), run_task = std::move(task)]() mutable {
        omp_set_num_threads(static_cast<int>(thread_count));
        run_task();
        event->notify();
      });
}

BackgroundTask::~BackgroundTask() {
  if (!thread_.joinable()) return;
  request_stop();
  thread_.join();
}

bool BackgroundTask::is_done() const {
  return future_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

void BackgroundTask::join() {
  thread_.join();
  future_.get();
}

}  // namespace foldgrid
