#include "learn/linear/view.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <bit>

#include "core/group_by.hpp"
#include "core/random.hpp"

namespace foldgrid::linear {
namespace {

/// Rows with equal 64-bit hashes are treated as equal. `rows` must be ascending.
RaggedArray<std::uint32_t> find_equal_row_sets(const Matrix& matrix,
                                               std::span<const std::uint32_t> rows,
                                               const View& view) {
  std::vector<std::uint64_t> hashes;
  hashes.reserve(rows.size());
  for (const std::uint32_t row : rows) {
    std::uint64_t hash = 0;
    for (auto item = matrix.rows.offsets[row]; item < matrix.rows.offsets[row + 1]; ++item) {
      const std::uint64_t column = matrix.rows.items[item];
      const auto bits = std::bit_cast<std::uint32_t>(matrix.get_value(item));
      hash += view.has_column[column] * Random{column << 32U | bits}.draw_bits();
    }
    hashes.push_back(hash);
  }

  constexpr std::size_t kPrefetchDistance = 16;
  absl::flat_hash_map<std::uint64_t, std::uint32_t> first_index_by_hash(rows.size());
  std::vector<std::uint32_t> first_indices(rows.size());
  std::vector<std::uint32_t> sizes(rows.size());
  for (std::uint32_t i = 0; i < rows.size(); ++i) {
    if (i + kPrefetchDistance < rows.size())
      first_index_by_hash.prefetch(hashes[i + kPrefetchDistance]);
    first_indices[i] = first_index_by_hash.try_emplace(hashes[i], i).first->second;
    ++sizes[first_indices[i]];
  }

  auto sets = group_by<std::uint32_t>(rows.size(), [&](const auto& emit) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (sizes[first_indices[i]] > 1) emit(first_indices[i], rows[i]);
    }
  });
  // Equal offsets are empty sets.
  sets.offsets = std::vector(sets.offsets.begin(), std::ranges::unique(sets.offsets).begin());
  return sets;
}

}  // namespace

View make_view(const Matrix& matrix, std::span<const TypeId> types, std::size_t type_count) {
  View view{.has_type = std::vector<bool>(type_count),
            .has_column = std::vector<std::uint8_t>(matrix.shared_end)};
  for (const TypeId type : types) view.has_type[to_index(type)] = true;

  for (std::uint32_t column = kBiasColumn + 1; column < matrix.shared_end; ++column) {
    view.has_column[column] = view.has_type[to_index(matrix.columns[column].type)] ? 1 : 0;
  }
  view.shared_column_count = std::ranges::count(view.has_column, 1);
  if (matrix.table) return view;

  std::vector<TypeLength> totals(matrix.profiles.size());
  for (std::size_t profile = 0; profile < totals.size(); ++profile) {
    for (const TypeLength& length : matrix.profiles[profile]) {
      if (!view.has_type[to_index(length.type)]) continue;
      totals[profile].folded_length += length.folded_length;
      totals[profile].shared_entry_count += length.shared_entry_count;
    }
  }

  std::vector<std::uint32_t> unfolded_rows;
  for (std::uint32_t row = 0; row < matrix.trainable_count; ++row) {
    const TypeLength& total = totals[matrix.row_profiles[row]];
    const double entry_count = total.shared_entry_count;
    view.entry_count += entry_count;
    view.entry_pair_count += entry_count * entry_count;
    if (total.folded_length == 0) unfolded_rows.push_back(row);
  }
  view.equal_rows = find_equal_row_sets(matrix, unfolded_rows, view);

  for (std::uint32_t set = 0; set < view.equal_rows.size(); ++set) {
    const auto rows = view.equal_rows[set];
    const auto has_other_label = [&](auto row) {
      return matrix.labels[row] != matrix.labels[rows[0]];
    };
    if (std::ranges::any_of(rows, has_other_label)) view.mixed_sets.push_back(set);
  }
  return view;
}

}  // namespace foldgrid::linear
