#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "feature/column.hpp"
#include "feature/features.hpp"

/// Feature types of LIBSVM data, which are ranges of indices: "7", "1..5000" or "5001..".
namespace foldgrid {

/// Both ends are included.
struct IndexRange {
  std::uint32_t first = 0;
  std::uint32_t last = 0;
};

/// Ascending and disjoint. A type without templates has every index.
std::vector<IndexRange> parse_index_ranges(const TypeSpec& type);

/// The values are the indices, in decimal.
ValueColumn make_index_column(const RaggedArray<SparseEntry>& rows,
                              std::span<const IndexRange> ranges);

/// Warns of values whose index is in no type.
void warn_of_unused_indices(const Fields& fields, std::span<const TypeSpec> types,
                            Notices& notices);

}  // namespace foldgrid
