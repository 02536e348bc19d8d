#pragma once

#include "learn/linear/solver.hpp"

namespace foldgrid::linear::svm {

/// Implements `Solver::solve_block`. All problems follow the path C = 0.01, 0.1, 1 ..., and each
/// step is warm-started from the previous one. Any other target starts from the step below it, so
/// no solution depends on which others are requested. A problem that exceeds its pass limit in a
/// lane continues with Newton's method.
void solve_regularization_path(const Matrix& matrix, std::span<const Problem> problems,
                               const SolutionSink& sink);

}  // namespace foldgrid::linear::svm
