#include "task/calendar.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ranges>

#include "core/text.hpp"

namespace foldgrid {
namespace {

using std::chrono::sys_days;

/// The parts of a date as written, before the order of its numbers is known.
struct DateFields {
  std::vector<std::string_view> numbers;
  /// From a month name or a quarter; 0 if there is neither.
  unsigned month = 0;
  /// From "W05"; 0 if absent.
  int week = 0;
};

enum class DateOrder { kYearMonthDay, kDayMonthYear, kMonthDayYear };

/// The position, from 1, of the name that `word` abbreviates; 0 if there is none.
unsigned find_calendar_name(std::string_view word, std::span<const std::string_view> names) {
  const auto match = std::ranges::find_if(names, [&](std::string_view name) {
    return word.size() >= 3 &&
           std::ranges::equal(name.substr(0, word.size()), word, {}, {}, absl::ascii_tolower);
  });
  return match == names.end() ? 0 : static_cast<unsigned>(match - names.begin()) + 1;
}

/// Removes the next run of ASCII digits or of ASCII letters from `text`, and returns it.
std::string_view consume_date_token(std::string_view& text) {
  text.remove_prefix(std::ranges::find_if(text, absl::ascii_isalnum) - text.begin());
  if (text.empty()) return {};
  const auto is_token_character =
      absl::ascii_isdigit(text[0]) ? absl::ascii_isdigit : absl::ascii_isalpha;
  const std::string_view token(text.begin(), std::ranges::find_if_not(text, is_token_character));
  text.remove_prefix(token.size());
  return token;
}

std::optional<DateFields> split_date(std::string_view text) {
  static constexpr std::array<std::string_view, 12> kMonths{
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  static constexpr std::array<std::string_view, 7> kWeekdays{
      "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};
  static constexpr std::array<std::string_view, 6> kIgnoredTokens{"st", "nd", "rd",
                                                                  "th", "of", "at"};
  DateFields fields;
  for (std::string_view token; !(token = consume_date_token(text)).empty();) {
    if (token == "T" || text.starts_with(':')) {
      // C's asctime puts the year after the time of day.
      if (fields.month != 0 && fields.numbers.size() == 1) {
        fields.numbers.push_back(text.substr(text.rfind(' ') + 1));
      }
      break;
    }
    if (absl::ascii_isdigit(token[0])) {
      fields.numbers.push_back(token);
    } else if (const unsigned month = find_calendar_name(token, kMonths)) {
      fields.month = month;
    } else if (token == "Q" || token == "q" || token == "W" || token == "w") {
      const bool is_quarter = absl::ascii_tolower(token[0]) == 'q';
      const long number = parse_integer(consume_date_token(text)).value_or(0);
      if (number < 1 || number > (is_quarter ? 4 : 53)) return std::nullopt;
      fields.month = is_quarter ? static_cast<unsigned>(3 * number - 2) : 1;
      fields.week = is_quarter ? 0 : static_cast<int>(number);
    } else if (find_calendar_name(token, kWeekdays) == 0 &&
               !std::ranges::contains(kIgnoredTokens, token)) {
      return std::nullopt;
    }
  }
  return fields;
}

std::optional<sys_days> make_date(std::string_view year_text, long month, long day) {
  constexpr long kMinYear = 1600;
  constexpr long kMaxYear = 2200;
  // POSIX strptime's rule for %y.
  constexpr long kPivotYear = 69;
  long year = parse_integer(year_text).value_or(-kMinYear);
  if (year_text.size() == 2) year += year < kPivotYear ? 2000 : 1900;
  if (year < kMinYear || year > kMaxYear || month < 1 || month > 12 || day < 1 || day > 31) {
    return std::nullopt;
  }
  const auto date =
      std::chrono::year(static_cast<int>(year)) / static_cast<int>(month) / static_cast<int>(day);
  return date.ok() ? std::optional(sys_days(date)) : std::nullopt;
}

long parse_date_number(std::string_view digits) { return parse_integer(digits).value_or(0); }

/// YYYYMM, YYYYMMDD with or without a time of day, or Unix time in seconds or milliseconds.
std::optional<sys_days> parse_compact_date(std::string_view digits) {
  constexpr long kMaxUnixSeconds = 2'200'000'000;
  const std::size_t size = digits.size();
  if (size == 10 || size == 13) {
    const std::chrono::seconds unix_seconds(parse_date_number(digits.substr(0, 10)));
    if (digits[0] == '0' || unix_seconds.count() > kMaxUnixSeconds) return std::nullopt;
    return sys_days(std::chrono::floor<std::chrono::days>(unix_seconds));
  }
  if (size != 6 && size != 8 && size != 12 && size != 14) return std::nullopt;
  return make_date(digits.substr(0, 4), parse_date_number(digits.substr(4, 2)),
                   size == 6 ? 1 : parse_date_number(digits.substr(6, 2)));
}

std::optional<sys_days> parse_date(std::string_view text, DateOrder order) {
  const std::optional<DateFields> fields = split_date(text);
  if (!fields || fields->numbers.empty() || fields->numbers.size() > 3) return std::nullopt;
  const std::vector<std::string_view>& numbers = fields->numbers;
  if (fields->month == 0 && numbers.size() == 1) return parse_compact_date(numbers[0]);

  const bool is_year_first = order == DateOrder::kYearMonthDay;
  const std::string_view year = is_year_first ? numbers.front() : numbers.back();
  const auto values = std::span(numbers).subspan(is_year_first ? 1 : 0, numbers.size() - 1) |
                      std::views::transform(parse_date_number);
  if (fields->month != 0) {
    if (values.size() > 1) return std::nullopt;
    const auto date = make_date(year, fields->month, values.empty() ? 1 : values[0]);
    if (!date || fields->week == 0) return date;
    return *date + std::chrono::weeks(fields->week - 1);
  }
  if (values.size() == 1) {
    // "2020.5" is a decimal number, and "10-12" a range.
    if (year.size() != 4 || text.contains('.') || text.contains(',')) return std::nullopt;
    return make_date(year, values[0], 1);
  }
  const bool is_day_first = order == DateOrder::kDayMonthYear;
  return make_date(year, values[is_day_first ? 1 : 0], values[is_day_first ? 0 : 1]);
}

}  // namespace

std::optional<std::vector<sys_days>> parse_dates(std::span<const std::string_view> texts) {
  std::optional<std::vector<sys_days>> best_dates;
  long best_distance = 0;
  for (const DateOrder order :
       {DateOrder::kYearMonthDay, DateOrder::kDayMonthYear, DateOrder::kMonthDayYear}) {
    std::vector<sys_days> dates;
    long distance = 0;
    for (const std::string_view text : texts) {
      const std::optional<sys_days> date = parse_date(text, order);
      if (!date) break;
      if (!dates.empty()) distance += std::abs((*date - dates.back()).count());
      dates.push_back(*date);
    }
    if (dates.size() < texts.size() || (best_dates && distance >= best_distance)) continue;
    best_dates = std::move(dates);
    best_distance = distance;
  }
  return best_dates;
}

sys_days Period::get_start(sys_days date) const {
  if (day_count == 1) return date;
  if (day_count > 0) return date - (std::chrono::weekday(date) - first_weekday);
  const std::chrono::year_month_day fields(date);
  const int month_index = static_cast<int>(static_cast<unsigned>(fields.month())) - 1;
  return fields.year() / (month_index - month_index % month_count + 1) / 1;
}

std::span<const Period> get_periods() {
  static constexpr std::array<Period, 11> kPeriods{
      {{"day", 1},
       {"week", 7},
       {"week-tuesday", 7, 0, std::chrono::Tuesday},
       {"week-wednesday", 7, 0, std::chrono::Wednesday},
       {"week-thursday", 7, 0, std::chrono::Thursday},
       {"week-friday", 7, 0, std::chrono::Friday},
       {"week-saturday", 7, 0, std::chrono::Saturday},
       {"week-sunday", 7, 0, std::chrono::Sunday},
       {"month", 0, 1},
       {"quarter", 0, 3},
       {"year", 0, 12}}};
  return kPeriods;
}

}  // namespace foldgrid
