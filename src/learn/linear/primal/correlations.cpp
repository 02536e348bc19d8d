#include "learn/linear/primal/correlations.hpp"

#include <algorithm>
#include <mdspan>
#include <numeric>
#include <ranges>
#include <utility>

#include "learn/linear/primal/table_kernels.hpp"

namespace foldgrid::linear {
namespace {

/// Counts the pairs of deviations, then converts those counts to the base columns.
std::vector<std::int32_t> count_slot_pairs(const Table& table) {
  const std::size_t size = table.columns.size();
  std::vector<std::int32_t> counts(size * size);
  const std::mdspan pairs(counts.data(), size, size);
  for (std::size_t row = 0; row < table.deviations.size(); ++row) {
    const auto slots = table.deviations[row];
    for (std::size_t i = 0; i < slots.size(); ++i) {
      std::int32_t* slot_counts = &pairs[slots[i], 0];
      for (const std::uint32_t other_slot : slots.subspan(i)) ++slot_counts[other_slot];
    }
  }
  pairs[kOffsetSlot, kOffsetSlot] = narrow<std::int32_t>(table.deviations.size());
  for (std::size_t slot = 1; slot < size; ++slot) {
    pairs[slot, kOffsetSlot] = pairs[slot, slot];
    for (std::size_t other_slot = 0; other_slot < slot; ++other_slot) {
      pairs[slot, other_slot] = pairs[other_slot, slot] += pairs[slot, other_slot];
    }
  }

  // A base column is the offset minus the slots of its group, first in each row of `pairs` and
  // then across the rows.
  for (std::size_t slot = 0; slot < size; ++slot) {
    for (const auto [begin, end, has_base] : table.groups) {
      if (!has_base) continue;
      pairs[slot, begin] = std::accumulate(&pairs[slot, 0] + begin, &pairs[slot, 0] + end,
                                           pairs[slot, kOffsetSlot], std::minus());
    }
  }
  for (const auto [begin, end, has_base] : table.groups) {
    if (!has_base) continue;
    for (std::size_t i = 0; i < size; ++i)
      pairs[begin, i] = pairs[kOffsetSlot, i] - pairs[begin, i];
    for (std::size_t slot = begin + 1; slot < end; ++slot) {
      for (std::size_t i = 0; i < size; ++i) pairs[begin, i] -= pairs[slot, i];
    }
  }
  return counts;
}

/// The square of Cramer's V.
double compute_association(const Table& table, const SlotGroup& a, const SlotGroup& b) {
  double sum = 0;
  for (std::size_t i = a.begin; i < a.end; ++i) {
    for (std::size_t j = b.begin; j < b.end; ++j) {
      const double scatter = table.get_scatter(i, j);
      sum += scatter * scatter / (table.column_sums[i] * table.column_sums[j]);
    }
  }
  return sum / std::max(1U, std::min(a.end - a.begin, b.end - b.begin) - 1);
}

std::vector<GroupPair> find_correlated_groups(const Table& table) {
  constexpr double kMinAssociation = 0.05;
  std::vector<std::pair<double, GroupPair>> pairs;
  for (std::uint32_t second = 0; second < table.groups.size(); ++second) {
    for (std::uint32_t first = 0; first < second; ++first) {
      const SlotGroup& a = table.groups[first];
      const SlotGroup& b = table.groups[second];
      if (a.end - a.begin + b.end - b.begin > kMaxClusterSize) continue;
      const double association = compute_association(table, a, b);
      if (association >= kMinAssociation) pairs.push_back({association, {first, second}});
    }
  }
  std::ranges::stable_sort(pairs, std::greater(), [](const auto& pair) { return pair.first; });
  return {std::from_range, pairs | std::views::values};
}

}  // namespace

double Table::get_scatter(std::size_t slot, std::size_t other_slot) const {
  if (slot < kFirstRealSlot + get_real_count()) {
    return scatter[(slot - kFirstRealSlot) * get_real_count() + other_slot - kFirstRealSlot];
  }
  return pair_counts[slot * columns.size() + other_slot] -
         column_sums[slot] * column_sums[other_slot] / column_sums[kOffsetSlot];
}

void measure_correlations(Table& table) {
  table.scatter = compute_scatter(table);
  if (table.groups.empty()) return;
  table.pair_counts = count_slot_pairs(table);
  table.correlated_groups = find_correlated_groups(table);
}

}  // namespace foldgrid::linear
