#include "learn/linear/primal/table.hpp"

#include <algorithm>
#include <ranges>
#include <tuple>
#include <utility>

#include "learn/linear/matrix.hpp"
#include "learn/linear/primal/correlations.hpp"

namespace foldgrid::linear {
namespace {

struct ColumnProfile {
  double sum = 0;
  /// The highest index of the column among a row's entries of its type.
  std::uint32_t position = 0;
  TypeId type{};
  bool is_real = false;
};

std::vector<ColumnProfile> profile_columns(const Matrix& matrix) {
  std::vector<ColumnProfile> profiles;
  profiles.reserve(matrix.columns.size());
  for (const Column& column : matrix.columns) profiles.push_back({.type = column.type});
  profiles[kBiasColumn].sum = matrix.trainable_count;
  for (std::size_t row = 0; row < matrix.trainable_count; ++row) {
    TypeId type{};
    std::uint32_t position = 0;
    for (auto item = matrix.rows.offsets[row]; item < matrix.rows.offsets[row + 1]; ++item) {
      ColumnProfile& profile = profiles[matrix.rows.items[item]];
      if (std::exchange(type, profile.type) != profile.type) position = 0;
      profile.position = std::max(profile.position, position++);
      profile.sum += matrix.get_value(item);
      profile.is_real |= matrix.get_value(item) != 1;
    }
  }
  return profiles;
}

/// A row lists its entries template by template, and a LIBSVM row by index, so the values of one
/// categorical column mostly have the same position. The columns of a position form a group if no
/// row has two of them; otherwise each is a group of its own.
std::vector<SlotGroup> find_groups(const Matrix& matrix, const Table& table,
                                   std::span<const ColumnProfile> profiles) {
  const auto get_key = [&](std::size_t slot) {
    const ColumnProfile& profile = profiles[table.columns[slot]];
    return std::pair(profile.type, profile.position);
  };
  // Candidate 0 takes the real-valued columns.
  std::vector<SlotGroup> candidates(1);
  std::vector<std::uint32_t> column_candidates(table.columns.size());
  const auto first_slot = narrow<std::uint32_t>(kFirstRealSlot + table.get_real_count());
  for (std::uint32_t slot = first_slot; slot < table.columns.size(); ++slot) {
    if (slot == first_slot || get_key(slot) != get_key(slot - 1)) candidates.push_back({slot});
    candidates.back().end = slot + 1;
    column_candidates[table.columns[slot]] = narrow<std::uint32_t>(candidates.size() - 1);
  }
  if (candidates.size() == 1) return {};

  std::vector<std::uint32_t> last_rows(candidates.size(), UINT32_MAX);
  std::vector<std::uint8_t> has_overlap(candidates.size());
  for (std::uint32_t row = 0; row < matrix.trainable_count; ++row) {
    for (const std::uint32_t column : matrix.rows[row]) {
      const std::uint32_t candidate = column_candidates[column];
      if (std::exchange(last_rows[candidate], row) == row) has_overlap[candidate] = 1;
    }
  }

  std::vector<SlotGroup> groups;
  for (std::size_t candidate = 1; candidate < candidates.size(); ++candidate) {
    const auto [begin, end, has_base] = candidates[candidate];
    const std::uint32_t size = has_overlap[candidate] != 0 ? 1 : end - begin;
    for (std::uint32_t slot = begin; slot < end; slot += size) {
      const auto counts = std::span(table.column_sums).subspan(slot, size);
      const double absent_count =
          std::ranges::fold_left(counts, static_cast<double>(matrix.trainable_count), std::minus());
      groups.push_back({slot, slot + size, counts.front() > absent_count});
    }
  }
  return groups;
}

void fill_table_rows(const Matrix& matrix, Table& table) {
  struct Destination {
    std::uint32_t slot = 0;
    /// The first slot of the column's group.
    std::uint32_t group_slot = 0;
    /// 0 for a base column, otherwise 1.
    std::uint32_t entry_count = 1;
  };
  std::vector<Destination> destinations(table.columns.size());
  for (std::uint32_t slot = 0; slot < destinations.size(); ++slot) {
    destinations[table.columns[slot]].slot = slot;
  }
  std::vector<std::uint32_t> incomplete_bases;
  for (const auto [begin, end, has_base] : table.groups) {
    double row_count = 0;
    for (std::uint32_t slot = begin; slot < end; ++slot) {
      destinations[table.columns[slot]] = {slot, begin, has_base && slot == begin ? 0U : 1U};
      row_count += table.column_sums[slot];
    }
    if (has_base && row_count < matrix.trainable_count) incomplete_bases.push_back(begin);
  }

  const std::size_t real_count = table.get_real_count();
  table.real_values.reserve(matrix.trainable_count * real_count);
  std::vector<float> zero_row;
  zero_row.reserve(real_count);
  for (const double mean : table.means) zero_row.push_back(static_cast<float>(-mean));
  std::vector<std::uint32_t> last_rows(destinations.size(), UINT32_MAX);
  std::vector<std::uint32_t> row_slots(destinations.size());
  for (std::uint32_t row = 0; row < matrix.trainable_count; ++row) {
    table.real_values.append_range(zero_row);
    std::size_t slot_count = 0;
    for (auto item = matrix.rows.offsets[row]; item < matrix.rows.offsets[row + 1]; ++item) {
      const auto [slot, group_slot, entry_count] = destinations[matrix.rows.items[item]];
      if (const std::size_t index = slot - kFirstRealSlot; index < real_count) {
        table.real_values[row * real_count + index] =
            static_cast<float>(matrix.values[item] - table.means[index]);
      } else {
        last_rows[group_slot] = row;
        row_slots[slot_count] = slot;
        slot_count += entry_count;
      }
    }
    for (const std::uint32_t slot : incomplete_bases) {
      if (last_rows[slot] != row) row_slots[slot_count++] = slot;
    }
    table.deviations.add_row(std::span(row_slots).first(slot_count));
  }
}

}  // namespace

Table make_table(const Matrix& matrix) {
  const std::vector<ColumnProfile> profiles = profile_columns(matrix);
  Table table;
  table.columns.append_range(std::views::iota(0U, narrow<std::uint32_t>(profiles.size())));
  // The matrix's columns descend in frequency, so each group starts with its most frequent one.
  std::ranges::stable_sort(std::span(table.columns).subspan(kFirstRealSlot), {}, [&](auto column) {
    return std::tuple(!profiles[column].is_real, profiles[column].type, profiles[column].position);
  });
  for (const std::uint32_t column : table.columns) {
    const ColumnProfile& profile = profiles[column];
    table.column_sums.push_back(profile.sum);
    if (profile.is_real) table.means.push_back(profile.sum / matrix.trainable_count);
  }
  table.groups = find_groups(matrix, table, profiles);
  fill_table_rows(matrix, table);
  measure_correlations(table);
  return table;
}

}  // namespace foldgrid::linear
