#include "core/number_sort.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

namespace foldgrid {

void sort_by_number(std::vector<NumberAndId>& entries) {
  constexpr std::size_t kMinRadixCount = 256;
  constexpr unsigned kDigitBits = 11;
  constexpr unsigned kDigitCount = 1U << kDigitBits;
  // A radix sort by the leading 33 bits leaves only short runs to compare. Adding 0 turns -0 into
  // 0.
  const auto get_key = [](const NumberAndId& entry) {
    const auto bits = std::bit_cast<std::uint64_t>(entry.first + 0.0);
    return (bits >> 63U != 0 ? ~bits : bits | 1UL << 63U) >> (64 - 3 * kDigitBits);
  };
  if (entries.size() < kMinRadixCount) {
    std::ranges::stable_sort(entries, {}, &NumberAndId::first);
    return;
  }
  std::vector<NumberAndId> buffer(entries.size());
  for (unsigned shift = 0; shift < 3 * kDigitBits; shift += kDigitBits) {
    std::array<std::uint32_t, kDigitCount> offsets{};
    for (const NumberAndId& entry : entries) ++offsets[(get_key(entry) >> shift) % kDigitCount];
    std::exclusive_scan(offsets.begin(), offsets.end(), offsets.begin(), 0U);
    for (const NumberAndId& entry : entries)
      buffer[offsets[(get_key(entry) >> shift) % kDigitCount]++] = entry;
    entries.swap(buffer);
  }
  for (auto begin = entries.begin(); begin != entries.end();) {
    const auto end = std::find_if(begin + 1, entries.end(), [&](const NumberAndId& entry) {
      return get_key(entry) != get_key(*begin);
    });
    if (!std::ranges::is_sorted(begin, end, {}, &NumberAndId::first))
      std::ranges::stable_sort(begin, end, {}, &NumberAndId::first);
    begin = end;
  }
}

}  // namespace foldgrid
