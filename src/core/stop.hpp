#pragma once

#include <atomic>
#include <exception>

namespace foldgrid {

/// Unwinds a long computation after `request_stop`.
class StopException : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "stopped early"; }
};

/// Lock-free, so that a signal handler may call `request_stop`.
inline std::atomic<bool> stop_flag{false};
static_assert(std::atomic<bool>::is_always_lock_free);

inline void request_stop() noexcept { stop_flag.store(true); }
inline void clear_stop_request() noexcept { stop_flag.store(false); }
inline bool is_stop_requested() noexcept { return stop_flag.load(std::memory_order_relaxed); }

inline void throw_if_stopped() {
  if (is_stop_requested()) throw StopException();
}

}  // namespace foldgrid
