#include <algorithm>
#include <format>
#include <ranges>

#include "grid/leaks/column_names.hpp"
#include "grid/leaks/detectors.hpp"

namespace foldgrid {
namespace {

/// The period of each row, given the `dates` by code - 1.
EncodedColumn encode_periods(std::span<const std::uint32_t> codes,
                             std::span<const std::chrono::sys_days> dates, const Period& period) {
  const std::chrono::sys_days origin = period.get_start(std::ranges::min(dates));
  std::vector<std::uint32_t> keys;
  for (const std::uint32_t code : codes) {
    keys.push_back(
        code == kMissingCode
            ? 0
            : narrow<std::uint32_t>((period.get_start(dates[code - 1]) - origin).count() + 1));
  }
  return encode_keys(std::move(keys));
}

/// A gradual trend, as of a birth date, is a real feature unless it nearly determines the label.
bool has_period_effect(const ColumnSummary& periods) {
  constexpr double kMinStrength = 0.05;
  constexpr double kMinTrendStrength = 0.48;
  return periods.is_significant() &&
         periods.strength >= (periods.has_smooth_trend() ? kMinTrendStrength : kMinStrength);
}

std::optional<Leak> detect_date_period(const ColumnSummary& column) {
  const auto dates = parse_dates(column.values);
  if (!dates) return std::nullopt;
  std::optional<Leak> best_leak;
  double best_evidence = 0;
  for (const Period& period : get_periods()) {
    const ColumnSummary periods(encode_periods(column.codes, *dates, period), column.sample);
    if (periods.get_log_evidence() <= best_evidence) continue;
    best_evidence = periods.get_log_evidence();
    best_leak.reset();
    if (!has_period_effect(periods) || periods.is_nested_in_groups()) continue;
    if (periods.value_count == column.value_count) {
      best_leak = make_subject_leak(column, LeakKind::kSubject, periods,
                                    std::format("rows that share {:?}", column.name));
      continue;
    }
    const std::string_view unit = period.name.substr(0, period.name.find('-'));
    best_leak = make_subject_leak(periods, LeakKind::kPeriod, periods,
                                  std::format("rows of one {} of {:?}", unit, column.name));
    best_leak->column = column.name;
    best_leak->period = &period;
  }
  return best_leak;
}

std::optional<Leak> detect_split_period(const ColumnSummary& years, const ColumnSummary& subyears) {
  constexpr double kMinStrength = 0.48;
  // Over ten times the days of 1,000 years: such columns are no calendar fields.
  constexpr std::size_t kMaxPeriodCount = 1U << 22U;
  if (std::size_t{years.value_count} * subyears.value_count > kMaxPeriodCount) return std::nullopt;
  std::vector<std::uint32_t> keys;
  for (const auto [year, subyear] : std::views::zip(years.codes, subyears.codes)) {
    keys.push_back(year * (subyears.value_count + 1) + subyear + 1);
  }
  const ColumnSummary periods(encode_keys(std::move(keys)), years.sample);
  // A seasonal effect is a real feature, and the year adds nothing to it.
  if (periods.strength < kMinStrength || periods.is_nested_in_groups() ||
      periods.get_log_evidence() < subyears.get_log_evidence() + years.sample.min_log_evidence) {
    return std::nullopt;
  }
  return make_subject_leak(years, LeakKind::kSubject, periods,
                           std::format("rows that share {:?} and {:?}", years.name, subyears.name));
}

}  // namespace

std::optional<Leak> detect_period(const ColumnSummary& column,
                                  std::span<const ColumnSummary> columns) {
  constexpr std::size_t kMaxSubyearColumnCount = 4;
  if (column.value_count < 2 || !column.is_mostly_filled()) return std::nullopt;
  if (auto leak = detect_date_period(column)) return leak;
  if (!is_year_name(column.name)) return std::nullopt;
  for (std::size_t count = 0; const ColumnSummary& subyears : columns) {
    if (!is_subyear_name(subyears.name) || ++count > kMaxSubyearColumnCount) continue;
    if (auto leak = detect_split_period(column, subyears)) return leak;
  }
  return std::nullopt;
}

}  // namespace foldgrid
