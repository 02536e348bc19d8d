#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "learn/linear/matrix.hpp"

namespace foldgrid::linear {

/// A matrix restricted to one set of feature types.
struct View {
  /// By TypeId.
  std::vector<bool> has_type;
  /// By shared column: whether it is of these types.
  std::vector<std::uint8_t> has_column;
  std::size_t shared_column_count = 0;

  // Only the dual solver needs the other members, so they are empty for a table.

  /// The sets of two or more trainable rows that are equal and have no folded evidence. Rows ascend
  /// within a set, and sets by their first row.
  RaggedArray<std::uint32_t> equal_rows;
  /// The sets among those whose labels differ.
  std::vector<std::uint32_t> mixed_sets;
  /// Over the trainable rows: the shared entries, and the squares of their number per row.
  double entry_count = 0;
  double entry_pair_count = 0;
};

View make_view(const Matrix& matrix, std::span<const TypeId> types, std::size_t type_count);

}  // namespace foldgrid::linear
