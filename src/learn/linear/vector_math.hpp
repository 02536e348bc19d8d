#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "learn/linear/lane_array.hpp"

namespace foldgrid::linear {

/// The sum has the same order at any vector width. `b` must be at least as long as `a`.
double compute_dot(std::span<const double> a, std::span<const double> b);

/// Adds `factor` times `source` to the start of `destination`.
void add_multiple(double factor, std::span<const double> source, std::span<double> destination);

/// A square matrix, by rows that are padded with zeros to whole vectors.
struct SquareMatrix {
  static constexpr std::size_t kPadding = 8;

  explicit SquareMatrix(std::size_t row_count)
      : size(row_count),
        stride((size + kPadding - 1) / kPadding * kPadding),
        values(size * stride) {}

  double& operator[](std::size_t row, std::size_t column) { return values[row * stride + column]; }

  std::size_t size;
  std::size_t stride;
  std::vector<double, LaneAllocator<double>> values;
};

/// Inverts a positive definite matrix in place, by Gauss-Jordan elimination.
void invert_matrix(SquareMatrix& matrix);

/// Replaces the elements `indices` of `vector` by their product with a symmetric matrix.
void multiply_elements(const SquareMatrix& matrix, std::span<const std::uint32_t> indices,
                       std::span<double> vector);

}  // namespace foldgrid::linear
