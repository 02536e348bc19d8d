#pragma once

#include <cstdint>
#include <span>

#include "learn/linear/solver.hpp"
#include "learn/linear/svm/loss.hpp"

namespace foldgrid::linear::svm {

/// Equal rows that occur in both classes of one problem. Their duals must increase together by
/// O(C), for which coordinate descent needs O(C) passes.
class Conflicts {
 public:
  Conflicts(const Matrix& matrix, const Problem& problem);

  [[nodiscard]] std::span<const std::uint32_t> get_rows() const { return class_rows_.items; }

  /// Optimizes each set's duals subject to constant weights. A row's dual is `duals[row * stride]`.
  void optimize_duals(double c, float* duals, std::size_t stride) const;

 private:
  const Problem* problem_;
  /// For each set, its positive rows and then its negative ones.
  RaggedArray<std::uint32_t> class_rows_;
};

}  // namespace foldgrid::linear::svm
