#pragma once

#include <cstddef>
#include <functional>

namespace foldgrid {

/// Calls `body(0)` .. `body(count - 1)` on the OpenMP threads and waits for them all. Inside a
/// parallel region the calls become tasks, which the region's idle threads run. If calls throw,
/// the exception of the lowest index is rethrown, so errors do not depend on the thread count.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body);

}  // namespace foldgrid
