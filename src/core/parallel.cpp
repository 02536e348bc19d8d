#include "core/parallel.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

namespace foldgrid {

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) {
  std::atomic<std::size_t> next_index{0};
  std::mutex mutex;
  std::size_t first_failed_index = count;
  std::exception_ptr failure;

  const auto run_iterations = [&] {
    for (std::size_t index = next_index++; index < count; index = next_index++) {
      try {
        body(index);
      } catch (...) {
        next_index = count;
        const std::scoped_lock lock(mutex);
        if (index < first_failed_index) {
          first_failed_index = index;
          failure = std::current_exception();
        }
      }
    }
  };

  if (count <= 1) {
    run_iterations();
  } else if (omp_in_parallel() != 0) {
    const std::size_t task_count = std::min<std::size_t>(count, omp_get_num_threads()) - 1;
    for (std::size_t i = 0; i < task_count; ++i) {
#pragma omp task default(none) shared(run_iterations)
      run_iterations();
    }
    run_iterations();
#pragma omp taskwait
  } else {
#pragma omp parallel default(none) shared(run_iterations)
    run_iterations();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace foldgrid
