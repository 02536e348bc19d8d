#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace foldgrid::test {

/// The problem min |w|^2 / 2 + sum_i cost_i loss(1 - w.z_i), where z_i = y_i x_i.
struct BinaryProblem {
  struct Row {
    /// The columns and values of z_i.
    std::vector<std::pair<std::size_t, double>> entries;
    double cost = 0;
  };

  std::vector<Row> rows;
  std::size_t column_count = 0;
  /// Otherwise the loss is the squared hinge.
  bool is_hinge = false;
};

/// The dual objective of a feasible point, which by weak duality is a lower bound on every primal
/// objective. A primal-dual interior-point method finds a point within the relative `tolerance` of
/// the optimum. It shares no code with the SVM, and a failure to converge only lowers the bound.
double compute_dual_bound(BinaryProblem problem, double tolerance);

}  // namespace foldgrid::test
