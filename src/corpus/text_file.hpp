#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"

namespace foldgrid {

/// Decoded input: valid UTF-8 in NFC, with no byte-order mark, "\n" as the only line ending, and no
/// line longer than `limits::kMaxLineBytes`.
struct TextFile {
  std::string name;
  std::string text;
};

/// Throws InputError if `path` cannot be read or is larger than `limits::kMaxFileBytes`.
std::string read_bytes(const std::filesystem::path& path);

/// `encoding` is an ICU name; empty means UTF-8. Invalid bytes throw an InputError with their line.
TextFile decode_text(std::string name, std::string bytes, std::string_view encoding);

inline TextFile read_text_file(const std::filesystem::path& path, std::string_view encoding = {}) {
  return decode_text(path.string(), read_bytes(path), encoding);
}

/// The files that match `pattern`, in byte order. No match throws InputError at `location`.
std::vector<std::filesystem::path> expand_glob(const std::string& pattern,
                                               const Location& location);

/// The canonical path, or `path` itself if it cannot be resolved.
std::filesystem::path resolve_path(const std::filesystem::path& path);

/// Iterates over lines: `for (LineReader lines(file); lines.read_next();) use(lines.get_text());`
class LineReader {
 public:
  explicit LineReader(const TextFile& file) : file_(&file), remainder_(file.text) {}

  bool read_next() {
    if (remainder_.empty()) return false;
    text_ = remainder_.substr(0, remainder_.find('\n'));
    remainder_.remove_prefix(text_.size() + (text_.size() < remainder_.size() ? 1 : 0));
    ++number_;
    return true;
  }

  [[nodiscard]] std::string_view get_text() const { return text_; }
  [[nodiscard]] std::size_t get_number() const { return number_; }
  [[nodiscard]] Location get_location() const { return {file_->name, number_}; }

 private:
  const TextFile* file_;
  std::string_view remainder_;
  std::string_view text_;
  std::size_t number_ = 0;
};

}  // namespace foldgrid
