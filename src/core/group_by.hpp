#pragma once

#include <cstddef>
#include <numeric>

#include "core/ragged.hpp"

namespace foldgrid {

/// A stable counting sort into `row_count` rows. `for_each_item(emit)` is called twice, and must
/// call `emit(row, item)` for the same items both times.
template <class Item, class ForEachItem>
RaggedArray<Item> group_by(std::size_t row_count, const ForEachItem& for_each_item) {
  RaggedArray<Item> rows;
  rows.offsets.assign(row_count + 2, 0);
  for_each_item([&](std::size_t row, Item) { ++rows.offsets[row + 2]; });
  std::partial_sum(rows.offsets.begin(), rows.offsets.end(), rows.offsets.begin());
  rows.items.resize(rows.offsets.back());
  for_each_item([&](std::size_t row, Item item) { rows.items[rows.offsets[row + 1]++] = item; });
  rows.offsets.pop_back();
  return rows;
}

}  // namespace foldgrid
