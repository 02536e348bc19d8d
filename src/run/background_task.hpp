#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <thread>

namespace foldgrid {

/// An auto-reset event that wakes the main thread. If `notify` is called while no thread waits, the
/// next `wait_for` returns immediately.
class WakeupEvent {
 public:
  void notify() {
    const std::scoped_lock lock(mutex_);
    is_set_ = true;
    condition_.notify_one();
  }

  void wait_for(std::chrono::microseconds timeout) {
    std::unique_lock lock(mutex_);
    condition_.wait_for(lock, timeout, [&] { return is_set_; });
    is_set_ = false;
  }

 private:
  std::mutex mutex_;
  std::condition_variable condition_;
  bool is_set_ = false;
};

/// Runs a function on a separate thread, so that the main thread can handle signals and messages.
class BackgroundTask {
 public:
  /// Runs `function` with `thread_count` OpenMP threads, and then notifies `wakeup`.
  BackgroundTask(std::uint32_t thread_count, std::shared_ptr<WakeupEvent> wakeup,
                 std::function<void()> function);
  BackgroundTask(const BackgroundTask&) = delete;
  BackgroundTask& operator=(const BackgroundTask&) = delete;
  /// Requests a stop and joins the thread, unless it was joined or detached.
  ~BackgroundTask();

  [[nodiscard]] bool is_done() const;
  /// Waits for the function, and rethrows its exception. `is_done` must not be called afterwards.
  void join();
  /// Lets the function run until the process exits. It must own all the data that it uses.
  void detach() { thread_.detach(); }

 private:
  std::future<void> future_;
  std::thread thread_;
};

}  // namespace foldgrid
