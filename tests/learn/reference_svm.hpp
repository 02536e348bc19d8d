#pragma once

#include <vector>

#include "learn/learner.hpp"

namespace foldgrid::test {

struct ReferenceSolution {
  /// The dual objective, a lower bound on every primal objective.
  double lower_bound = 0;
  /// One per test instance of the cell.
  std::vector<double> scores;
};

/// The reference implementation of the SVM, for one part and no class weights: one-vs-rest dual
/// coordinate descent in double, without shrinking, to a relative gap of 1e-7.
ReferenceSolution solve_reference_svm(const Dataset& dataset, const Cell& cell,
                                      LabelId positive_label);

}  // namespace foldgrid::test
