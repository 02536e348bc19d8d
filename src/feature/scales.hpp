#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

/// How `bins` and `number` are fitted and applied.
namespace foldgrid {

/// A number and how often the training instances hold it.
struct CountedNumber {
  double value = 0;
  std::size_t count = 0;
};

/// The minimum of each bin but the first, ascending. Equal values share a bin, so each cut
/// goes to the change of value that is nearest to its quantile, and there may be fewer bins.
/// `numbers` ascend.
std::vector<double> fit_bins(std::span<const CountedNumber> numbers, std::uint32_t bin_count);

/// From 0 to the number of edges.
std::size_t find_bin(std::span<const double> edges, double value);

/// `<2`, `[2,4.5)` or `>=4.5`.
std::string format_bin_name(std::span<const double> edges, std::size_t bin);

/// The minimum and the maximum.
std::vector<double> fit_extremes(std::span<const CountedNumber> numbers);

/// Maps the extremes to -1 and 1, and clips what lies beyond them. Gives 0 if they are equal.
float scale_number(std::span<const double> extremes, double value);

}  // namespace foldgrid
