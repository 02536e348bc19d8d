#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <numeric>
#include <utility>
#include <vector>

namespace foldgrid {

/// SplitMix64. Unlike the standard distributions, it draws the same numbers on every platform.
class Random {
 public:
  /// One independent stream per list of seeds, such as {seed, repeat}.
  Random(std::initializer_list<std::uint64_t> seeds) {
    for (const std::uint64_t seed : seeds) state_ = draw_bits() ^ seed;
  }

  std::uint64_t draw_bits() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31U);
  }

  /// Uniform in [0, bound), with a bias below bound / 2^64.
  std::size_t draw_index(std::size_t bound) {
    return static_cast<std::size_t>((static_cast<__uint128_t>(draw_bits()) * bound) >> 64U);
  }

  /// Uniform in [0, 1).
  double draw_uniform() { return static_cast<double>(draw_bits() >> 11U) * 0x1p-53; }

  template <class Item>
  void shuffle(std::vector<Item>& items) {
    for (std::size_t count = items.size(); count > 1; --count) {
      std::swap(items[count - 1], items[draw_index(count)]);
    }
  }

  /// 0 .. size - 1 in random order.
  std::vector<std::uint32_t> draw_permutation(std::size_t size) {
    std::vector<std::uint32_t> order(size);
    std::ranges::iota(order, 0U);
    shuffle(order);
    return order;
  }

 private:
  std::uint64_t state_ = 0;
};

}  // namespace foldgrid
