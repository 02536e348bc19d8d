#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "grid/leaks/column_names.hpp"
#include "grid/leaks/detectors.hpp"

namespace foldgrid {
namespace {

/// How many neighbours in the ascending `numbers` differ by the greatest common divisor of all
/// differences.
std::size_t count_consecutive_pairs(std::span<const double> numbers) {
  std::vector<std::int64_t> gaps;
  std::int64_t step = 0;
  for (std::size_t i = 1; i < numbers.size(); ++i) {
    gaps.push_back(static_cast<std::int64_t>(numbers[i] - numbers[i - 1]));
    step = std::gcd(step, gaps.back());
  }
  return std::ranges::count(gaps, step);
}

/// A lenient Kolmogorov-Smirnov test of the ascending `numbers` against the uniform distribution.
bool is_approximately_uniform(std::span<const double> numbers) {
  const double tolerance = 0.1 + 1 / std::sqrt(numbers.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const double quantile = (numbers[i] - numbers.front()) / (numbers.back() - numbers.front());
    if (std::abs(quantile - static_cast<double>(i) / static_cast<double>(numbers.size() - 1)) >
        tolerance)
      return false;
  }
  return true;
}

/// Whether `column` holds years, or is one of the coordinates `x` and `y`.
bool is_named_measurement(const ColumnSummary& column, std::span<const ColumnSummary> columns) {
  constexpr double kMinYear = 1000;
  constexpr double kMaxYear = 2200;
  const std::vector<double>& numbers = column.numbers;
  if (is_year_name(column.name)) return numbers.front() >= kMinYear && numbers.back() <= kMaxYear;
  // "X" is excluded, as R gives that name to its row names.
  return (column.name == "x" || column.name == "y") &&
         numbers.back() > static_cast<double>(numbers.size()) &&
         std::ranges::contains(columns, column.name == "x" ? "y" : "x", &ColumnSummary::name);
}

}  // namespace

bool is_row_index(const ColumnSummary& column, std::span<const ColumnSummary> columns) {
  constexpr std::size_t kMinRowCount = 10;
  constexpr double kMaxIndex = 1e18;
  const std::vector<double>& numbers = column.numbers;
  if (numbers.size() < kMinRowCount || !column.is_mostly_filled() || numbers.front() < 0 ||
      numbers.back() > kMaxIndex || !column.is_integer() || is_named_measurement(column, columns)) {
    return false;
  }
  constexpr double kMaxLeadingGapCount = 8;
  const double mean_gap = (numbers.back() - numbers.front()) / (column.value_count - 1);
  const bool is_start_near_zero = numbers.front() <= kMaxLeadingGapCount * mean_gap;
  if (numbers.size() < column.filled_count) {
    // Concatenated data frames repeat their indices.
    constexpr std::size_t kMaxRepeatCount = 4;
    return is_index_name(column.name) && numbers.front() <= 1 &&
           kMaxRepeatCount * numbers.size() >= column.filled_count;
  }
  // R names an unnamed column "X".
  if (is_index_name(column.name) || (column.name == "X" && is_start_near_zero)) return true;

  // Two measurements are equal half as often as they are consecutive, so n consecutive pairs
  // without any tie have probability (2/3)^n: 1% for 12, and one in a million for 34.
  const std::size_t min_pair_count = std::min(numbers.size() - 1, is_start_near_zero ? 12UZ : 34UZ);
  if (count_consecutive_pairs(numbers) >= min_pair_count) return true;

  const std::vector<std::uint32_t>& codes = column.codes;
  return (std::ranges::is_sorted(codes) || std::ranges::is_sorted(codes, std::greater())) &&
         is_approximately_uniform(numbers);
}

}  // namespace foldgrid
