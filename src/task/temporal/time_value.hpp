#pragma once

#include <chrono>
#include <optional>
#include <string_view>

namespace foldgrid {

/// The half-open interval [`begin`, `end`), in the local time of the text.
struct TimeInterval {
  std::chrono::sys_seconds begin;
  std::chrono::sys_seconds end;
};

/// The interval that a TIMEX3 `value` denotes. An X widens it to the enclosing known unit
/// (2001-XX-XX is 2001). nullopt for a duration, an unknown year or a malformed value.
std::optional<TimeInterval> parse_time_interval(std::string_view value);

/// The order of `value` relative to `creation_value`: "BEFORE", "OVERLAP", "AFTER" or, if
/// undetermined, empty.
std::string_view compute_dct_order(std::string_view value, std::string_view creation_value);

}  // namespace foldgrid
