#include "learn/linear/primal/preconditioner.hpp"

#include <algorithm>
#include <cmath>

namespace foldgrid::linear {
namespace {

/// The inverse of I + `scale` times the scatter matrix of a cluster.
SquareMatrix invert_cluster(const Basis& basis, std::span<const std::uint32_t> coordinates,
                            double scale) {
  // Real columns are summed in float, so the matrix needs a margin to stay positive definite.
  constexpr double kDiagonalFactor = 1 + 1e-6;
  SquareMatrix matrix(coordinates.size());
  for (std::size_t i = 0; i < matrix.size; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      matrix[i, j] = matrix[j, i] = scale * basis.table->get_scatter(basis.slots[coordinates[i]],
                                                                     basis.slots[coordinates[j]]);
    }
    matrix[i, i] = 1 + kDiagonalFactor * matrix[i, i];
  }
  invert_matrix(matrix);
  return matrix;
}

}  // namespace

/// Both rank-one terms are inverted by the Sherman-Morrison formula.
Preconditioner::Preconditioner(const Basis& basis, double c, std::span<const double> curvature_sums,
                               double total_curvature)
    : basis_(&basis),
      inverse_diagonal_(curvature_sums.size()),
      group_vectors_(curvature_sums.size()) {
  const double mean_curvature = total_curvature / basis.table->column_sums[kOffsetSlot];
  for (std::size_t i = 0; i < basis.clusters.size(); ++i) {
    cluster_inverses_.push_back(invert_cluster(basis, basis.clusters[i], c * mean_curvature));
  }
  for (const SlotGroup& group : basis.uncorrelated_groups) {
    double absent_curvature = total_curvature;
    double denominator = 0;
    for (std::size_t i = group.begin; i < group.end; ++i) {
      const double sum = std::max(curvature_sums[i], 0.0);
      inverse_diagonal_[i] = 1 / (1 + c * sum);
      denominator += group_vectors_[i] = sum * inverse_diagonal_[i];
      absent_curvature -= sum;
    }
    const double scale = std::sqrt(c / (denominator + std::max(absent_curvature, 0.0)));
    for (std::size_t i = group.begin; i < group.end; ++i) group_vectors_[i] *= scale;
  }

  mean_vector_.assign_range(curvature_sums);
  apply_blocks(mean_vector_);
  const double scale =
      1 / std::sqrt(total_curvature / c + compute_dot(curvature_sums, mean_vector_));
  for (double& value : mean_vector_) value *= scale;
}

void Preconditioner::apply_blocks(std::span<double> vector) const {
  for (std::size_t i = 0; i < cluster_inverses_.size(); ++i) {
    multiply_elements(cluster_inverses_[i], basis_->clusters[i], vector);
  }
  for (const SlotGroup& group : basis_->uncorrelated_groups) {
    double projection = 0;
    for (std::size_t i = group.begin; i < group.end; ++i)
      projection += group_vectors_[i] * vector[i];
    for (std::size_t i = group.begin; i < group.end; ++i) {
      vector[i] = inverse_diagonal_[i] * vector[i] + projection * group_vectors_[i];
    }
  }
}

void Preconditioner::apply(std::span<double> vector) const {
  const double projection = compute_dot(mean_vector_, vector);
  apply_blocks(vector);
  add_multiple(-projection, mean_vector_, vector);
}

}  // namespace foldgrid::linear
