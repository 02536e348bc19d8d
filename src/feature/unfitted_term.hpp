#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/ragged.hpp"
#include "feature/template.hpp"

namespace foldgrid {

/// A term of a template, evaluated up to its fitted function. It depends on no fold.
struct UnfittedTerm {
  /// A row of value ids per instance.
  RaggedArray<std::uint32_t> rows;
  std::uint32_t value_count = 0;
  /// The fitted function, then the text functions around it. Empty for a term without one, which
  /// has none of the members below.
  std::vector<FunctionCall> calls;
  /// By value id; NaN for a marker or a missing number.
  std::vector<double> numbers;
  /// The texts of the missing numbers, in the order of their ids.
  std::vector<std::string> missing_texts;
  /// By value id, its occurrences in `rows`.
  std::vector<std::uint32_t> occurrence_counts;
  /// The ids of the numbers. For `bins` they are sorted by number.
  std::vector<std::uint32_t> number_ids;
};

/// A conjunction.
using UnfittedTemplate = std::vector<UnfittedTerm>;

}  // namespace foldgrid
