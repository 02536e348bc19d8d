#include "corpus/records.hpp"

#include <absl/strings/str_replace.h>

#include <algorithm>

#include "core/text.hpp"

// The scans below use the terminating NUL of std::string as a sentinel: a TextFile has no other.
namespace foldgrid {

bool RecordReader::read_next() {
  while (read_any_record()) {
    if (!std::ranges::all_of(cells_, &std::string_view::empty)) return true;
  }
  return false;
}

bool RecordReader::read_any_record() {
  const std::string& text = file_->text;
  if (position_ >= text.size()) return false;
  cells_.clear();
  unescaped_cells_.clear();
  is_misquoted_ = false;
  line_ = next_line_++;
  std::string_view line = std::string_view(text).substr(position_);
  line = line.substr(0, line.find('\n'));
  if (dialect_.is_quoted && line.contains('"')) {
    do {
      const auto cell = read_quoted_cell();
      cells_.push_back(cell ? *cell : read_unquoted_cell());
    } while (text[position_++] == dialect_.delimiter);
  } else {
    split(line, dialect_.delimiter, cells_);
    if (dialect_.is_trimmed) {
      for (std::string_view& cell : cells_) {
        if (!cell.empty() && (cell.front() <= ' ' || cell.back() <= ' ')) cell = trim(cell);
      }
    }
    position_ += line.size() + 1;
  }
  is_blank_line_ = cells_.size() == 1 && trim(line).empty();
  return true;
}

std::size_t RecordReader::skip_whitespace(std::size_t position) const {
  const std::string& text = file_->text;
  while ((text[position] == ' ' || text[position] == '\t') &&
         text[position] != dialect_.delimiter) {
    ++position;
  }
  return position;
}

std::string_view RecordReader::read_unquoted_cell() {
  const char* begin = file_->text.data() + position_;
  const char* end = begin;
  while (*end != dialect_.delimiter && *end != '\n' && *end != '\0') ++end;
  position_ += end - begin;
  return trim({begin, end});
}

std::optional<std::string_view> RecordReader::read_quoted_cell() {
  const std::string& text = file_->text;
  const std::size_t open_index = skip_whitespace(position_);
  if (text[open_index] != '"') return std::nullopt;

  std::size_t close_index = text.find('"', open_index + 1);
  bool has_escapes = false;
  for (; close_index != std::string::npos && text[close_index + 1] == '"'; has_escapes = true) {
    close_index = text.find('"', close_index + 2);
  }
  const std::size_t end =
      close_index == std::string::npos ? close_index : skip_whitespace(close_index + 1);
  if (end == std::string::npos ||
      (end < text.size() && text[end] != dialect_.delimiter && text[end] != '\n')) {
    is_misquoted_ = true;
    return std::nullopt;
  }
  position_ = end;
  const std::string_view cell(&text[open_index + 1], close_index - open_index - 1);
  next_line_ += std::ranges::count(cell, '\n');
  if (!has_escapes) return cell;
  return unescaped_cells_.emplace_back(
      absl::StrReplaceAll({cell.data(), cell.size()}, {{"\"\"", "\""}}));
}

}  // namespace foldgrid
