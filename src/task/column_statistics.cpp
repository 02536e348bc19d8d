#include "task/column_statistics.hpp"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <map>
#include <ranges>
#include <span>
#include <utility>

#include "core/equal_keys.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "corpus/tokenizer.hpp"

namespace foldgrid {
namespace {

/// Whether `values` look like keys ("17", "A-0017", a hash, a timestamp), not like measurements,
/// words or sentences.
bool has_id_syntax(std::span<const Symbol> values, const Vocabulary& strings) {
  constexpr std::size_t kSampleSize = 100;
  const auto sample = values.first(std::min(values.size(), kSampleSize));
  std::size_t digit_value_count = 0;
  bool has_fixed_length = true;
  for (const Symbol value : sample) {
    const std::string_view text = strings[value];
    const auto number = parse_number(text);
    if ((number && *number != std::trunc(*number)) || std::ranges::count(text, ' ') > 1) {
      return false;
    }
    digit_value_count += std::ranges::any_of(text, absl::ascii_isdigit) ? 1 : 0;
    has_fixed_length = has_fixed_length && text.size() == strings[sample.front()].size();
  }
  return has_fixed_length || 10 * digit_value_count >= 9 * sample.size();
}

/// Whether the distinct `values` are every integer from 0 or 1 to its maximum, as the index column
/// of concatenated tables does.
bool is_row_counter(std::span<const Symbol> values, std::size_t row_count,
                    const Vocabulary& strings) {
  constexpr std::size_t kMinDistinctCount = 30;
  constexpr std::size_t kMaxRestartCount = 4;
  if (values.size() < kMinDistinctCount || values.size() * kMaxRestartCount < row_count)
    return false;
  return std::ranges::all_of(values, [&](Symbol value) {
    const auto number = parse_integer(strings[value]);
    return number && *number >= 0 && *number <= std::ssize(values);
  });
}

/// Whether `column` is empty in the training or the test set, or is constant within each.
bool separates_test_set(const RaggedArray<Symbol>& column, std::size_t test_begin) {
  if (test_begin == column.size()) return false;
  const auto training_values = std::span(column.items).first(column.offsets[test_begin]);
  const auto test_values = std::span(column.items).subspan(training_values.size());
  const auto is_constant = [](std::span<const Symbol> values) {
    return std::ranges::adjacent_find(values, std::not_equal_to()) == values.end();
  };
  return training_values.empty() || test_values.empty() ||
         (is_constant(training_values) && is_constant(test_values));
}

class ColumnProfiler {
 public:
  ColumnProfiler(const TaskBuilder& builder, std::span<const std::uint64_t> value_hashes)
      : strings_(&builder.fields.corpus.strings),
        first_equal_values_(find_first_equal_keys(value_hashes)),
        train_count_(builder.count_instances(Role::kTrain)),
        test_begin_(builder.ordinals.size() - builder.count_instances(Role::kTest)),
        counts_(strings_->size()) {}

  ColumnStatistics profile_column(const RaggedArray<Symbol>& column) {
    distinct_values_.clear();
    count_values(column, 0, train_count_);
    const std::size_t train_distinct_count = distinct_values_.size();
    count_values(column, train_count_, column.size());
    ColumnStatistics statistics{.values = &column,
                                .use = classify_column(column, train_distinct_count)};
    for (const Symbol value : distinct_values_) {
      const std::uint32_t count = std::exchange(counts_[to_index(value)], 0);
      counts_[first_equal_values_[to_index(value)]] += count;
    }
    std::uint64_t squared_counts = 0;
    for (const Symbol value : distinct_values_) {
      const std::uint64_t count = std::exchange(counts_[first_equal_values_[to_index(value)]], 0);
      squared_counts += count * count;
      statistics.distinct_count += count > 0 ? 1 : 0;
    }
    statistics.match_probability =
        static_cast<double>(squared_counts) / static_cast<double>(column.size() * column.size());
    return statistics;
  }

 private:
  void count_values(const RaggedArray<Symbol>& column, std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      const Symbol value = column[row].empty() ? kEmpty : column[row].front();
      if (counts_[to_index(value)]++ == 0) distinct_values_.push_back(value);
    }
  }

  [[nodiscard]] ColumnUse classify_column(const RaggedArray<Symbol>& column,
                                          std::size_t train_distinct_count) const {
    if (is_row_counter(distinct_values_, column.size(), *strings_)) return ColumnUse::kId;
    if (separates_test_set(column, test_begin_)) return ColumnUse::kId;
    const bool is_nearly_unique = 10 * train_distinct_count >= 9 * train_count_;
    if (!is_nearly_unique || !has_id_syntax(distinct_values_, *strings_)) return ColumnUse::kData;
    return distinct_values_.size() == column.size() ? ColumnUse::kId : ColumnUse::kPossibleId;
  }

  const Vocabulary* strings_;
  /// By symbol, the first symbol with the same normalized value.
  std::vector<std::uint32_t> first_equal_values_;
  std::size_t train_count_;
  std::size_t test_begin_;
  /// By symbol; all zero between calls.
  std::vector<std::uint32_t> counts_;
  std::vector<Symbol> distinct_values_;
};

double multiply_index_match_probabilities(const RaggedArray<SparseEntry>& rows,
                                          std::uint32_t max_index) {
  absl::flat_hash_map<std::pair<std::uint32_t, std::uint32_t>, std::uint64_t> value_counts;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const auto [index, value] : rows[row]) {
      if (index > max_index) break;
      ++value_counts[{index, std::bit_cast<std::uint32_t>(value)}];
    }
  }
  // Integer sums and an ordered map keep the result independent of the hash order.
  struct IndexSums {
    std::uint64_t nonzero_count = 0;
    std::uint64_t squared_counts = 0;
  };
  std::map<std::uint32_t, IndexSums> sums_by_index;
  for (const auto& [key, count] : value_counts) {
    IndexSums& sums = sums_by_index[key.first];
    sums.nonzero_count += count;
    sums.squared_counts += count * count;
  }
  double product = 1;
  for (const auto& [index, sums] : sums_by_index) {
    const std::uint64_t zero_count = rows.size() - sums.nonzero_count;
    product *= static_cast<double>(sums.squared_counts + zero_count * zero_count) /
               static_cast<double>(rows.size() * rows.size());
  }
  return product;
}

bool is_long_text(std::string_view text) {
  constexpr std::size_t kMinWordCount = 4;
  return count_words(text) >= kMinWordCount;
}

std::uint64_t hash_normalized_text(std::string_view text) {
  std::string lowercase_text;
  if (!std::ranges::all_of(text, [](unsigned char byte) { return absl::ascii_isascii(byte); })) {
    lowercase_text = absl::StrReplaceAll(to_lower(text), {{"\u00a0", " "}, {"\u3000", " "}});
    text = lowercase_text;
  }
  // FNV-1a, with each run of whitespace as one space.
  std::uint64_t hash = 0xcbf29ce484222325U;
  unsigned char previous_byte = 0;
  for (const char byte : trim(text)) {
    const unsigned char current_byte = absl::ascii_isspace(byte) ? ' ' : absl::ascii_tolower(byte);
    if (current_byte != ' ' || previous_byte != ' ') hash = (hash ^ current_byte) * 0x100000001b3U;
    previous_byte = current_byte;
  }
  return hash;
}

}  // namespace

TableStatistics compute_table_statistics(const TaskBuilder& builder,
                                         const RaggedArray<Symbol>& labels) {
  const Vocabulary& strings = builder.fields.corpus.strings;
  std::vector<std::uint64_t> hashes(strings.size());
  std::vector<bool> is_long(strings.size());
  for (std::size_t i = 0; i < hashes.size(); ++i) {
    const std::string_view text = strings[narrow<Symbol>(i)];
    // From 2^53 on, distinct integers parse to the same double.
    if (const auto number = parse_number(text); number && std::abs(*number) < 0x1p53) {
      hashes[i] = std::hash<double>()(*number);
    } else {
      hashes[i] = hash_normalized_text(text);
      is_long[i] = is_long_text(text);
    }
  }
  ColumnProfiler profiler(builder, hashes);
  std::vector statistics{profiler.profile_column(labels)};
  statistics.front().use = ColumnUse::kData;
  for (const auto& [name, column] : builder.fields.columns) {
    if (name == builder.keys.label || builder.keys.is_metadata(name)) continue;
    statistics.push_back(profiler.profile_column(column));
    statistics.back().is_split_key = name == builder.keys.split_by;
    if (statistics.back().is_split_key) statistics.back().use = ColumnUse::kData;
  }
  return {&builder.fields, std::move(hashes), std::move(is_long), std::move(statistics)};
}

bool has_clearly_distinct_rows(const TableStatistics& table) {
  std::vector<ColumnStatistics> columns(table.columns.begin() + 1, table.columns.end());
  std::erase_if(columns,
                [](const ColumnStatistics& column) { return column.use != ColumnUse::kData; });
  std::ranges::sort(columns, std::greater(), &ColumnStatistics::match_probability);
  const auto row_count = narrow<std::uint32_t>(table.fields->size());
  // Omitting a column leaves one of two disjoint sets of columns complete.
  for (int set = 0; set < 2; ++set) {
    std::vector<std::uint64_t> hashes(row_count);
    for (double pair_count = 0.5 * row_count * row_count; pair_count > kMaxChancePairCount;
         columns.pop_back()) {
      if (columns.empty()) return false;
      pair_count *= columns.back().match_probability;
      for (std::uint32_t row = 0; row < row_count; ++row) {
        hashes[row] = Random{hashes[row]}.draw_bits();
        for (const Symbol value : (*columns.back().values)[row])
          hashes[row] += table.value_hashes[to_index(value)];
      }
    }
    if (!std::ranges::equal(find_first_equal_keys(hashes), std::views::iota(0U, row_count)))
      return false;
  }
  return true;
}

double compute_index_match_probability(const RaggedArray<SparseEntry>& rows,
                                       double sufficient_bound) {
  double product = 1;
  for (const std::uint32_t max_index :
       {4U, 64U, 1024U, std::numeric_limits<std::uint32_t>::max()}) {
    product = multiply_index_match_probabilities(rows, max_index);
    if (product < sufficient_bound) break;
  }
  return product;
}

}  // namespace foldgrid
