#include "core/equal_keys.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <bit>

#include "core/ids.hpp"

namespace foldgrid {

std::vector<std::uint32_t> find_first_equal_keys(std::span<const std::uint64_t> keys) {
  // A blocked Bloom filter, which fits a cache that a hash table would not, rules out nearly all
  // unique keys. Each key sets three bits of one cell.
  struct FilterCell {
    std::uint64_t seen_bits = 0;
    std::uint64_t repeated_bits = 0;
  };
  std::vector<FilterCell> filter(std::bit_ceil(keys.size() / 4 + 1));
  const auto locate_key = [&](std::uint64_t key) {
    const __uint128_t product = static_cast<__uint128_t>(key) * 0x9e3779b97f4a7c15U;
    const auto hash = static_cast<std::uint64_t>(product ^ (product >> 64U)) * 0xbf58476d1ce4e5b9U;
    const std::uint64_t bits =
        1UL << (hash >> 58U) | 1UL << ((hash >> 52U) & 63U) | 1UL << ((hash >> 46U) & 63U);
    return std::pair(&filter[(hash >> 16U) & (filter.size() - 1)], bits);
  };
  const auto locate_key_at = [&](std::size_t index) {
    constexpr std::size_t kPrefetchDistance = 16;
    __builtin_prefetch(
        locate_key(keys[std::min(index + kPrefetchDistance, keys.size() - 1)]).first);
    return locate_key(keys[index]);
  };
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const auto [cell, bits] = locate_key_at(i);
    cell->repeated_bits |= (cell->seen_bits & bits) == bits ? bits : 0;
    cell->seen_bits |= bits;
  }

  std::vector<std::uint32_t> first_indices(narrow<std::uint32_t>(keys.size()));
  absl::flat_hash_map<std::uint64_t, std::uint32_t> index_by_key;
  for (std::uint32_t i = 0; i < keys.size(); ++i) {
    const auto [cell, bits] = locate_key_at(i);
    const bool may_repeat = (cell->repeated_bits & bits) == bits;
    first_indices[i] = may_repeat ? index_by_key.try_emplace(keys[i], i).first->second : i;
  }
  return first_indices;
}

}  // namespace foldgrid
