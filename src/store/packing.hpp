#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/ids.hpp"
#include "core/ragged.hpp"
#include "task/folds.hpp"

/// Stored predictions take one or two bytes each, with all bits set for no prediction. A row holds
/// one config's predictions in one repeat, with one column per tested instance in instance order.
namespace foldgrid {

inline constexpr std::byte kNoPredictionByte{0xff};

/// The width is `packed_labels.size() / labels.size()`.
void pack_predictions(std::span<const LabelId> labels, std::span<std::byte> packed_labels);
std::vector<LabelId> unpack_predictions(std::span<const std::byte> packed_labels,
                                        std::size_t width);

/// Returns the first label that is neither below `label_count` nor kNoLabel, if there is one.
std::optional<LabelId> find_invalid_label(std::span<const LabelId> labels, std::size_t label_count);

/// Maps the columns of a row to a task's instances and cells.
struct RowLayout {
  explicit RowLayout(const Folds& folds);

  /// The instance of each column.
  std::vector<std::uint32_t> instances;
  /// The ascending columns of the cell at repeat * fold_count + fold.
  RaggedArray<std::uint32_t> columns;
};

/// Copies a cell's packed predictions to their `columns` of a row.
void scatter_into_row(std::span<const std::byte> packed_labels,
                      std::span<const std::uint32_t> columns, std::span<std::byte> row);

}  // namespace foldgrid
