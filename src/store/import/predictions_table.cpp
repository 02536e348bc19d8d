#include "store/import/predictions_table.hpp"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <format>
#include <limits>

#include "core/text.hpp"
#include "corpus/records.hpp"
#include "corpus/table.hpp"
#include "store/staged_file.hpp"
#include "task/fields.hpp"

namespace foldgrid {
namespace {

bool has_quote_or_padding(std::string_view name) {
  return name.contains('"') || trim(name) != name;
}

bool has_syntax_in_names(const StagedTask& task) {
  const Instances& instances = *task.arrays.instances;
  return has_quote_or_padding(task.record.name) ||
         std::ranges::any_of(instances.label_names, has_quote_or_padding) ||
         std::ranges::any_of(instances.ids, has_quote_or_padding);
}

bool is_unquoted_header(std::string_view line) {
  const std::vector<std::string_view> names = split(line, '\t');
  return names.size() > 1 && std::ranges::contains(names, "predicted") &&
         std::ranges::none_of(names, has_quote_or_padding);
}

/// Whether the file has quotes, and all are as pandas and spreadsheets write a value that contains
/// a quote: doubled, inside a quoted cell.
bool is_minimally_quoted(const TextFile& file) {
  if (!file.text.contains('"')) return false;
  for (RecordReader records(file, {.delimiter = '\t', .is_quoted = false}); records.read_next();) {
    for (const std::string_view cell : records.get_cells()) {
      if (!cell.contains('"')) continue;
      if (cell.size() < 2 || !cell.starts_with('"') || !cell.ends_with('"')) return false;
      const std::string content(cell.substr(1, cell.size() - 2));
      if (!content.contains('"') || absl::StrReplaceAll(content, {{"\"\"", ""}}).contains('"')) {
        return false;
      }
    }
  }
  return true;
}

/// `export` neither quotes nor pads cells, so in its output quotes and whitespace are data. In the
/// tables of other programs they are syntax. Returns whether reading `file` as an ordinary table
/// could corrupt values that `export` wrote. Without `tasks`, the header must be that of `export`.
bool needs_verbatim_reading(const TextFile& file, std::span<const StagedTask> tasks) {
  const std::string_view header = std::string_view(file.text).substr(0, file.text.find('\n'));
  const bool is_export_candidate =
      tasks.empty() ? header.starts_with(kPredictionsHeader)
                    : is_unquoted_header(header) && std::ranges::any_of(tasks, has_syntax_in_names);
  return is_export_candidate && !is_minimally_quoted(file);
}

std::vector<Symbol> take_optional_column(Table& table, std::string_view name) {
  const std::optional<std::string> match = match_name(name, table.names);
  if (!match) return {};
  std::vector<Symbol>& column =
      table.columns[std::ranges::find(table.names, *match) - table.names.begin()];
  if (std::ranges::all_of(column, [](Symbol cell) { return cell == kEmpty; })) return {};
  return std::move(column);
}

std::vector<Symbol> take_required_column(Table& table, std::string_view name,
                                         const std::string& file) {
  if (!match_name(name, table.names)) {
    throw InputError({file}, std::format("no column \"{}\" (the header has {}); predictions need "
                                         "config, id and predicted",
                                         name, join_strings(table.names, ", ")));
  }
  std::vector<Symbol> column = take_optional_column(table, name);
  const std::size_t row = std::ranges::find(column, kEmpty) - column.begin();
  if (row < table.lines.size()) {
    throw InputError({file, table.lines[row]},
                     std::format("\"{}\" is empty; every row needs a value there", name));
  }
  return column;
}

}  // namespace

PredictionsTable::PredictionsTable(const TextFile& input, std::span<const StagedTask> tasks,
                                   Unescape unescape_cell, Notices& notices)
    : file(input.name), unescape(unescape_cell) {
  const TableOptions options{.label = "predicted",
                             .is_verbatim_tsv = needs_verbatim_reading(input, tasks)};
  Table table = read_table(input, options, strings, notices);
  config = take_required_column(table, "config", file);
  id = take_required_column(table, "id", file);
  predicted = take_required_column(table, "predicted", file);
  if (table.lines.empty()) throw InputError({file}, "there are no predictions below the header");
  task = take_optional_column(table, "task");
  repeat = take_optional_column(table, "repeat");
  fold = take_optional_column(table, "fold");
  group = take_optional_column(table, "group");
  gold = take_optional_column(table, "gold");
  gold_count = take_optional_column(table, "gold_count");
  lines = std::move(table.lines);
  for (std::uint32_t i = 0; i < strings.size(); ++i) {
    if (strings[Symbol{i}].contains('\\')) escaped_symbols[get_text(Symbol{i})] = Symbol{i};
  }
}

RowGroups PredictionsTable::group_rows(Column column, TableRows rows) const {
  RowGroups groups;
  std::vector<std::uint32_t>* current_group = nullptr;
  for (const std::uint32_t row : rows) {
    if (current_group == nullptr || column[current_group->back()] != column[row]) {
      current_group = &groups[get_text(column[row])];
    }
    current_group->push_back(row);
  }
  return groups;
}

std::vector<Symbol> PredictionsTable::list_distinct(Column column, TableRows rows) const {
  if (column.empty()) return {};
  absl::flat_hash_set<Symbol> symbols;
  for (const std::uint32_t row : rows) symbols.insert(column[row]);
  std::vector<Symbol> cells(symbols.begin(), symbols.end());
  std::ranges::sort(cells, {}, [&](Symbol cell) {
    return std::pair(parse_integer(strings[cell]).value_or(std::numeric_limits<long>::max()),
                     strings[cell]);
  });
  return cells;
}

}  // namespace foldgrid
