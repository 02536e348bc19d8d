#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>

#include <algorithm>
#include <format>
#include <ranges>

#include "grid/leaks/detectors.hpp"

namespace foldgrid {
namespace {

/// The token at `index` of `value`, after the preceding text if `includes_prefix`; empty if there
/// is none. A token is a run of letters followed by a run of digits.
std::string_view get_value_part(std::string_view value, std::size_t index, bool includes_prefix) {
  const auto is_letter = [](char c) { return absl::ascii_isalpha(c) || !absl::ascii_isascii(c); };
  const auto is_token_byte = [&](char c) { return is_letter(c) || absl::ascii_isdigit(c); };
  auto begin = value.begin();
  auto end = begin;
  for (std::size_t token = 0; token <= index; ++token) {
    begin = std::find_if(end, value.end(), is_token_byte);
    end = std::find_if_not(std::find_if_not(begin, value.end(), is_letter), value.end(),
                           absl::ascii_isdigit);
  }
  return {includes_prefix && begin != end ? value.begin() : begin, end};
}

EncodedColumn encode_value_parts(const EncodedColumn& column, std::size_t index,
                                 bool includes_prefix) {
  EncodedColumn parts;
  absl::flat_hash_map<std::string_view, std::uint32_t> codes_by_part{{"", kMissingCode}};
  std::vector<std::uint32_t> part_codes{kMissingCode};
  for (const std::string_view value : column.values) {
    const auto [entry, is_new] = codes_by_part.try_emplace(
        get_value_part(value, index, includes_prefix), parts.values.size() + 1);
    if (is_new) parts.values.push_back(entry->first);
    part_codes.push_back(entry->second);
  }
  for (const std::uint32_t code : column.codes) parts.codes.push_back(part_codes[code]);
  parts.value_count = narrow<std::uint32_t>(parts.values.size());
  return parts;
}

/// The pairs that occur, numbered in lexicographic order, under the name of `first`.
EncodedColumn encode_value_pairs(const EncodedColumn& first, const EncodedColumn& second) {
  std::vector<std::uint32_t> keys(first.codes.size());
  for (std::size_t row = 0; row < keys.size(); ++row) keys[row] = get_pair_key(first, second, row);
  EncodedColumn pairs = encode_keys(std::move(keys));
  pairs.name = first.name;
  return pairs;
}

/// Whether the pairs of values explain the labels well, and far better than their columns do.
bool has_pair_interaction(const ColumnSummary& first, const ColumnSummary& second) {
  constexpr double kMinStrength = 0.48;
  constexpr double kMinInteractionStrength = 0.2;
  constexpr std::size_t kMaxCellsPerRow = 4;
  const double min_strength =
      std::max(kMinStrength, first.strength + second.strength + kMinInteractionStrength);
  return min_strength <= 1 &&
         std::size_t{first.value_count} * second.value_count <=
             kMaxCellsPerRow * first.sample.size() &&
         measure_pair_strength(first, second) >= min_strength;
}

/// `number` identifies the subjects within each value of `site`.
std::optional<Leak> detect_nested_subject(const ColumnSummary& site, const ColumnSummary& number,
                                          std::span<const ColumnSummary> columns) {
  constexpr double kMinCorrelation = 0.2;
  constexpr std::uint32_t kMinValueCount = 12;
  const ColumnSummary pairs(encode_value_pairs(site, number), site.sample);
  if (pairs.value_count < std::max(kMinValueCount, 3 * pairs.distinct_label_count) ||
      !pairs.is_mostly_filled() || !pairs.is_mostly_repeated() || pairs.has_smooth_trend() ||
      !pairs.is_significant() || pairs.is_nested_in_groups()) {
    return std::nullopt;
  }
  const bool is_subject =
      measure_fingerprint(pairs, columns, number.name).correlation >= kMinCorrelation;
  return make_subject_leak(site.value_count > number.value_count ? site : number,
                           is_subject ? LeakKind::kSubject : LeakKind::kPossibleSubject, pairs,
                           std::format("rows that share {:?} and {:?}", site.name, number.name));
}

}  // namespace

std::optional<Leak> detect_embedded_subject(const ColumnSummary& column,
                                            SubjectDetector& detector) {
  constexpr std::size_t kMaxTokenCount = 8;
  const auto has_space = [](std::string_view value) { return value.contains(' '); };
  if (column.is_numeric() ||
      2 * std::ranges::count_if(column.values, has_space) >= column.value_count ||
      parse_dates(column.values)) {
    return std::nullopt;
  }
  std::optional<Leak> best_leak;
  for (std::size_t index = 0; index < kMaxTokenCount; ++index) {
    for (const bool includes_prefix : {false, true}) {
      if (includes_prefix && index == 0) continue;
      EncodedColumn part_column = encode_value_parts(column, index, includes_prefix);
      if (part_column.value_count == 0) return best_leak;
      if (part_column.value_count == column.value_count) continue;
      const ColumnSummary parts(std::move(part_column), column.sample);
      // A counter at the same index as a constant gives one frequent value among unique ones.
      const std::size_t repeated_value_count = std::ranges::count_if(
          parts.get_value_sizes(), [](std::uint32_t count) { return count > 1; });
      if (repeated_value_count <= parts.distinct_label_count) continue;
      const auto leak = detector.detect_subject(parts);
      if (!leak || (best_leak && leak->log_evidence <= best_leak->log_evidence)) continue;
      best_leak = {
          .column = column.name,
          .kind = LeakKind::kUngroupableSubject,
          .reason = std::format(
              "rows that share a part of {:?}, such as {:?}, tend to have the same label",
              column.name, parts.values.front()),
          .log_evidence = leak->log_evidence,
          .hint =
              "if that part names a subject, copy it to a new column and make that the `group`"};
    }
  }
  return best_leak;
}

std::optional<Leak> detect_subject_pair(std::span<const ColumnSummary* const> candidates,
                                        std::span<const ColumnSummary> columns) {
  constexpr std::size_t kMaxColumnCount = 16;
  constexpr std::size_t kMinNumberCount = 3;
  const auto is_discrete = [](const ColumnSummary* column) {
    return column->value_count >= 2 && 2 * column->value_count <= column->sample.size() &&
           !column->is_real_valued();
  };
  const auto discrete_columns = candidates | std::views::filter(is_discrete) |
                                std::views::take(kMaxColumnCount) | std::ranges::to<std::vector>();
  // The interaction is symmetric, so each pair is measured once.
  absl::flat_hash_map<std::pair<const ColumnSummary*, const ColumnSummary*>, bool> interactions;
  std::optional<Leak> best_leak;
  for (const ColumnSummary* number : discrete_columns) {
    if (number->value_count < kMinNumberCount || !number->has_identifier_values()) continue;
    for (const ColumnSummary* site : discrete_columns) {
      if (site == number) continue;
      const auto [entry, is_new] = interactions.try_emplace(std::minmax(site, number));
      if (is_new) entry->second = has_pair_interaction(*site, *number);
      if (!entry->second) continue;
      auto leak = detect_nested_subject(*site, *number, columns);
      if (leak && (!best_leak || leak->log_evidence > best_leak->log_evidence))
        best_leak = std::move(leak);
    }
  }
  return best_leak;
}

}  // namespace foldgrid
