#pragma once

#include <sys/mman.h>

#include <new>
#include <vector>

namespace foldgrid::linear {

/// Aligns to a cache line, and requests huge pages for a large array: weights are read at random.
template <class Value>
struct LaneAllocator {
  using value_type = Value;
  static constexpr std::size_t kCacheLineBytes = 64;
  static constexpr std::size_t kHugePageBytes = 2 << 20;

  static std::align_val_t get_alignment(std::size_t size_bytes) {
    return std::align_val_t{size_bytes < kHugePageBytes ? kCacheLineBytes : kHugePageBytes};
  }
  static Value* allocate(std::size_t count) {
    const std::size_t size_bytes = count * sizeof(Value);
    void* memory = ::operator new(size_bytes, get_alignment(size_bytes));
    if (size_bytes >= kHugePageBytes) madvise(memory, size_bytes, MADV_HUGEPAGE);
    return static_cast<Value*>(memory);
  }
  static void deallocate(Value* memory, std::size_t count) {
    ::operator delete(memory, get_alignment(count * sizeof(Value)));
  }
  bool operator==(const LaneAllocator&) const = default;
};

/// Floats in the layout [index][lane], where a lane holds the values of one problem.
using LaneArray = std::vector<float, LaneAllocator<float>>;

}  // namespace foldgrid::linear
