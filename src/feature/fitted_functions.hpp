#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "feature/column.hpp"
#include "feature/unfitted_term.hpp"
#include "task/fields.hpp"

namespace foldgrid {

/// The template functions that learn from training instances: `bins` and `number`.

/// The parameters that one of them learnt: the edges of the bins, or the two extremes.
using Scale = std::vector<double>;

/// Values such as NA, which stay evidence of their own.
struct MissingNumbers {
  std::size_t count = 0;
  /// The text and the location of the first.
  std::string first_example;
};

/// Prepares a column of instances for `calls`, of which the first is fitted. Any value but a number
/// or a missing mark is an InputError.
UnfittedTerm parse_unfitted_term(const ValueColumn& column, std::span<const FunctionCall> calls,
                                 const Fields& fields, MissingNumbers& missing_numbers);

/// Fits on all instances but `excluded_indices`, in time proportional to those and to the distinct
/// values. Empty for a term without calls.
Scale fit_scale(const UnfittedTerm& term, std::span<const std::uint32_t> excluded_indices);

/// Applies the term's calls to every instance. The values of a term without calls have no texts.
ValueColumn apply_scale(const UnfittedTerm& term, const Scale& scale);

}  // namespace foldgrid
