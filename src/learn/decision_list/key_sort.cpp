#include "learn/decision_list/key_sort.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <ranges>

namespace foldgrid::lists {

void sort_by_key(std::span<KeyedIndex> items) {
  constexpr std::size_t kMinRadixSortSize = 200;
  if (std::ranges::is_sorted(items, {}, &KeyedIndex::key)) return;
  if (items.size() < kMinRadixSortSize) {
    std::ranges::stable_sort(items, {}, &KeyedIndex::key);
    return;
  }

  // The two most significant digits of the key range separate nearly all distinct scores.
  constexpr int kDigitBits = 11;
  constexpr std::uint32_t kRadix = 1U << kDigitBits;
  std::uint64_t min_key = items.front().key;
  std::uint64_t max_key = min_key;
  for (const KeyedIndex& item : items) {
    min_key = std::min(min_key, item.key);
    max_key = std::max(max_key, item.key);
  }
  const int shift = std::max(0, std::bit_width(max_key - min_key) - 2 * kDigitBits);
  const auto get_prefix = [&](const KeyedIndex& item) { return (item.key - min_key) >> shift; };

  std::array<std::uint32_t, kRadix> low_offsets{};
  std::array<std::uint32_t, kRadix> high_offsets{};
  for (const KeyedIndex& item : items) {
    ++low_offsets[get_prefix(item) % kRadix];
    ++high_offsets[get_prefix(item) / kRadix];
  }
  std::exclusive_scan(low_offsets.begin(), low_offsets.end(), low_offsets.begin(), 0U);
  std::exclusive_scan(high_offsets.begin(), high_offsets.end(), high_offsets.begin(), 0U);
  std::vector<KeyedIndex> buffer(items.size());
  for (const KeyedIndex& item : items) buffer[low_offsets[get_prefix(item) % kRadix]++] = item;
  for (const KeyedIndex& item : buffer) items[high_offsets[get_prefix(item) / kRadix]++] = item;

  for (auto sorted_end = items.begin();;) {
    sorted_end = std::ranges::is_sorted_until(sorted_end, items.end(), {}, &KeyedIndex::key);
    if (sorted_end == items.end()) return;
    const auto bucket = std::ranges::equal_range(items, get_prefix(*sorted_end), {}, get_prefix);
    sort_by_key(bucket);
    sorted_end = bucket.end();
  }
}

std::vector<std::uint32_t> compute_tie_order(std::span<const RuleCounts> rules,
                                             const Holdout& holdout) {
  std::vector<KeyedIndex> items;
  items.reserve(rules.size());
  for (auto i = narrow<std::uint32_t>(rules.size()); i-- > 0;) {
    if (rules[i].total_count == 0) continue;
    items.push_back({.key = ~to_index(holdout.get_label(rules[i].decision)), .index = i});
  }
  sort_by_key(items);
  for (KeyedIndex& item : items) {
    const RuleCounts& rule = rules[item.index];
    item.key = std::uint64_t{rule.hit_count} << 32U | holdout.get_count(rule.decision);
  }
  sort_by_key(items);
  return items | std::views::transform(&KeyedIndex::index) | std::ranges::to<std::vector>();
}

}  // namespace foldgrid::lists
