#pragma once

#include "learn/learner.hpp"

namespace foldgrid::test {

/// The reference implementation of the decision-list learner: counts the cell's training instances,
/// sorts an explicit rule list, and predicts each test instance by the first rule that holds.
CellResult run_reference_list(const Dataset& dataset, const Cell& cell);

}  // namespace foldgrid::test
