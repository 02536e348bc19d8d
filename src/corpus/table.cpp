#include "corpus/table.hpp"

#include <absl/strings/match.h>

#include <algorithm>
#include <format>
#include <ranges>
#include <set>
#include <utility>

#include "core/text.hpp"
#include "corpus/table_layout.hpp"

namespace foldgrid {
namespace {

/// Without this limit, a small file with a wide header and short rows could exhaust the memory.
constexpr std::size_t kMaxMissingCells = 50'000'000;

void reject_misquoted_record(const RecordReader& records) {
  if (!records.is_misquoted()) return;
  throw InputError(records.get_location(),
                   "a cell's opening quote has no closing quote at the cell's end; quote the "
                   "entire cell, and double each quote inside it (\"\")");
}

std::vector<std::string> read_header(RecordReader& records, const TextFile& file, std::size_t line,
                                     Notices& notices) {
  while (records.read_next()) {
    if (records.get_line() < line) {
      notices.count("lines skipped above a table's header", to_string(records.get_location()));
      continue;
    }
    reject_misquoted_record(records);
    return std::ranges::to<std::vector<std::string>>(
        std::views::transform(records.get_cells(), trim));
  }
  throw InputError({file.name}, "this file is empty; a table needs a header and rows");
}

std::vector<std::string> get_configured_names(const TextFile& file, Dialect dialect,
                                              const TableOptions& options) {
  std::vector<std::string> names(options.columns.begin(), options.columns.end());
  std::size_t max_width = 0;
  for (RecordReader records(file, dialect); max_width < names.size() && records.read_next();) {
    max_width = std::max(max_width, records.get_cells().size());
  }
  if (max_width < names.size() && options.is_label_optional) std::erase(names, options.label);
  if (max_width == 0 || max_width >= names.size()) return names;
  throw InputError({file.name},
                   std::format("`columns` has {} names, but no row has more than {} cells; give "
                               "one name per cell, or set the task's `delimiter`",
                               options.columns.size(), max_width));
}

bool is_repeated_header(std::span<const std::string_view> cells,
                        std::span<const std::string> names) {
  return std::ranges::equal(cells, names, [](std::string_view cell, const std::string& name) {
    return cell.size() == name.size() && absl::EqualsIgnoreCase({cell.data(), cell.size()}, name);
  });
}

/// Makes the names unique, and removes columns without a name or values, which spreadsheets export.
void finalize_column_names(Table& table, const Location& header, std::string_view label,
                           Notices& notices) {
  Table result{.lines = std::move(table.lines),
               .is_named_by_first_row = table.is_named_by_first_row};
  std::set<std::string> used_names;
  for (std::size_t i = 0; i < table.names.size(); ++i) {
    std::string name = std::move(table.names[i]);
    const auto is_empty = [](Symbol value) { return value == kEmpty; };
    if (name.empty() && std::ranges::all_of(table.columns[i], is_empty)) continue;
    if (used_names.contains(name) && to_lower(name) != to_lower(label)) {
      notices.count("columns renamed because they repeat an earlier name",
                    std::format("\"{}\" is column_{} in {}", name, i + 1, header.file));
      name.clear();
    }
    if (name.empty()) name = std::format("column_{}", i + 1);
    if (!used_names.insert(name).second) {
      throw InputError(header,
                       std::format("two columns are named \"{}\"; rename one or, if the file has "
                                   "no header, name its columns with columns = [...]",
                                   name));
    }
    result.names.push_back(std::move(name));
    result.columns.push_back(std::move(table.columns[i]));
  }
  table = std::move(result);
}

/// Appends the remaining `records` to `table`, whose `names` must be set.
void read_rows(RecordReader& records, const TableOptions& options, Table& table,
               Vocabulary& strings, Notices& notices) {
  const std::size_t width = table.names.size();
  table.columns.resize(width);

  std::size_t missing_cell_count = 0;
  std::vector<std::uint32_t> blank_lines;
  std::vector<Symbol> symbols(width);
  while (options.keeps_empty_rows ? records.read_any_record() : records.read_next()) {
    if (records.is_blank_line()) {
      if (width == 1) blank_lines.push_back(narrow<std::uint32_t>(records.get_line()));
      continue;
    }
    reject_misquoted_record(records);
    std::span<const std::string_view> cells = records.get_cells();
    while (cells.size() > width && cells.back().empty()) cells = cells.first(cells.size() - 1);
    missing_cell_count += width - std::min(width, cells.size());
    if (cells.size() > width || missing_cell_count > kMaxMissingCells) {
      std::string message = std::format(
          "this row has {} cells, but the table has {} columns; quote any cell that contains the "
          "delimiter, or set the task's `delimiter` or `columns`",
          cells.size(), width);
      if (table.lines.empty() && cells.size() == width + 1 && options.columns.empty()) {
        message += "; if R wrote its row names first, save with row.names = FALSE";
      }
      throw InputError(records.get_location(), message);
    }
    // In a single column of words, the column name can also be a value.
    if (!table.is_named_by_first_row && (width > 1 || table.lines.empty()) &&
        is_repeated_header(cells, table.names)) {
      blank_lines.clear();
      notices.count("rows skipped for repeating the header", to_string(records.get_location()));
      continue;
    }
    for (const std::uint32_t line : std::exchange(blank_lines, {})) {
      table.columns.front().push_back(kEmpty);
      table.lines.push_back(line);
    }
    if (cells.size() < width && !table.names[cells.size()].empty()) {
      notices.count("short rows, whose missing cells count as empty",
                    to_string(records.get_location()));
    }
    strings.intern_all(cells, symbols);
    std::ranges::fill(std::span(symbols).subspan(cells.size()), kEmpty);
    for (std::size_t i = 0; i < width; ++i) table.columns[i].push_back(symbols[i]);
    table.lines.push_back(narrow<std::uint32_t>(records.get_line()));
  }
}

}  // namespace

Table read_table(const TextFile& file, const TableOptions& options, Vocabulary& strings,
                 Notices& notices) {
  const TableLayout layout = find_table_layout(file, options);
  const Location header{file.name, layout.first_line};
  const Notices earlier_notices = notices;
  RecordReader records(file, layout.dialect);
  Table table;
  table.names = options.columns.empty() ? read_header(records, file, layout.first_line, notices)
                                        : get_configured_names(file, layout.dialect, options);
  // Unused capacity is never paged in, so overestimating is cheaper than growing.
  constexpr std::size_t kMinBytesPerCell = 4;
  table.columns.resize(table.names.size());
  for (auto& column : table.columns)
    column.reserve(file.text.size() / kMinBytesPerCell / table.columns.size());
  read_rows(records, options, table, strings, notices);

  const FirstRowKind kind = options.columns.empty()
                                ? classify_first_row(table, options.label, strings)
                                : FirstRowKind::kHeader;
  if (kind == FirstRowKind::kAmbiguous) {
    notices.warn(std::format(
        "{}: this row is read as the header, but it looks like data with the label \"{}\"; if the "
        "file has no header, the row is lost until columns = [...] names the columns",
        to_string(header), options.label));
  } else if (kind == FirstRowKind::kData) {
    notices = earlier_notices;
    notices.warn(std::format(
        "{}: this row is read as data, because the name of the label column, \"{}\", is one of its "
        "values and the other cells look like data too; name the columns with columns = [...]",
        to_string(header), options.label));
    table = {.names = std::move(table.names), .is_named_by_first_row = true};
    RecordReader all_records(file, layout.dialect);
    read_rows(all_records, options, table, strings, notices);
  }
  finalize_column_names(table, header, options.label, notices);
  return table;
}

}  // namespace foldgrid
