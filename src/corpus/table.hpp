#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/notices.hpp"
#include "core/vocabulary.hpp"
#include "corpus/text_file.hpp"

namespace foldgrid {

struct TableOptions {
  /// If empty, it is detected from the first records of the file.
  std::optional<char> delimiter;
  /// The names of the columns of a file without a header.
  std::span<const std::string> columns;
  /// The name of the label column, which distinguishes the header from a title line.
  std::string_view label;
  /// Whether the label column may be absent: from the header or, without one, from every row.
  bool is_label_optional = false;
  /// Whether a record of empty cells is a row. If so, a blank line before a row of a single-column
  /// table is also a row; other blank lines never are.
  bool keeps_empty_rows = false;
  /// Whether the file is tab-separated, with quotes and whitespace as literal characters.
  bool is_verbatim_tsv = false;
};

struct Table {
  /// Unique. A column that has values but no name is `column_N`, counting from 1.
  std::vector<std::string> names;
  /// [column][row]
  std::vector<std::vector<Symbol>> columns;
  /// The first line of each row.
  std::vector<std::uint32_t> lines;
  /// Whether no header was found, so that the values of the first row also serve as `names`.
  bool is_named_by_first_row = false;
};

/// Titles above the header, repeated headers and short rows are counted in the notices.
Table read_table(const TextFile& file, const TableOptions& options, Vocabulary& strings,
                 Notices& notices);

}  // namespace foldgrid
