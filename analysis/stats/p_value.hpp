#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

namespace foldgrid::analysis {

/// The significance level of every verdict; intervals have a coverage of 1 - kAlpha.
inline constexpr double kAlpha = 0.05;

/// A probability held as its natural logarithm, so that it never rounds to 0.
struct PValue {
  double log = 0;

  /// Both clamp the result to at most 1.
  static PValue from_log(double logarithm) { return {std::min(logarithm, 0.0)}; }
  static PValue from_value(double probability) { return from_log(std::log(probability)); }

  [[nodiscard]] double get_value() const { return std::exp(log); }
  [[nodiscard]] double get_log10() const { return log / std::numbers::ln10; }
  [[nodiscard]] PValue multiply(double factor) const { return from_log(log + std::log(factor)); }
  [[nodiscard]] bool is_significant() const { return log < std::log(kAlpha); }

  auto operator<=>(const PValue&) const = default;
};

/// The minimum p of a paired permutation test: the data and their complete swap are always extreme.
inline PValue get_min_p(std::size_t unit_count) {
  return PValue::from_log((1 - static_cast<double>(unit_count)) * std::numbers::ln2);
}

struct Interval {
  double low = 0;
  double high = 0;
};

}  // namespace foldgrid::analysis
