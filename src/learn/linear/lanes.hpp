#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

/// The solvers train one problem per SIMD lane, on arrays in the layout [index][lane]. No lane
/// reads another, and each rounds as scalar code would, so results do not depend on the width.
namespace foldgrid::linear {

inline constexpr std::size_t kMaxLanes = 16;

/// Bit i selects lane i.
using LaneMask = std::uint16_t;

template <class Value>
using PerLane = std::array<Value, kMaxLanes>;

/// The weight of a column outside a lane's types. Adding it changes no sum, updates skip it, and no
/// sum that starts from +0 can equal it bitwise.
inline constexpr float kAbsentWeight = -0.0F;

constexpr LaneMask to_lane_mask(std::size_t lane) { return static_cast<LaneMask>(1U << lane); }
constexpr LaneMask to_first_lanes(std::size_t count) {
  return static_cast<LaneMask>((1U << count) - 1);
}

/// The narrowest width for which kernels are compiled that has a lane for each problem.
constexpr std::size_t choose_lane_count(std::size_t problem_count) {
  if (problem_count == 1) return 1;
  return problem_count <= kMaxLanes / 2 ? kMaxLanes / 2 : kMaxLanes;
}

void for_each_lane(LaneMask lanes, const auto& function) {
  for (unsigned mask = lanes; mask != 0; mask &= mask - 1) {
    function(static_cast<std::size_t>(std::countr_zero(mask)));
  }
}

}  // namespace foldgrid::linear
