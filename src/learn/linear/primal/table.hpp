#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/ragged.hpp"

namespace foldgrid::linear {

struct Matrix;

/// A range of indicator slots of which no row has two, such as the values of one template.
struct SlotGroup {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  /// Whether the first slot is the *base* column, which a row has unless it lists a slot of the
  /// group. Listing the base's own slot means that the row has no column of the group.
  bool has_base = false;
};

/// Two groups, by index, whose values are correlated.
struct GroupPair {
  std::uint32_t first = 0;
  std::uint32_t second = 0;
};

/// The trainable rows of a matrix as deviations from a typical row, for the primal solver. That
/// leaves few entries per row of a one-hot table, and keeps float sums accurate.
///
/// Each column has a *slot*: the bias, then the real-valued columns, then the indicators. What a
/// type contributes, and the order of its slots, do not depend on the other types.
struct Table {
  /// By slot: the matrix's column, and its sum over the rows.
  std::vector<std::uint32_t> columns;
  std::vector<double> column_sums;

  /// [row][real column], minus `means`.
  std::vector<float> real_values;
  std::vector<double> means;
  /// [real column][real column]: the sums of products of `real_values`.
  std::vector<double> scatter;

  /// Per row, the indicator slots in which it deviates from the base columns.
  RaggedArray<std::uint32_t> deviations;
  std::vector<SlotGroup> groups;
  /// [slot][slot]: the number of rows that have both indicators.
  std::vector<std::int32_t> pair_counts;
  /// Most strongly correlated first.
  std::vector<GroupPair> correlated_groups;

  [[nodiscard]] std::size_t get_real_count() const { return means.size(); }
  /// The covariance of two real columns or two indicators, times the number of rows.
  [[nodiscard]] double get_scatter(std::size_t slot, std::size_t other_slot) const;
};

inline constexpr std::uint32_t kOffsetSlot = 0;
inline constexpr std::uint32_t kFirstRealSlot = 1;

/// Correlated groups form clusters of at most this many columns.
inline constexpr std::size_t kMaxClusterSize = 64;

Table make_table(const Matrix& matrix);

}  // namespace foldgrid::linear
