#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "corpus/records.hpp"
#include "corpus/table.hpp"

/// Infers the dialect and the header of a table from its content.
namespace foldgrid {

struct TableLayout {
  Dialect dialect;
  /// The line of the header or, in a file without one, of the first row.
  std::size_t first_line = 0;
};

TableLayout find_table_layout(const TextFile& file, const TableOptions& options);

enum class FirstRowKind : std::uint8_t { kHeader, kAmbiguous, kData };

/// Whether the row that `table.names` was read from is a header. It is always a header unless its
/// cell in the column `label` looks like a label value, or all its other cells look like data.
FirstRowKind classify_first_row(const Table& table, std::string_view label,
                                const Vocabulary& strings);

}  // namespace foldgrid
