#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace foldgrid {

using NumberAndId = std::pair<double, std::uint32_t>;

/// A stable sort by number, which must not be NaN. Several times faster than comparing.
void sort_by_number(std::vector<NumberAndId>& entries);

}  // namespace foldgrid
