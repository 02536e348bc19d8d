#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/stats/p_value.hpp"

namespace foldgrid::analysis {

enum class Correction : std::uint8_t { kHolm, kBenjaminiHochberg };

/// The adjusted values, indexed like `p_values`. The other members of the family of `family_size`
/// comparisons count as p = 1, which can only increase an adjusted value.
std::vector<PValue> adjust_p_values(std::span<const PValue> p_values, Correction correction,
                                    std::uint64_t family_size);

/// The family size for a config that was selected as the best of `config_count`.
constexpr std::uint64_t count_pairs(std::uint64_t config_count) {
  return config_count * (config_count - 1) / 2;
}

}  // namespace foldgrid::analysis
