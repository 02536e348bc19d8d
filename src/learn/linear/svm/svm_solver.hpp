#pragma once

#include "learn/linear/solver.hpp"

namespace foldgrid::linear::svm {

/// The solver for the hinge and squared hinge losses, which folds singleton columns.
const Solver& get_solver();

}  // namespace foldgrid::linear::svm
