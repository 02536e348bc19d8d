#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/ragged.hpp"

/// Each drops the rows that are not in the sorted `retained_rows`. An empty `rows` is unchanged.
namespace foldgrid {

template <class Item>
void retain_rows(std::vector<Item>& rows, std::span<const std::uint32_t> retained_rows) {
  if (rows.empty() || rows.size() == retained_rows.size()) return;
  for (std::size_t i = 0; i < retained_rows.size(); ++i) rows[i] = rows[retained_rows[i]];
  rows.resize(retained_rows.size());
}

template <class Item>
void retain_rows(RaggedArray<Item>& rows, std::span<const std::uint32_t> retained_rows) {
  if (rows.empty() || rows.size() == retained_rows.size()) return;
  RaggedArray<Item> result;
  for (const std::uint32_t row : retained_rows) result.add_row(rows[row]);
  rows = std::move(result);
}

}  // namespace foldgrid
