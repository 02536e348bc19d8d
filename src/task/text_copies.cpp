#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <utility>

#include "core/group_by.hpp"
#include "core/random.hpp"
#include "task/column_statistics.hpp"

namespace foldgrid {
namespace {

/// A value with at least this many rows may be a category name, a prompt or boilerplate.
constexpr std::size_t kFrequentRowCount = 10;

struct SharedTexts {
  /// The rows of each long text that repeats, except boilerplate.
  RaggedArray<std::uint32_t> row_sets;
  /// The number of rows with a value, and of distinct values.
  std::size_t row_count = 0;
  std::size_t distinct_count = 0;
};

/// The sum of the hashes of `values`.
std::uint64_t hash_symbols(std::span<const Symbol> values) {
  std::uint64_t hash = 0;
  for (const Symbol value : values) hash += Random{to_index(value)}.draw_bits();
  return hash;
}

/// Rows that differ in `split_key`, which may be null, share no text.
SharedTexts find_shared_texts(const RaggedArray<Symbol>& column,
                              const RaggedArray<Symbol>* split_key, const TableStatistics& table) {
  constexpr std::size_t kMaxRatioToMeanRowCount = 4;
  absl::flat_hash_map<std::uint64_t, std::uint32_t> index_by_hash;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> entries;
  for (std::uint32_t row = 0; row < column.size(); ++row) {
    if (column[row].size() != 1) continue;
    const std::uint64_t hash = table.value_hashes[to_index(column[row].front())] +
                               (split_key != nullptr ? hash_symbols((*split_key)[row]) : 0);
    const auto next_index = narrow<std::uint32_t>(index_by_hash.size());
    entries.emplace_back(index_by_hash.try_emplace(hash, next_index).first->second, row);
  }
  SharedTexts texts{.row_count = entries.size(), .distinct_count = index_by_hash.size()};
  const auto rows_by_text = group_by<std::uint32_t>(texts.distinct_count, [&](const auto& emit) {
    for (const auto& [index, row] : entries) emit(index, row);
  });
  for (std::size_t index = 0; index < rows_by_text.size(); ++index) {
    const auto rows = rows_by_text[index];
    const bool is_boilerplate =
        rows.size() > kFrequentRowCount &&
        rows.size() * texts.distinct_count > kMaxRatioToMeanRowCount * texts.row_count;
    if (rows.size() > 1 && !is_boilerplate &&
        table.is_long_text[to_index(column[rows.front()].front())]) {
      texts.row_sets.add_row(rows);
    }
  }
  return texts;
}

/// Whether the texts identify instances: they are mostly distinct, or they are numerous and their
/// rows agree on the label. Category names are few, and the rows of a prompt disagree.
bool has_instance_specific_texts(const SharedTexts& texts, const ColumnStatistics& labels) {
  constexpr std::size_t kMinDistinctCount = 20;
  if (2 * texts.distinct_count > texts.row_count) return true;
  if (texts.distinct_count < std::max(kMinDistinctCount, 3 * labels.distinct_count)) return false;
  double agreement_count = 0;
  for (std::size_t set = 0; set < texts.row_sets.size(); ++set) {
    const auto rows = texts.row_sets[set];
    for (std::size_t i = 1; i < rows.size(); ++i) {
      if (std::ranges::equal((*labels.values)[rows[i - 1]], (*labels.values)[rows[i]])) {
        ++agreement_count;
      }
    }
  }
  const auto pair_count = static_cast<double>(texts.row_sets.items.size() - texts.row_sets.size());
  const double min_kappa = texts.row_count < kFrequentRowCount * texts.distinct_count ? 0.25 : 0.5;
  return agreement_count >=
         pair_count * (labels.match_probability + min_kappa * (1 - labels.match_probability));
}

/// Merges the rows of each of `row_sets` that have equal `labels`. Returns whether there are any.
bool merge_equal_labels(const RaggedArray<std::uint32_t>& row_sets,
                        const RaggedArray<Symbol>& labels, DisjointSets& copies) {
  absl::flat_hash_map<std::pair<std::size_t, std::uint64_t>, std::uint32_t> first_rows;
  for (std::size_t set = 0; set < row_sets.size(); ++set) {
    for (const std::uint32_t row : row_sets[set]) {
      const std::pair key(set, hash_symbols(labels[row]));
      copies.merge_sets(row, first_rows.try_emplace(key, row).first->second);
    }
  }
  return first_rows.size() < row_sets.items.size();
}

}  // namespace

void link_text_copies(const TableStatistics& table, bool groups_copies, DisjointSets& copies) {
  if (!std::ranges::contains(table.is_long_text, true)) return;
  const auto is_long = [&](Symbol value) { return table.is_long_text[to_index(value)]; };
  const std::span columns(table.columns);
  const auto split_column = std::ranges::find_if(columns, &ColumnStatistics::is_split_key);
  const auto* split_key = split_column == columns.end() ? nullptr : split_column->values;
  for (const ColumnStatistics& column : columns.subspan(1)) {
    if (column.is_split_key || std::ranges::none_of(column.values->items, is_long)) continue;
    const SharedTexts texts = find_shared_texts(*column.values, split_key, table);
    if (!has_instance_specific_texts(texts, columns.front())) continue;
    const bool has_copies = merge_equal_labels(texts.row_sets, *columns.front().values, copies);
    if (has_copies && groups_copies) copies.merge_rows(texts.row_sets, std::identity());
  }
}

}  // namespace foldgrid
