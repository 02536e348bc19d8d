#pragma once

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>
#include <ranges>

#include "core/equal_keys.hpp"
#include "core/random.hpp"
#include "task/column_statistics.hpp"

namespace foldgrid {

/// Fewer repeated rows, sets or pairs than this are no evidence of an excess.
inline constexpr std::size_t kMinRepeatCount = 10;

/// Gives the terms that the values of one field add to the hashes of their rows.
class TermHasher {
 public:
  explicit TermHasher(std::uint64_t field)
      : seed_(Random{field}.draw_bits() ^ Random{}.draw_bits()) {}

  /// Equals `Random{field, value}.draw_bits()`, at a third of the cost.
  std::uint64_t operator()(std::uint64_t value) const { return Random{seed_ ^ value}.draw_bits(); }

 private:
  std::uint64_t seed_;
};

enum class EqualRowCause : std::uint8_t { kChance, kUnknown, kCopying };

/// Partitions the rows into sets that are equal in the given columns and in their LIBSVM values. A
/// row's hash is the sum of one term per value, so a subtraction removes a field from it.
class RowPartition {
 public:
  /// Compares the columns of `table` up to `max_use`, except `ignored_column`.
  RowPartition(const TableStatistics& table, ColumnUse max_use,
               const RaggedArray<Symbol>* ignored_column = nullptr)
      : table_(&table),
        columns_(table.columns),
        hashes_(table.fields->size()),
        set_sizes_(hashes_.size()) {
    std::erase_if(columns_, [&](const ColumnStatistics& column) {
      return column.use > max_use || column.values == ignored_column;
    });
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      add_column_terms(column, hashes_);
      total_term_count_ += columns_[column].values->items.size();
    }
    add_sparse_terms(hashes_, [](std::uint32_t /*index*/) { return true; });
    total_term_count_ += table.fields->sparse_rows.items.size();
    first_rows_ = find_first_equal_keys(hashes_);
    for (std::uint32_t row = 0; row < hashes_.size(); ++row) {
      // A row with nothing but a label has no content to memorize.
      if (has_only_labels(row)) {
        first_rows_[row] = row;
        has_empty_rows_ = true;
      }
      equal_pair_count_ += set_sizes_[first_rows_[row]]++;
      set_count_ += first_rows_[row] == row ? 1 : 0;
    }
  }

  [[nodiscard]] std::size_t get_repeated_row_count() const { return hashes_.size() - set_count_; }
  /// Whether rows with only a label were excluded. With more columns they may have equal rows.
  [[nodiscard]] bool has_empty_rows() const { return has_empty_rows_; }

  /// The categorical column, such as the name of a source file, that accounts for nearly all pairs
  /// that differ in one field; or null. Correlated fields spread such pairs over many columns.
  [[nodiscard]] const RaggedArray<Symbol>* find_source_column() const {
    constexpr double kMinPairFraction = 0.8;
    if (columns_.size() == 1) return nullptr;
    const std::vector<double>& pair_counts = get_near_pair_counts();
    const double total_pair_count = std::reduce(pair_counts.begin() + 1, pair_counts.end());
    for (std::size_t i = 1; i < columns_.size(); ++i) {
      if (pair_counts[i] >=
              std::max<double>(kMinRepeatCount, kMinPairFraction * total_pair_count) &&
          10 * columns_[i].distinct_count <= hashes_.size() && !columns_[i].is_split_key) {
        return columns_[i].values;
      }
    }
    return nullptr;
  }

  /// Correlated fields also give more equal pairs than independent ones would, but then pairs that
  /// differ in one field are more common still. Large sets may be frequent items, such as words.
  [[nodiscard]] EqualRowCause find_cause() const {
    constexpr double kMinSuspectRatio = 10;
    constexpr double kMinCopyingRatio = 50;
    if (get_repeated_row_count() == 0) return EqualRowCause::kChance;
    const double chance_pair_count = compute_chance_pair_count();
    if (chance_pair_count < kMaxChancePairCount) return EqualRowCause::kCopying;

    // The label is expected to depend on the other fields, so its agreement is no excess.
    const double excess_ratio =
        equal_pair_count_ * columns_.front().match_probability / chance_pair_count;
    if (get_repeated_row_count() < kMinRepeatCount || excess_ratio < kMinSuspectRatio ||
        std::ranges::fold_left(get_near_pair_counts(), 0.0, std::plus()) >= equal_pair_count_) {
      return EqualRowCause::kChance;
    }
    return excess_ratio >= kMinCopyingRatio && !has_frequent_item() ? EqualRowCause::kCopying
                                                                    : EqualRowCause::kUnknown;
  }

  /// Merges the sets that are copies, given their `cause`. Returns the number of other repeated
  /// rows.
  std::size_t record_copies(EqualRowCause cause, DisjointSets& copies) const {
    std::size_t remaining_count = 0;
    for (const auto [row, first_row] : std::views::enumerate(first_rows_)) {
      if (first_row == row || copies.find_root(row) != row) continue;
      if (cause == EqualRowCause::kCopying || has_long_text(first_row)) {
        copies.merge_sets(row, first_row);
      } else {
        ++remaining_count;
      }
    }
    return remaining_count;
  }

 private:
  /// Whether a set is too large for copying, which gives small sets or many of similar size.
  [[nodiscard]] bool has_frequent_item() const {
    constexpr std::size_t kMaxSmallSetSize = 8;
    constexpr std::size_t kMaxRatioToMeanSize = 4;
    const std::size_t max_size = std::ranges::max(set_sizes_);
    const std::size_t count =
        std::ranges::count_if(set_sizes_, [](std::uint32_t size) { return size > 1; });
    return max_size > kMaxSmallSetSize &&
           (count < kMinRepeatCount ||
            max_size * count > kMaxRatioToMeanSize * (count + get_repeated_row_count()));
  }

  /// The expected number of equal pairs if the fields were independent.
  [[nodiscard]] double compute_chance_pair_count() const {
    const auto row_count = static_cast<double>(hashes_.size());
    double pair_count = row_count * (row_count - 1) / 2;
    for (const ColumnStatistics& column : columns_) pair_count *= column.match_probability;
    return pair_count * compute_index_match_probability(table_->fields->sparse_rows,
                                                        kMaxChancePairCount / pair_count);
  }

  /// The number of pairs that differ in one value: per column, then for all LIBSVM indices. On
  /// large data it is estimated from a sample of the hashes.
  [[nodiscard]] std::vector<double> count_near_pairs() const {
    constexpr std::size_t kSampleSize = 1U << 18U;
    const std::uint64_t stride = std::bit_ceil(total_term_count_ / kSampleSize + 1);
    // Each sampled hash of a row, whole or without one term. A whole one has no column.
    struct Entry {
      std::uint32_t set_size = 0;
      std::uint32_t column = kNoIndex;
    };
    std::vector<std::uint64_t> keys;
    std::vector<Entry> entries;
    std::vector<TermHasher> hashers;
    hashers.reserve(columns_.size());
    for (std::size_t column = 0; column < columns_.size(); ++column) hashers.emplace_back(column);
    for (const std::uint32_t row : find_near_pair_candidates()) {
      const auto add_entry = [&](std::size_t column, std::uint64_t term) {
        if (((hashes_[row] - term) & (stride - 1)) != 0) return;
        keys.push_back(hashes_[row] - term);
        entries.push_back({set_sizes_[row], static_cast<std::uint32_t>(column)});
      };
      add_entry(kNoIndex, 0);
      for (std::size_t column = 0; column < columns_.size(); ++column) {
        for (const Symbol value : (*columns_[column].values)[row])
          add_entry(column, hashers[column](get_value_key(column, value)));
      }
      if (table_->fields->sparse_rows.empty()) continue;
      for (const SparseEntry entry : table_->fields->sparse_rows[row])
        add_entry(columns_.size(), hash_entry(entry));
    }

    // The first entry of each key accumulates the later ones.
    std::vector<double> pair_counts(columns_.size() + 1);
    for (const auto [index, first_index] : std::views::enumerate(find_first_equal_keys(keys))) {
      if (first_index == index) continue;
      Entry& total = entries[first_index];
      if (entries[index].column != kNoIndex) total.column = entries[index].column;
      pair_counts[total.column == kNoIndex ? 0 : total.column] +=
          1.0 * total.set_size * entries[index].set_size * static_cast<double>(stride);
      total.set_size += entries[index].set_size;
    }
    return pair_counts;
  }

  [[nodiscard]] const std::vector<double>& get_near_pair_counts() const {
    if (near_pair_counts_.empty()) near_pair_counts_ = count_near_pairs();
    return near_pair_counts_;
  }

  /// The first rows of the sets that may be in a near pair. Its rows differ in at most two fields
  /// (a value may have moved), so they are equal in one of three disjoint parts of the fields.
  [[nodiscard]] std::vector<std::uint32_t> find_near_pair_candidates() const {
    constexpr std::size_t kPartCount = 3;
    std::vector<bool> is_candidate(hashes_.size());
    for (std::size_t part = 0; part < kPartCount; ++part) {
      std::vector<std::uint64_t> part_hashes(hashes_.size());
      for (std::size_t column = part; column < columns_.size(); column += kPartCount)
        add_column_terms(column, part_hashes);
      add_sparse_terms(part_hashes,
                       [&](std::uint32_t index) { return index % kPartCount == part; });
      for (const auto [row, first_row] :
           std::views::enumerate(find_first_equal_keys(part_hashes))) {
        if (first_rows_[row] != first_rows_[first_row])
          is_candidate[row] = is_candidate[first_row] = true;
      }
    }
    std::vector<std::uint32_t> rows;
    for (std::uint32_t row = 0; row < hashes_.size(); ++row) {
      if (is_candidate[row] && first_rows_[row] == row) rows.push_back(row);
    }
    return rows;
  }

  /// Whether `row` has four or more words in a column that is not a set of categories.
  [[nodiscard]] bool has_long_text(std::uint32_t row) const {
    return std::ranges::any_of(columns_ | std::views::drop(1), [&](const ColumnStatistics& column) {
      const bool is_categorical =
          2 * column.distinct_count <= set_count_ && 10 * column.distinct_count <= hashes_.size();
      const auto values = (*column.values)[row];
      return !is_categorical && !values.empty() && table_->is_long_text[to_index(values.front())];
    });
  }

  [[nodiscard]] bool has_only_labels(std::uint32_t row) const {
    const RaggedArray<SparseEntry>& sparse_rows = table_->fields->sparse_rows;
    return (sparse_rows.empty() || sparse_rows[row].empty()) &&
           std::ranges::all_of(columns_ | std::views::drop(1), [&](const ColumnStatistics& column) {
             return (*column.values)[row].empty();
           });
  }

  /// Labels that differ only in format are distinct classes.
  [[nodiscard]] std::uint64_t get_value_key(std::size_t column, Symbol value) const {
    return column == 0 ? to_index(value) : table_->value_hashes[to_index(value)];
  }

  [[nodiscard]] std::uint64_t hash_entry(SparseEntry entry) const {
    return TermHasher(columns_.size() + entry.index)(std::bit_cast<std::uint32_t>(entry.value));
  }

  [[gnu::flatten]] void add_column_terms(std::size_t column,
                                         std::span<std::uint64_t> hashes) const {
    const TermHasher hasher(column);
    const RaggedArray<Symbol>& values = *columns_[column].values;
    for (std::size_t row = 0; row < hashes.size(); ++row) {
      for (const Symbol value : values[row]) hashes[row] += hasher(get_value_key(column, value));
    }
  }

  [[gnu::flatten]] void add_sparse_terms(std::span<std::uint64_t> hashes,
                                         const auto& includes_index) const {
    const RaggedArray<SparseEntry>& rows = table_->fields->sparse_rows;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      for (const SparseEntry entry : rows[row]) {
        if (includes_index(entry.index)) hashes[row] += hash_entry(entry);
      }
    }
  }

  const TableStatistics* table_;
  std::vector<ColumnStatistics> columns_;
  std::vector<std::uint64_t> hashes_;
  std::vector<std::uint32_t> first_rows_;
  /// By first row.
  std::vector<std::uint32_t> set_sizes_;
  std::size_t set_count_ = 0;
  std::size_t total_term_count_ = 0;
  double equal_pair_count_ = 0;
  bool has_empty_rows_ = false;
  /// Empty until it is needed.
  mutable std::vector<double> near_pair_counts_;
};

}  // namespace foldgrid
