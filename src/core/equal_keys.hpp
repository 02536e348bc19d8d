#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace foldgrid {

/// Per element of `keys`, the index of the first equal one. Fastest if few keys repeat.
std::vector<std::uint32_t> find_first_equal_keys(std::span<const std::uint64_t> keys);

}  // namespace foldgrid
