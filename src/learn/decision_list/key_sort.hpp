#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "learn/decision_list/holdout.hpp"

namespace foldgrid::lists {

struct KeyedIndex {
  std::uint64_t key = 0;
  std::uint32_t index = 0;
};

/// Maps scores to integers in the same order.
inline std::uint64_t to_sort_key(double score) {
  constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63U;
  const auto bits = std::bit_cast<std::uint64_t>(score == 0 ? 0.0 : score);
  return (bits & kSignBit) != 0 ? ~bits : bits | kSignBit;
}

/// Stable and ascending, in linear time.
void sort_by_key(std::span<KeyedIndex> items);

/// The indices of the non-empty rules, by ascending precedence for equal scores: `hit_count`, then
/// label rank. Of two rules that are equal in both, the earlier in `rules` has precedence.
std::vector<std::uint32_t> compute_tie_order(std::span<const RuleCounts> rules,
                                             const Holdout& holdout);

}  // namespace foldgrid::lists
