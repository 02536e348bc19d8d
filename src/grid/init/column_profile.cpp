#include "grid/init/column_profile.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/text.hpp"
#include "feature/amounts.hpp"

namespace foldgrid {
namespace {

/// With fewer rows, all values may be distinct by chance.
constexpr std::size_t kMinUniqueRowCount = 10;

/// Clears the formats of `profile` that `text` violates. Returns whether `text` is a number.
bool update_number_formats(std::string_view text, ColumnProfile& profile) {
  // A leading zero marks a code, such as the postcode 02134.
  const bool is_integer = parse_integer(text).has_value();
  const bool is_code = is_integer && text.size() > 2 && text.front() == '0';
  if (is_integer && !is_code) return true;
  const bool is_number_candidate = !is_code && std::ranges::any_of(text, [](char c) {
    return absl::ascii_isdigit(c) || !absl::ascii_isascii(c);
  });
  const bool is_float = is_number_candidate && parse_number(text);
  if (!is_float && is_missing_mark(text)) return false;

  const bool is_point_amount = is_float || (is_number_candidate && normalize_amount(text, '.'));
  const bool is_comma_amount = is_number_candidate &&
                               (profile.allows_decimal_comma || !is_point_amount) &&
                               normalize_amount(text, ',');
  profile.is_all_integer = false;
  profile.is_all_float &= is_float;
  profile.allows_decimal_point &= is_point_amount;
  profile.allows_decimal_comma &= is_comma_amount;
  if (!profile.allows_decimal_point && !profile.allows_decimal_comma &&
      profile.first_non_number.empty()) {
    profile.first_non_number = text;
  }
  return is_point_amount || is_comma_amount;
}

void update_date_counts(std::string_view text, ColumnProfile& profile) {
  constexpr std::size_t kDateBytes = 10;
  std::string shape(text.substr(0, kDateBytes));
  for (char& c : shape) {
    if (absl::ascii_isdigit(c)) c = '0';
    if (c == '/' || c == '.') c = '-';
  }
  if (shape == "0000-00-00") ++profile.year_first_count;
  if (text.size() > kDateBytes) return;
  constexpr std::array kYearLastShapes{"00-00-0000", "0-00-0000", "00-0-0000", "0-0-0000"};
  if (std::ranges::find(kYearLastShapes, shape) != kYearLastShapes.end()) ++profile.year_last_count;
}

void update_text_counts(std::string_view text, ColumnProfile& profile) {
  constexpr std::size_t kMinUnspacedTextBytes = 18;
  const auto space_count = std::ranges::count(text, ' ');
  const auto non_ascii_count =
      std::ranges::count_if(text, [](char c) { return !absl::ascii_isascii(c); });
  profile.space_count += space_count;
  if (space_count > 0 || std::cmp_greater_equal(non_ascii_count, kMinUnspacedTextBytes))
    ++profile.phrase_count;
}

}  // namespace

bool ColumnProfile::is_text() const {
  constexpr std::size_t kMinSpacesPerSentence = 3;
  return 2 * phrase_count > distinct_count &&
         (2 * distinct_count > filled_count ||
          space_count >= kMinSpacesPerSentence * distinct_count);
}

bool ColumnProfile::is_unique() const {
  return distinct_count == filled_count && filled_count >= kMinUniqueRowCount;
}

ColumnProfiles profile_columns(const Task& task) {
  const Vocabulary& strings = task.fields.corpus.strings;
  ColumnProfiles profiles;
  std::vector<bool> is_seen(strings.size());
  for (const auto& [name, column] : task.fields.columns) {
    ColumnProfile& profile = profiles[name];
    profile.filled_count = column.offsets[task.train_count];
    for (std::size_t item = 0; item < column.items.size(); ++item) {
      const Symbol value = column.items[item];
      if (is_seen[to_index(value)]) continue;
      is_seen[to_index(value)] = true;
      const bool is_number = update_number_formats(strings[value], profile);
      if (item >= profile.filled_count) continue;
      ++profile.distinct_count;
      if (is_number) {
        ++profile.number_count;
      } else {
        update_date_counts(strings[value], profile);
        update_text_counts(strings[value], profile);
      }
    }
    for (const Symbol value : column.items) is_seen[to_index(value)] = false;
  }
  return profiles;
}

}  // namespace foldgrid
