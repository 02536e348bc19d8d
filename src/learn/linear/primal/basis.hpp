#pragma once

#include <span>
#include <vector>

#include "learn/linear/solver.hpp"

namespace foldgrid::linear {

/// The columns of a table that one problem has, as the *coordinates* of its own vectors. Their
/// order is that of the slots: the bias if it has one, the real columns, then the indicators.
struct Basis {
  Basis(const Matrix& matrix, const Problem& problem);

  /// Writes the slot weights that give the scores of `weights` to every `stride`th element.
  void to_slot_weights(std::span<const double> weights, float* slot_weights,
                       std::size_t stride) const;

  /// Converts every `stride`th element of `SlotSums::sums` to sums over the original columns.
  void to_column_sums(const double* slot_sums, std::size_t stride, std::span<double> sums) const;

  const Table* table;
  /// By coordinate.
  std::vector<std::uint32_t> slots;
  /// The coordinates of the real columns.
  std::size_t real_begin = 0;
  std::size_t real_end = 0;
  /// In coordinates, not in slots.
  std::vector<SlotGroup> groups;

  /// The coordinates of each set of correlated columns: the real ones, and clusters of groups.
  RaggedArray<std::uint32_t> clusters;
  /// The groups outside those.
  std::vector<SlotGroup> uncorrelated_groups;
};

}  // namespace foldgrid::linear
