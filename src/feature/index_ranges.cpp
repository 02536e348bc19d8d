#include "feature/index_ranges.hpp"

#include <algorithm>
#include <format>
#include <optional>

#include "core/text.hpp"
#include "feature/numbering.hpp"

namespace foldgrid {
namespace {

std::optional<std::uint32_t> parse_range_bound(std::string_view text, std::uint32_t default_bound) {
  if (text.empty()) return default_bound;
  const auto value = parse_integer(text);
  if (!value || !std::in_range<std::uint32_t>(*value)) return std::nullopt;
  return static_cast<std::uint32_t>(*value);
}

std::vector<IndexRange> merge_ranges(std::vector<IndexRange> ranges) {
  std::ranges::sort(ranges, {}, &IndexRange::first);
  std::vector<IndexRange> merged_ranges;
  for (const IndexRange range : ranges) {
    if (merged_ranges.empty() || range.first > merged_ranges.back().last)
      merged_ranges.push_back(range);
    merged_ranges.back().last = std::max(merged_ranges.back().last, range.last);
  }
  return merged_ranges;
}

std::span<const SparseEntry> select_values_in_range(std::span<const SparseEntry> row,
                                                    IndexRange range) {
  if (row.empty() || row.back().index < range.first || row.front().index > range.last) return {};
  if (range.first <= row.front().index && row.back().index <= range.last) return row;
  const auto first = std::ranges::lower_bound(row, range.first, {}, &SparseEntry::index);
  const auto exceeds_range = [&](SparseEntry value) { return value.index > range.last; };
  return {first, std::find_if(first, row.end(), exceeds_range)};
}

}  // namespace

std::vector<IndexRange> parse_index_ranges(const TypeSpec& type) {
  if (type.templates.empty()) return {{0, UINT32_MAX}};
  std::vector<IndexRange> ranges;
  for (const std::string& range_text : type.templates) {
    const std::string_view text = trim(range_text);
    const std::size_t separator_index = text.find("..");
    const auto first = parse_range_bound(text.substr(0, separator_index), 0);
    const auto last = separator_index == text.npos
                          ? first
                          : parse_range_bound(text.substr(separator_index + 2), UINT32_MAX);
    if (!first || !last || *first > *last) {
      throw InputError(type.location,
                       std::format("\"{}\" in type \"{}\" is no range of indices; types of LIBSVM "
                                   "data read \"1..5000\", \"5001..\" or \"7\"",
                                   text, type.name));
    }
    ranges.push_back({*first, *last});
  }
  return merge_ranges(std::move(ranges));
}

ValueColumn make_index_column(const RaggedArray<SparseEntry>& rows,
                              std::span<const IndexRange> ranges) {
  ValueColumn column;
  column.rows.offsets.reserve(rows.size() + 1);
  std::vector<std::span<const SparseEntry>> runs;
  std::size_t item_count = 0;
  std::uint32_t max_index = 0;
  bool has_reals = false;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const IndexRange range : ranges) {
      const auto values = select_values_in_range(rows[row], range);
      if (values.empty()) continue;
      runs.push_back(values);
      item_count += values.size();
      max_index = std::max(max_index, values.back().index);
      has_reals = has_reals ||
                  std::ranges::any_of(values, [](SparseEntry entry) { return entry.value != 1; });
    }
    column.rows.offsets.push_back(narrow<std::uint32_t>(item_count));
  }

  column.rows.items.reserve(item_count);
  column.reals.reserve(has_reals ? item_count : 0);
  KeyNumbering indices(max_index + std::uint64_t{1}, item_count);
  for (const auto run : runs) {
    for (const SparseEntry value : run) {
      column.rows.items.push_back(indices.get_number(value.index));
      if (has_reals) column.reals.push_back(value.value);
    }
  }
  column.values = std::make_shared<const ColumnValues>(
      ColumnValues{.texts = {}, .keys = std::move(indices).take_keys()});
  return column;
}

void warn_of_unused_indices(const Fields& fields, std::span<const TypeSpec> types,
                            Notices& notices) {
  std::vector<IndexRange> used_ranges;
  for (const TypeSpec& type : types) used_ranges.append_range(parse_index_ranges(type));
  used_ranges = merge_ranges(std::move(used_ranges));
  if (!used_ranges.empty() && used_ranges.front().first == 0 &&
      used_ranges.front().last == UINT32_MAX)
    return;

  std::size_t unused_count = 0;
  std::string first_example;
  for (std::size_t row = 0; row < fields.sparse_rows.size(); ++row) {
    auto range = used_ranges.begin();
    for (const SparseEntry& value : fields.sparse_rows[row]) {
      if (range != used_ranges.end() && range->last < value.index) {
        range =
            std::ranges::lower_bound(range, used_ranges.end(), value.index, {}, &IndexRange::last);
      }
      if (range != used_ranges.end() && range->first <= value.index) continue;
      if (unused_count++ == 0)
        first_example = std::format("{} at {}", value.index, to_string(fields.get_location(row)));
    }
  }
  if (unused_count > 0) {
    notices.warn(std::format("values whose index is in no feature type: {} ({})", unused_count,
                             first_example));
  }
}

}  // namespace foldgrid
