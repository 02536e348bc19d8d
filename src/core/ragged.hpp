#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/ids.hpp"

namespace foldgrid {

/// Rows of differing lengths in one array (CSR). Push a row's items, then call `end_row`.
template <class Item>
struct RaggedArray {
  std::vector<std::uint32_t> offsets{0};
  std::vector<Item> items;

  [[nodiscard]] std::size_t size() const { return offsets.size() - 1; }
  [[nodiscard]] bool empty() const { return size() == 0; }

  std::span<const Item> operator[](std::size_t row) const {
    return {items.data() + offsets[row], items.data() + offsets[row + 1]};
  }

  void end_row() { offsets.push_back(narrow<std::uint32_t>(items.size())); }

  void add_row(std::span<const Item> row) {
    items.append_range(row);
    end_row();
  }

  bool operator==(const RaggedArray&) const = default;
};

}  // namespace foldgrid
