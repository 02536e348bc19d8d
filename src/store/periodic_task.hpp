#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace foldgrid {

/// Calls `callback`, which must not throw, once per `period` on a new thread. Destroying the
/// returned thread interrupts its sleep.
inline std::jthread start_periodic_task(std::chrono::seconds period,
                                        std::function<void()> callback) {
  return std::jthread([period, action = std::move(callback)](const std::stop_token& stop) {
    std::mutex mutex;
    std::condition_variable_any condition;
    std::unique_lock lock(mutex);
    while (!condition.wait_for(lock, stop, period, [&] { return stop.stop_requested(); })) action();
  });
}

}  // namespace foldgrid
