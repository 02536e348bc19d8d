#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "analysis/stats/p_value.hpp"
#include "core/text.hpp"

/// Formats numbers and lists for human-readable output.
namespace foldgrid::analysis {

/// `none`, `1,200`
std::string format_count_or_none(std::uint64_t count);
/// `fraction` as a percentage, without the percent sign: `85.27`.
std::string format_percent(double fraction);
/// A difference of fractions in percentage points: `+1.20`.
std::string format_points(double difference);
/// `[-0.41, +2.83]`
std::string format_points(Interval interval);
/// `0.0525` or `1.74e-602`, with `digit_count` significant digits.
std::string to_string(PValue p, int digit_count);
/// Two significant digits, or four if rounding could cross kAlpha.
std::string format_p_value(PValue p);
std::string capitalize(std::string text);
/// `a, b and c`, or `a, b and 7 more` if there are more than `max_count` items.
std::string format_list(std::span<const std::string> items, std::size_t max_count = 6);

}  // namespace foldgrid::analysis
