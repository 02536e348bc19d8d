#pragma once

#include "learn/linear/primal/table.hpp"

namespace foldgrid::linear {

/// Sets `scatter`, `pair_counts` and `correlated_groups` from the table's other members.
void measure_correlations(Table& table);

}  // namespace foldgrid::linear
