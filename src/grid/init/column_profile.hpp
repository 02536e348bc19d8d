#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "task/task.hpp"

namespace foldgrid {

/// Statistics of the values of one table column.
struct ColumnProfile {
  /// The numbers of non-empty values and of distinct values in the training rows.
  std::size_t filled_count = 0;
  std::size_t distinct_count = 0;
  /// The following counts are over the distinct values.
  std::size_t number_count = 0;
  std::size_t year_first_count = 0;
  std::size_t year_last_count = 0;
  /// Values that contain a space, or are long and non-ASCII, like Japanese text.
  std::size_t phrase_count = 0;
  std::size_t space_count = 0;

  /// Whether all values except markers such as NA, including test rows, are numbers in that format.
  bool is_all_integer = true;
  bool is_all_float = true;
  bool allows_decimal_point = true;
  bool allows_decimal_comma = true;
  std::string first_non_number;

  [[nodiscard]] bool is_numeric() const {
    return number_count > 0 && (allows_decimal_point || allows_decimal_comma);
  }
  [[nodiscard]] bool is_mostly_numeric() const {
    return 2 * number_count > distinct_count && !is_numeric();
  }
  [[nodiscard]] bool is_text() const;
  [[nodiscard]] bool is_date() const {
    return 2 * (year_first_count + year_last_count) > distinct_count;
  }
  [[nodiscard]] bool is_unique() const;
};

using ColumnProfiles = std::map<std::string, ColumnProfile>;

ColumnProfiles profile_columns(const Task& task);

}  // namespace foldgrid
