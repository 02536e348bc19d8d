#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "learn/linear/solver.hpp"

namespace foldgrid::linear {

/// A copy of one problem's rows and columns, in which equal rows of one class are merged into a
/// single *term* of the loss.
struct Terms {
  Terms(const Matrix& matrix, const Problem& problem);

  /// The matrix's columns, in their order.
  std::vector<std::uint32_t> columns;
  /// Indices into `columns`, ascending, with the bias. `values` holds y times each entry's value.
  RaggedArray<std::uint32_t> rows;
  std::vector<float> values;

  /// Per term: the multiplier of C, the folded length, and the merged rows.
  std::vector<double> weights;
  std::vector<float> folded_lengths;
  RaggedArray<std::uint32_t> members;

  [[nodiscard]] std::size_t size() const { return rows.size(); }

  [[nodiscard]] double dot(std::size_t term, std::span<const double> vector) const {
    double sum = 0;
    for (std::size_t item = rows.offsets[term]; item < rows.offsets[term + 1]; ++item) {
      sum += values[item] * vector[rows.items[item]];
    }
    return sum;
  }

  void add(std::size_t term, double factor, std::span<double> vector) const {
    for (std::size_t item = rows.offsets[term]; item < rows.offsets[term + 1]; ++item) {
      vector[rows.items[item]] += factor * values[item];
    }
  }
};

}  // namespace foldgrid::linear
