#include "feature/scales.hpp"

#include <algorithm>
#include <format>

#include "core/text.hpp"

namespace foldgrid {

std::vector<double> fit_bins(std::span<const CountedNumber> numbers, std::uint32_t bin_count) {
  // Each position where the value changes, with the count of the values below it.
  std::vector<CountedNumber> cuts;
  cuts.reserve(numbers.size());
  std::size_t total_count = 0;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    // Adding zero turns -0 into 0, whichever of the two was sorted first.
    if (i > 0 && numbers[i].value != numbers[i - 1].value) {
      cuts.push_back({numbers[i].value + 0.0, total_count});
    }
    total_count += numbers[i].count;
  }

  std::vector<double> edges;
  std::size_t cut_index = 0;
  for (std::size_t bin = 1; bin < bin_count && !cuts.empty(); ++bin) {
    const std::size_t target_rank = bin * total_count / bin_count;
    while (cut_index + 1 < cuts.size() &&
           cuts[cut_index].count + cuts[cut_index + 1].count < 2 * target_rank)
      ++cut_index;
    if (edges.empty() || edges.back() != cuts[cut_index].value)
      edges.push_back(cuts[cut_index].value);
  }
  return edges;
}

std::size_t find_bin(std::span<const double> edges, double value) {
  return std::ranges::upper_bound(edges, value) - edges.begin();
}

std::string format_bin_name(std::span<const double> edges, std::size_t bin) {
  if (edges.empty()) return "any";
  if (bin == 0) return std::format("<{}", format_number(edges.front()));
  if (bin == edges.size()) return std::format(">={}", format_number(edges.back()));
  return std::format("[{},{})", format_number(edges[bin - 1]), format_number(edges[bin]));
}

std::vector<double> fit_extremes(std::span<const CountedNumber> numbers) {
  if (numbers.empty()) return {0, 0};
  const auto [minimum, maximum] = std::ranges::minmax(numbers, {}, &CountedNumber::value);
  return {minimum.value, maximum.value};
}

float scale_number(std::span<const double> extremes, double value) {
  // Halves cannot overflow when subtracted.
  const double minimum = extremes[0] / 2;
  const double width = extremes[1] / 2 - minimum;
  if (width <= 0) return 0;
  return static_cast<float>(std::clamp((value / 2 - minimum) / width * 2 - 1, -1.0, 1.0));
}

}  // namespace foldgrid
