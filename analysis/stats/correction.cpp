#include "analysis/stats/correction.hpp"

#include <numeric>
#include <ranges>

namespace foldgrid::analysis {

std::vector<PValue> adjust_p_values(std::span<const PValue> p_values, Correction correction,
                                    std::uint64_t family_size) {
  std::vector<std::size_t> order(p_values.size());
  std::ranges::iota(order, 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return p_values[i].log; });

  auto size = static_cast<double>(family_size);
  std::vector<PValue> adjusted_p(p_values.size());
  if (correction == Correction::kHolm) {
    PValue running_max = PValue::from_value(0);
    for (const std::size_t i : order) {
      adjusted_p[i] = running_max = std::max(running_max, p_values[i].multiply(size--));
    }
  } else {
    PValue running_min;
    auto rank = static_cast<double>(order.size());
    for (const std::size_t i : std::views::reverse(order)) {
      adjusted_p[i] = running_min = std::min(running_min, p_values[i].multiply(size / rank--));
    }
  }
  return adjusted_p;
}

}  // namespace foldgrid::analysis
