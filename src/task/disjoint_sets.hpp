#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "core/ragged.hpp"

namespace foldgrid {

/// Union-find whose roots are the smallest members of their sets.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t size) : parents_(size) { std::ranges::iota(parents_, 0U); }

  std::uint32_t find_root(std::size_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return parents_[member];
  }

  void merge_sets(std::size_t first_member, std::size_t second_member) {
    const auto [min_root, max_root] =
        std::minmax({find_root(first_member), find_root(second_member)});
    parents_[max_root] = min_root;
  }

  /// Merges the members that `get_member` gives for the items of each row of `rows`.
  void merge_rows(const RaggedArray<std::uint32_t>& rows, const auto& get_member) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      for (const std::uint32_t item : rows[row])
        merge_sets(get_member(rows[row][0]), get_member(item));
    }
  }

 private:
  std::vector<std::uint32_t> parents_;
};

}  // namespace foldgrid
