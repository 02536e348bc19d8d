#include "analysis/document/formatting.hpp"

#include <cctype>
#include <format>

namespace foldgrid::analysis {

std::string format_count_or_none(std::uint64_t count) {
  return count == 0 ? "none" : format_count(count);
}

std::string format_percent(double fraction) { return std::format("{:.2f}", 100 * fraction); }

std::string format_points(double difference) {
  return std::abs(difference) < 1e-12 ? "0.00" : std::format("{:+.2f}", 100 * difference);
}

std::string format_points(Interval interval) {
  return std::format("[{}, {}]", format_points(interval.low), format_points(interval.high));
}

std::string to_string(PValue p, int digit_count) {
  if (p.get_value() >= 1e-3) return std::format("{:.{}g}", p.get_value(), digit_count);
  double exponent = std::floor(p.get_log10());
  const double scale = std::pow(10.0, digit_count - 1);
  double mantissa = std::round(std::pow(10.0, p.get_log10() - exponent) * scale) / scale;
  if (mantissa >= 10) {
    mantissa /= 10;
    exponent += 1;
  }
  return std::format("{:.{}f}e{:.0f}", mantissa, digit_count - 1, exponent);
}

std::string format_p_value(PValue p) {
  return to_string(p, std::abs(p.get_value() - kAlpha) < 1e-3 ? 4 : 2);
}

std::string capitalize(std::string text) {
  if (!text.empty()) text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

std::string format_list(std::span<const std::string> items, std::size_t max_count) {
  std::string text;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i == max_count)
      return std::format("{} and {} more", text, format_count(items.size() - max_count));
    if (i > 0) text += i + 1 == items.size() ? " and " : ", ";
    text += items[i];
  }
  return text;
}

}  // namespace foldgrid::analysis
