#include "task/temporal/time_value.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <string>

#include "core/text.hpp"

namespace foldgrid {
namespace {

namespace chrono = std::chrono;

/// Each of these two advances `text` only if it succeeds.
bool consume_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::optional<int> consume_number(std::string_view& text, std::size_t digit_count) {
  const std::string_view digits = text.substr(0, digit_count);
  if (digits.size() < digit_count || !std::ranges::all_of(digits, absl::ascii_isdigit)) return {};
  text.remove_prefix(digit_count);
  return static_cast<int>(*parse_integer(digits));
}

/// A named part of a year (in months) or of a day (in hours).
struct TimePart {
  std::string_view name;
  int begin = 0;
  int end = 0;
};

constexpr std::array kPartsOfYear = std::to_array<TimePart>(
    {{"Q1", 0, 3}, {"Q2", 3, 6}, {"Q3", 6, 9}, {"Q4", 9, 12}, {"H1", 0, 6}, {"H2", 6, 12}});
constexpr std::array kSeasons =
    std::to_array<TimePart>({{"SP", 2, 5}, {"SU", 5, 8}, {"FA", 8, 11}, {"WI", 11, 14}});
constexpr std::array kPartsOfDay = std::to_array<TimePart>(
    {{"MO", 4, 12}, {"MI", 11, 13}, {"AF", 12, 18}, {"EV", 17, 21}, {"NI", 21, 24}, {"DT", 6, 18}});
/// The Japanese fiscal year, which is the paper's, starts in April.
constexpr int kFiscalYearOffset = 3;

/// Months count from 0, the January of `year`.
TimeInterval make_month_interval(int year, int begin, int end) {
  const auto get_month_start = [year](int month) {
    return chrono::sys_days((chrono::year(year) / chrono::January + chrono::months(month)) / 1);
  };
  return {get_month_start(begin), get_month_start(end)};
}

/// Parses what follows a date: nothing, or T and a time or a part of the day. Ignores time zones.
std::optional<TimeInterval> parse_day_suffix(chrono::sys_days day, std::string_view text) {
  TimeInterval interval{day, day + chrono::days(1)};
  if (text.empty()) return interval;
  if (!consume_prefix(text, "T")) return std::nullopt;
  for (const auto [name, begin, end] : kPartsOfDay) {
    if (!consume_prefix(text, name)) continue;
    return TimeInterval{day + chrono::hours(begin), day + chrono::hours(end)};
  }
  for (const chrono::seconds unit :
       {chrono::seconds(3600), chrono::seconds(60), chrono::seconds(1)}) {
    const auto count = consume_number(text, 2);
    if (!count) break;
    interval = {interval.begin + *count * unit, interval.begin + (*count + 1) * unit};
    consume_prefix(text, ":");
  }
  return interval;
}

/// Parses what follows the W of an ISO week: its number, then a day or WE for the weekend.
std::optional<TimeInterval> parse_week_suffix(int year, std::string_view text) {
  constexpr int kMaxWeekNumber = 53;
  if (consume_prefix(text, "X")) return make_month_interval(year, 0, 12);
  auto week = consume_number(text, 2);
  if (!week) week = consume_number(text, 1);
  if (!week || *week > kMaxWeekNumber) return std::nullopt;

  // Week 1 contains 4 January.
  const chrono::sys_days january_fourth = chrono::year(year) / chrono::January / 4;
  const chrono::sys_days monday = january_fourth -
                                  (chrono::weekday(january_fourth) - chrono::Monday) +
                                  chrono::weeks(*week - 1);
  const chrono::sys_days next_monday = monday + chrono::weeks(1);
  consume_prefix(text, "-");
  if (consume_prefix(text, "WE")) return TimeInterval{next_monday - chrono::days(2), next_monday};
  const auto day = consume_number(text, 1);
  if (!day) return TimeInterval{monday, next_monday};
  return *day >= 1 && *day <= 7 ? parse_day_suffix(monday + chrono::days(*day - 1), text)
                                : std::nullopt;
}

std::optional<TimeInterval> parse_year_suffix(int year, int first_month, std::string_view text) {
  consume_prefix(text, "-");
  if (text.empty() || consume_prefix(text, "X") || consume_prefix(text, "QX") ||
      consume_prefix(text, "HX")) {
    return make_month_interval(year, first_month, first_month + 12);
  }
  for (const auto [name, begin, end] : kPartsOfYear) {
    if (!consume_prefix(text, name)) continue;
    return make_month_interval(year, first_month + begin, first_month + end);
  }
  for (const TimePart& part : kSeasons) {
    if (consume_prefix(text, part.name)) return make_month_interval(year, part.begin, part.end);
  }
  if (consume_prefix(text, "W")) return parse_week_suffix(year, text);

  const auto month = consume_number(text, 2);
  if (!month || !chrono::month(*month).ok()) return std::nullopt;
  if (*month <= first_month) ++year;
  consume_prefix(text, "-");
  const auto day = consume_number(text, 2);
  if (!day) return make_month_interval(year, *month - 1, *month);
  const chrono::year_month_day date = chrono::year(year) / *month / *day;
  return date.ok() ? parse_day_suffix(date, text) : std::nullopt;
}

}  // namespace

std::optional<TimeInterval> parse_time_interval(std::string_view value) {
  const std::string uppercase_value = absl::AsciiStrToUpper(std::string(value));
  std::string_view text = uppercase_value;
  const bool is_fiscal = consume_prefix(text, "FY");
  const bool is_bc = consume_prefix(text, "BC");
  const auto to_calendar_year = [&](int year) { return is_bc ? 1 - year : year; };
  if (const auto year = consume_number(text, 4)) {
    return parse_year_suffix(to_calendar_year(*year), is_fiscal ? kFiscalYearOffset : 0, text);
  }

  // A decade (199 or 199X), a century or a millennium.
  for (int digit_count = 3, year_count = 10; digit_count > 0; --digit_count, year_count *= 10) {
    const auto number = consume_number(text, digit_count);
    if (!number) continue;
    if (is_fiscal || !(text.empty() || consume_prefix(text, "X"))) break;
    const int first_year = to_calendar_year(*number * year_count + (is_bc ? year_count - 1 : 0));
    return make_month_interval(first_year, 0, 12 * year_count);
  }
  return std::nullopt;
}

std::string_view compute_dct_order(std::string_view value, std::string_view creation_value) {
  if (value == "PAST_REF") return "BEFORE";
  if (value == "PRESENT_REF") return "OVERLAP";
  if (value == "FUTURE_REF") return "AFTER";
  const auto time = parse_time_interval(value);
  const auto creation_interval = parse_time_interval(creation_value);
  if (!time || !creation_interval) return {};
  if (time->end <= creation_interval->begin) return "BEFORE";
  return creation_interval->end <= time->begin ? "AFTER" : "OVERLAP";
}

}  // namespace foldgrid
