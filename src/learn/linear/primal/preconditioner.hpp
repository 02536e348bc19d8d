#pragma once

#include <span>
#include <vector>

#include "learn/linear/primal/basis.hpp"
#include "learn/linear/vector_math.hpp"

namespace foldgrid::linear {

/// Approximates the Hessian I + C sum_i a_i x_i x_i', where a_i is a row's curvature, as if the
/// clusters and the other groups of a Basis were independent of each other. With N = sum_i a_i and
/// t = sum_i a_i x_i, that is B + (C / N) t t', where B is block diagonal:
///
/// - for a group, I + C (diag(t) - t t' / N), which is exact;
/// - for a cluster, I + C N times its unweighted covariance.
class Preconditioner {
 public:
  Preconditioner() = default;
  /// `curvature_sums` is t, and `total_curvature` is N.
  Preconditioner(const Basis& basis, double c, std::span<const double> curvature_sums,
                 double total_curvature);

  /// Multiplies `vector` by the inverse.
  void apply(std::span<double> vector) const;

 private:
  void apply_blocks(std::span<double> vector) const;

  const Basis* basis_ = nullptr;
  std::vector<SquareMatrix> cluster_inverses_;
  /// By coordinate. A group's inverse is diag(`inverse_diagonal_`) + u u', with u from here.
  std::vector<double> inverse_diagonal_;
  std::vector<double> group_vectors_;
  /// The inverse is B^-1 - z z' with this z.
  std::vector<double> mean_vector_;
};

}  // namespace foldgrid::linear
