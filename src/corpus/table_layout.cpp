#include "corpus/table_layout.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <span>
#include <tuple>
#include <vector>

#include "core/text.hpp"
#include "corpus/tokenizer.hpp"

namespace foldgrid {
namespace {

constexpr std::size_t kSampleRecordCount = 100;

struct RecordShape {
  std::size_t line = 0;
  std::size_t cell_count = 0;
  std::size_t nonempty_count = 0;
  /// The number of cells up to the last non-empty one.
  std::size_t extent = 0;
  bool has_label_name = false;
};

std::vector<RecordShape> sample_record_shapes(const TextFile& file, Dialect dialect,
                                              std::string_view label) {
  const std::string lower_label = to_lower(label);
  std::vector<RecordShape> shapes;
  RecordReader records(file, dialect);
  while (shapes.size() < kSampleRecordCount && records.read_next()) {
    RecordShape shape{.line = records.get_line()};
    for (const std::string_view cell : records.get_cells()) {
      ++shape.cell_count;
      if (cell.empty()) continue;
      ++shape.nonempty_count;
      shape.extent = shape.cell_count;
      shape.has_label_name |= !label.empty() && to_lower(trim(cell)) == lower_label;
    }
    shapes.push_back(shape);
  }
  return shapes;
}

/// The most frequent value of `measure` above 1, and its record count; {1, 0} if there is none.
std::pair<std::size_t, std::size_t> find_modal_width(std::span<const RecordShape> shapes,
                                                     std::size_t RecordShape::* measure) {
  std::map<std::size_t, std::size_t> counts{{1, 0}};
  for (const RecordShape& shape : shapes) {
    if (shape.*measure > 1) ++counts[shape.*measure];
  }
  return *std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
}

/// A title is narrower than the rows below it; a header is not, and contains the label's name.
const RecordShape& find_header_shape(std::span<const RecordShape> shapes,
                                     const TableOptions& options) {
  const std::size_t extent = find_modal_width(shapes, &RecordShape::extent).first;
  const auto wide_row = std::ranges::find_if(shapes, [&](const RecordShape& shape) {
    return 2 * shape.nonempty_count >= extent && shape.extent >= extent;
  });
  if (wide_row != shapes.end() && wide_row->has_label_name) return *wide_row;
  const auto label_row = std::ranges::find_if(shapes, [](const RecordShape& shape) {
    return shape.nonempty_count > 1 && shape.has_label_name;
  });
  // If the label is optional, its name in a later row is a value, such as the word "tag".
  const bool is_value = options.is_label_optional && label_row - wide_row > 1;
  if (label_row != shapes.end() && !is_value) return *label_row;
  const bool has_title_row = wide_row != shapes.end() && !shapes.front().has_label_name;
  return has_title_row ? *wide_row : shapes.front();
}

/// Whether the quoted `cell` is in fact the rows between two `"` tokens, in the first, the last or
/// the only column.
bool is_between_quote_tokens(std::string_view cell, std::size_t cell_count) {
  if (cell.starts_with('\t')) return true;
  if (!cell.starts_with('\n')) return false;
  if (cell.ends_with('\t')) return !absl::ascii_isspace(cell[cell.size() - 2]);
  return cell_count == 1 && cell.ends_with('\n') && !cell.contains(' ');
}

/// Spreadsheets and R quote the cells of a TSV, but in a TSV of tokens or raw text `"` is a value.
/// The file is quoted only if all quotes are well-formed, and none encloses the tabs of lines that
/// are complete rows without quoting.
bool is_quoted_tsv(const TextFile& file) {
  if (!file.text.contains('"')) return false;
  bool has_quoted_tab = false;
  for (RecordReader records(file, {'\t', true}); records.read_next();) {
    if (records.is_misquoted()) return false;
    for (const std::string_view cell : records.get_cells()) {
      if (is_between_quote_tokens(cell, records.get_cells().size())) return false;
      has_quoted_tab |= cell.contains('\t');
    }
  }
  if (!has_quoted_tab) return true;

  std::size_t width = 1;
  for (RecordReader records(file, {'\t', false}); records.read_next();) {
    if (width > 1 && records.get_cells().size() != width) return true;
    width = records.get_cells().size();
  }
  return false;
}

/// Prefers a delimiter that gives a header with the label, then the most records of equal width.
char find_table_delimiter(const TextFile& file, const TableOptions& options) {
  // Excel's delimiter declaration.
  if (file.text.starts_with("sep=") && file.text.find('\n') == 5) return file.text[4];

  const std::string extension = to_lower(std::filesystem::path(file.name).extension().string());
  const bool is_tsv = extension == ".tsv" || extension == ".tab";
  char best_delimiter = is_tsv ? '\t' : ',';
  std::tuple<bool, bool, std::size_t> best_score;
  for (const char delimiter : {'\t', ';', ',', '|'}) {
    const auto shapes = sample_record_shapes(file, {delimiter, delimiter != '\t'}, options.label);
    if (shapes.empty()) continue;
    const auto [width, modal_count] = find_modal_width(shapes, &RecordShape::cell_count);
    const RecordShape& header = find_header_shape(shapes, options);
    const bool matches_names =
        options.columns.empty() ? header.has_label_name : width == options.columns.size();
    // "|" separates values within a cell more often than it separates cells.
    if (delimiter == '|' && !matches_names) continue;
    // Commas inside a single column of text are not delimiters.
    const bool is_consistent = is_tsv && delimiter != '\t' ? modal_count == shapes.size()
                                                           : modal_count * 2 > shapes.size();
    const std::tuple score(matches_names, delimiter == '\t' && is_consistent,
                           is_consistent ? modal_count : 0);
    if (score > best_score) {
      best_delimiter = delimiter;
      best_score = score;
    }
  }
  return best_delimiter;
}

std::size_t count_cell_occurrences(std::string_view cell, std::span<const Symbol> column,
                                   const Vocabulary& strings) {
  const auto symbol = strings.find(cell);
  return symbol && *symbol != kEmpty ? std::ranges::count(column, *symbol) : 0;
}

/// Whether `cell`, above a column of numbers, is a marker such as ? or NA rather than a name.
bool is_missing_number(std::string_view cell) {
  return count_words(cell) == 0 || is_missing_mark(cell);
}

/// Classifies one `cell` of the first row by comparing it with the `column` below it.
FirstRowKind classify_first_cell(std::string_view cell, std::span<const Symbol> column,
                                 const Vocabulary& strings) {
  constexpr std::size_t kSampleSize = 100;
  constexpr std::size_t kSentenceWordCount = 4;
  std::size_t value_count = 0;
  std::size_t number_count = 0;
  std::size_t sentence_count = 0;
  for (const Symbol value : column | std::views::take(kSampleSize)) {
    value_count += value == kEmpty ? 0 : 1;
    number_count += parse_number(strings[value]) ? 1 : 0;
    sentence_count += count_words(strings[value]) >= kSentenceWordCount ? 1 : 0;
  }
  if (cell.empty() || value_count == 0) return FirstRowKind::kAmbiguous;
  const bool is_value = count_cell_occurrences(cell, column, strings) > 0;
  if (2 * number_count > value_count) {
    if (parse_number(cell)) return FirstRowKind::kData;
    // Other missing-value markers recur in their column.
    return is_value || is_missing_number(cell) ? FirstRowKind::kAmbiguous : FirstRowKind::kHeader;
  }
  const bool is_sentence_value =
      2 * sentence_count > value_count && count_words(cell) >= kSentenceWordCount;
  return is_value || is_sentence_value ? FirstRowKind::kData : FirstRowKind::kAmbiguous;
}

/// Whether the names count up from 0 or 1, as pandas writes them for unnamed columns.
bool are_column_numbers(std::span<const std::string> names) {
  if (names.front().empty()) names = names.subspan(1);
  const long first_number = names.front() == "1" ? 1 : 0;
  return std::ranges::all_of(std::views::enumerate(names), [&](const auto& entry) {
    return std::get<1>(entry) == std::to_string(first_number + std::get<0>(entry));
  });
}

/// Whether `numbers` can name columns: years, an arithmetic progression, or a long ascending
/// series.
bool is_header_series(std::span<const double> numbers) {
  constexpr std::size_t kMinAscendingCount = 6;
  const auto is_year = [](double number) {
    return number >= 1800 && number <= 2200 && number == std::trunc(number);
  };
  if (std::ranges::all_of(numbers, is_year)) return true;
  if (numbers.size() == 1) return numbers[0] == 0 || numbers[0] == 1;
  const double step = numbers[1] - numbers[0];
  bool is_ascending = true;
  bool has_constant_step = numbers.size() > 2 || step == 1;
  for (std::size_t i = 1; i < numbers.size(); ++i) {
    is_ascending = is_ascending && numbers[i] > numbers[i - 1];
    has_constant_step = has_constant_step && std::abs(numbers[i] - numbers[i - 1] - step) < 1e-9;
  }
  return is_ascending && (has_constant_step || numbers.size() >= kMinAscendingCount);
}

/// Whether the first row, apart from the column `label_index`, has only cells like those below it,
/// including numbers that are not a header series.
bool has_only_data_cells(const Table& table, std::size_t label_index, const Vocabulary& strings) {
  std::vector<double> numbers;
  for (std::size_t i = 0; i < table.names.size(); ++i) {
    if (i == label_index) continue;
    const std::string& cell = table.names[i];
    if (const auto number = parse_number(cell)) {
      numbers.push_back(*number);
    } else if (!is_missing_number(cell) &&
               classify_first_cell(cell, table.columns[i], strings) != FirstRowKind::kData) {
      return false;
    }
  }
  return !is_header_series(numbers);
}

}  // namespace

TableLayout find_table_layout(const TextFile& file, const TableOptions& options) {
  if (options.is_verbatim_tsv)
    return {{.delimiter = '\t', .is_quoted = false, .is_trimmed = false}, 1};
  const char delimiter =
      options.delimiter ? *options.delimiter : find_table_delimiter(file, options);
  const Dialect dialect{delimiter, delimiter != '\t' || is_quoted_tsv(file)};
  if (!options.columns.empty()) return {dialect, 1};
  const auto shapes = sample_record_shapes(file, dialect, options.label);
  return {dialect, shapes.empty() ? 1 : find_header_shape(shapes, options).line};
}

FirstRowKind classify_first_row(const Table& table, std::string_view label,
                                const Vocabulary& strings) {
  auto label_name = std::ranges::find(table.names, label);
  if (label_name == table.names.end()) {
    label_name = std::ranges::find(table.names, to_lower(label), to_lower);
  }
  if (label.empty() || label_name == table.names.end()) return FirstRowKind::kHeader;
  const std::size_t label_index = label_name - table.names.begin();
  const std::size_t label_count =
      count_cell_occurrences(*label_name, table.columns[label_index], strings);
  if (label_count == 0 && !parse_number(*label_name)) {
    // The first row may be the only one with its label.
    return label != "label" && has_only_data_cells(table, label_index, strings)
               ? FirstRowKind::kAmbiguous
               : FirstRowKind::kHeader;
  }
  if (are_column_numbers(table.names)) {
    constexpr std::size_t kMinConclusiveWidth = 4;
    return label_count > 0 && table.names.size() < kMinConclusiveWidth ? FirstRowKind::kAmbiguous
                                                                       : FirstRowKind::kHeader;
  }

  bool has_data_cell = false;
  for (std::size_t i = 0; i < table.names.size(); ++i) {
    if (i == label_index) continue;
    const FirstRowKind kind = classify_first_cell(table.names[i], table.columns[i], strings);
    if (kind == FirstRowKind::kHeader) return kind;
    has_data_cell = has_data_cell || kind == FirstRowKind::kData;
  }
  // A single occurrence may be the header of a second file that was appended.
  return label_count > 1 && has_data_cell ? FirstRowKind::kData : FirstRowKind::kAmbiguous;
}

}  // namespace foldgrid
