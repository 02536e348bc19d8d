#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

namespace foldgrid {

/// Labels are numbered in the byte order of their names.
enum class LabelId : std::uint16_t {};
/// Feature types are numbered in the byte order of their names.
enum class TypeId : std::uint16_t {};
/// Evidence is numbered within its type.
enum class EvidenceId : std::uint32_t {};
enum class FoldId : std::uint32_t {};
enum class GroupId : std::uint32_t {};
/// One value of `split_by`.
enum class PartId : std::uint32_t {};

inline constexpr LabelId kNoLabel{std::numeric_limits<std::uint16_t>::max()};

template <class Id>
  requires std::is_enum_v<Id>
constexpr std::size_t to_index(Id id) {
  return static_cast<std::size_t>(id);
}

/// Out of line, so that `narrow` stays small in hot loops.
template <class Target>
[[noreturn, gnu::cold, gnu::noinline]] void throw_narrowing_error(auto value) {
  throw std::overflow_error("integer " + std::to_string(value) + " is outside the range " +
                            std::to_string(std::numeric_limits<Target>::min()) + ".." +
                            std::to_string(std::numeric_limits<Target>::max()));
}

/// Converts an integer to another integer type or to an id. Throws if `value` is out of range.
template <class Target, class Source>
constexpr Target narrow(Source value) {
  if constexpr (std::is_enum_v<Target>) {
    return Target{narrow<std::underlying_type_t<Target>>(value)};
  } else {
    if (!std::in_range<Target>(value)) throw_narrowing_error<Target>(value);
    return static_cast<Target>(value);
  }
}

}  // namespace foldgrid
