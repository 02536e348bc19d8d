#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "grid/entry.hpp"
#include "learn/config.hpp"

namespace foldgrid {

/// The values that one key of a `[[model]]` assigns to a parameter. Ranges stay unexpanded until
/// `expand_numbers` is called, so that the grid's size can be checked first.
class ParameterAxis {
 public:
  /// `type_names` are the sorted names of the feature types of all tasks.
  ParameterAxis(const ParameterSpec& spec, const GridEntry& entry,
                std::span<const std::string> type_names);

  /// The number of values, including duplicates.
  [[nodiscard]] double size() const;
  /// The values that are not part of a range, in file order.
  [[nodiscard]] std::span<const ParameterValue> get_explicit_values() const {
    return explicit_values_;
  }
  /// All values of a numeric parameter.
  [[nodiscard]] std::vector<double> expand_numbers() const;

 private:
  struct NumberRange {
    double lower_bound = 0;
    double upper_bound = 0;
    std::size_t point_count = 0;
    bool is_logarithmic = false;
  };

  void add_item(const GridEntry& item, std::span<const std::string> type_names);
  void add_range(const GridEntry& table);
  [[nodiscard]] double read_number(const GridEntry& entry) const;
  [[nodiscard]] double compute_point(const NumberRange& range, std::size_t index) const;

  const ParameterSpec* spec_;
  std::vector<ParameterValue> explicit_values_;
  std::vector<NumberRange> ranges_;
};

/// Formats `value` as it appears in a config name.
std::string format_parameter_value(const ParameterValue& value);

}  // namespace foldgrid
