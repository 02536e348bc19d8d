#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/notices.hpp"
#include "core/vocabulary.hpp"
#include "corpus/text_file.hpp"

namespace foldgrid {

struct StagedTask;

/// Joins an instance's gold labels in a table of predictions.
inline constexpr char kGoldSeparator = '|';

/// The columns that `export predictions` always writes.
inline constexpr std::string_view kPredictionsHeader =
    "task\tconfig\trepeat\tfold\tid\tgroup\tgold\tpredicted";

/// Row indices of a PredictionsTable.
using TableRows = std::span<const std::uint32_t>;
using RowGroups = std::map<std::string, std::vector<std::uint32_t>>;

/// Another system's predictions, with the columns of `export predictions`.
struct PredictionsTable {
  using Unescape = std::string (*)(std::string_view);
  using Column = std::span<const Symbol>;

  /// `tasks` are those of the results file. Throws InputError if `input` has no rows, or lacks a
  /// `config`, `id` or `predicted` column.
  PredictionsTable(const TextFile& input, std::span<const StagedTask> tasks, Unescape unescape_cell,
                   Notices& notices);

  [[nodiscard]] Location get_location(std::uint32_t row) const { return {file, lines[row]}; }
  [[nodiscard]] std::string get_text(Symbol cell) const { return unescape(strings[cell]); }

  /// Groups `rows` by their text in `column`.
  [[nodiscard]] RowGroups group_rows(Column column, TableRows rows) const;

  /// Returns the distinct values of `column`: integers in numeric order, then others in byte order.
  [[nodiscard]] std::vector<Symbol> list_distinct(Column column, TableRows rows) const;

  std::string file;
  Unescape unescape;
  Vocabulary strings;
  /// The symbols that contain escape sequences, by their unescaped text.
  std::map<std::string, Symbol> escaped_symbols;
  std::vector<std::uint32_t> lines;
  /// A column is empty if it is absent from the file or has only empty cells.
  std::vector<Symbol> task, config, repeat, fold, id, group, gold, gold_count, predicted;
};

}  // namespace foldgrid
