#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "task/fields.hpp"

namespace foldgrid {

/// The code of an empty cell, and of a marker such as NA.
inline constexpr std::uint32_t kMissingCode = 0;

/// A column with its distinct values numbered from 1: in ascending order if all are numbers,
/// otherwise in order of first occurrence.
struct EncodedColumn {
  /// Empty if the column is derived from others, whose names describe their whole values.
  std::string name;
  /// Per row.
  std::vector<std::uint32_t> codes;
  std::uint32_t value_count = 0;
  /// By code - 1; empty after `encode_keys`.
  std::vector<std::string_view> values;
  /// By code - 1; empty unless every value is a number.
  std::vector<double> numbers;

  [[nodiscard]] bool is_numeric() const { return !numbers.empty(); }
  [[nodiscard]] bool is_integer() const;
  [[nodiscard]] bool is_real_valued() const { return is_numeric() && !is_integer(); }
  /// Whether the values look like identifiers: integers, or text that always contains a digit.
  [[nodiscard]] bool has_identifier_values() const;
};

/// Numbers the distinct `keys`, one per row, in ascending order. The key 0 is missing. Takes time
/// linear in the maximum key.
EncodedColumn encode_keys(std::vector<std::uint32_t> keys);

/// Encodes the given `rows` of each of the fields `names`, except those with several values in one
/// row.
std::vector<EncodedColumn> encode_fields(const Fields& fields, const std::set<std::string>& names,
                                         std::span<const std::uint32_t> rows);

}  // namespace foldgrid
