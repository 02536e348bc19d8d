#pragma once

#include <span>
#include <vector>

#include "learn/linear/terms.hpp"

namespace foldgrid::linear {

/// The number of a problem's most frequent columns for which a dense factorization is
/// cost-effective.
std::size_t choose_dense_size(std::size_t column_count, double entry_count);

/// H = I + C sum_t curvature_t x_t x_t'. Its block for the most frequent columns is dense, and is
/// updated incrementally. If that is all of H, a solve is one Cholesky factorization; otherwise the
/// block and the remaining diagonal precondition conjugate gradients.
class Hessian {
 public:
  explicit Hessian(const Terms& terms);

  void set_curvature(std::size_t term, double curvature);

  /// Returns H^-1 `rhs`, exactly or with a relative residual of 0.1.
  std::vector<double> solve(double c, std::span<const double> rhs);

 private:
  void factorize(double c);
  void precondition(double c, std::span<double> vector) const;

  const Terms* terms_;
  std::size_t dense_size_;
  std::vector<double> curvatures_;
  /// Upper triangles, by rows of `dense_size_`: the sum without I and C, and U of H = U'U.
  std::vector<double> gram_;
  std::vector<double> factor_;
  /// The sum's diagonal outside the dense block.
  std::vector<double> diagonal_;
};

}  // namespace foldgrid::linear
