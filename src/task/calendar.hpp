#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace foldgrid {

/// One date per element of `texts`, or nullopt unless all are dates or timestamps. The time of day
/// and the time zone are ignored; a month, quarter or numbered week gives its first day. Where
/// several orders of day, month and year are valid for all of `texts`, the one that puts
/// consecutive elements closest together is used.
std::optional<std::vector<std::chrono::sys_days>> parse_dates(
    std::span<const std::string_view> texts);

/// A partition of the calendar.
struct Period {
  std::string_view name;
  /// The length, in exactly one of the two units.
  int day_count = 0;
  int month_count = 0;
  std::chrono::weekday first_weekday = std::chrono::Monday;

  /// The first day of the period that contains `date`.
  [[nodiscard]] std::chrono::sys_days get_start(std::chrono::sys_days date) const;
};

/// In ascending order of length.
std::span<const Period> get_periods();

}  // namespace foldgrid
