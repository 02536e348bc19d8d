#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/text_file.hpp"

namespace foldgrid {

/// The syntax of delimited text.
struct Dialect {
  char delimiter = ',';
  /// Whether a cell that starts with `"` runs to its closing quote, as in RFC 4180.
  bool is_quoted = true;
  /// Whether whitespace around a cell is removed. False is supported only without `is_quoted`.
  bool is_trimmed = true;
};

/// Iterates over the records of delimited text.
class RecordReader {
 public:
  RecordReader(const TextFile& file, Dialect dialect) : file_(&file), dialect_(dialect) {}

  /// Advances to the next record with a non-empty cell. Returns false at the end of the file.
  bool read_next();
  /// Advances to the next record, which may be a blank line or have only empty cells.
  bool read_any_record();

  /// Whether the record has no delimiter, quote or value.
  [[nodiscard]] bool is_blank_line() const { return is_blank_line_; }

  /// Valid until the next call of `read_next`.
  [[nodiscard]] const std::vector<std::string_view>& get_cells() const { return cells_; }
  /// The first line of the record.
  [[nodiscard]] std::size_t get_line() const { return line_; }
  [[nodiscard]] Location get_location() const { return {file_->name, line_}; }
  /// Whether a cell's opening quote has no closing quote at its end. That cell is read as unquoted.
  [[nodiscard]] bool is_misquoted() const { return is_misquoted_; }

 private:
  std::string_view read_unquoted_cell();
  std::optional<std::string_view> read_quoted_cell();
  [[nodiscard]] std::size_t skip_whitespace(std::size_t position) const;

  const TextFile* file_;
  Dialect dialect_;
  std::size_t position_ = 0;
  std::size_t next_line_ = 1;
  std::size_t line_ = 0;
  bool is_misquoted_ = false;
  bool is_blank_line_ = false;
  std::vector<std::string_view> cells_;
  std::deque<std::string> unescaped_cells_;
};

}  // namespace foldgrid
