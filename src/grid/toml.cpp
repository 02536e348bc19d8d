#include <toml++/toml.h>

#include <algorithm>
#include <format>

#include "core/text.hpp"
#include "grid/entry.hpp"

namespace foldgrid {
namespace {

constexpr std::size_t kMaxGridDepth = 16;

/// The remedy for common syntax errors from word processors, Windows or other file formats.
std::string_view get_toml_error_hint(std::string_view text, const toml::parse_error& error) {
  const std::vector<std::string_view> lines = split(text, '\n');
  const std::string_view line =
      trim(lines[std::clamp<std::size_t>(error.source().begin.line, 1, lines.size()) - 1]);
  const auto line_contains_any = [&](std::initializer_list<std::string_view> substrings) {
    return std::ranges::any_of(substrings,
                               [&](auto substring) { return line.contains(substring); });
  };
  const std::string_view cause = error.description();
  if (cause.contains("utf-8") || text.contains('\0')) return "save the grid as UTF-8";
  if (line.contains("\r")) return "save the grid with LF or CRLF line ends, not CR alone";
  if (line_contains_any({"“", "”", "‘", "’", "„"}))
    return "replace the curly quotes with straight ones (\")";
  if (line_contains_any({"\u00a0", "\u3000", "\u200b", "\u202f", "\ufeff"})) {
    return "replace the no-break, full-width or invisible space on this line with a plain one";
  }
  if (line.contains("\\"))
    return "write paths with /, or put text with backslashes in 'single quotes'";
  if (cause.contains("redefine"))
    return "give each key once; write [[task]] and [[model]] to have several";
  if (cause.contains("inline table"))
    return "keep { ... } on one line, with commas only between its entries";
  if (cause.contains("expected '='") || cause.contains("expected keys")) {
    return "expected key = value, and a key with anything but a-z, 0-9, _ and - goes in quotes";
  }
  return "a grid is TOML: text goes in quotes, lists in [ ], numbers read as in 0.5, and flags "
         "are true or false";
}

/// toml++ recurses once per part of a dotted key, without a limit.
void check_dotted_key_length(std::string_view text, const std::string& file) {
  constexpr std::size_t kMaxDotCount = 1000;
  std::size_t line = 1;
  std::size_t dot_count = 0;
  for (const char c : text) {
    if (c == '\n') ++line;
    if (c == '\n' || c == ',') dot_count = 0;
    if (c == '.' && ++dot_count > kMaxDotCount) {
      throw InputError({file, line}, std::format("over {} dots in one key or value", kMaxDotCount));
    }
  }
}

void convert_toml_node(GridEntry& entry, const toml::node& node, std::size_t depth) {
  if (depth > kMaxGridDepth)
    entry.fail(std::format("nesting is deeper than {} levels", kMaxGridDepth));
  const auto add_child = [&](std::string key, const toml::node& child, std::size_t line) {
    entry.children.push_back({.key = std::move(key), .location = {entry.location.file, line}});
    convert_toml_node(entry.children.back(), child, depth + 1);
  };
  if (const toml::table* table = node.as_table()) {
    entry.value = GridEntry::Container::kTable;
    for (const auto& [key, child] : *table) {
      add_child(to_nfc(std::string(key.str())), child, key.source().begin.line);
    }
    std::ranges::stable_sort(entry.children, {}, &GridEntry::key);
    const auto duplicate_entry = std::ranges::adjacent_find(entry.children, {}, &GridEntry::key);
    if (duplicate_entry != entry.children.end())
      duplicate_entry->fail(std::format("\"{}\" is a duplicate key", duplicate_entry->key));
  } else if (const toml::array* list = node.as_array()) {
    entry.value = GridEntry::Container::kList;
    for (const toml::node& child : *list) add_child(entry.key, child, child.source().begin.line);
  } else if (node.is_string()) {
    entry.value = node.as_string()->get();
  } else if (node.is_integer()) {
    entry.value = node.as_integer()->get();
  } else if (node.is_floating_point()) {
    entry.value = node.as_floating_point()->get();
  } else if (node.is_boolean()) {
    entry.value = node.as_boolean()->get();
  } else {
    entry.fail(std::format("\"{}\" cannot be a date or a time; put it in quotes", entry.key));
  }
}

}  // namespace

GridEntry parse_toml(std::string_view text, const std::string& file) {
  check_dotted_key_length(text, file);
  GridEntry root{.location = {file}};
  try {
    convert_toml_node(root, toml::parse(text), 0);
  } catch (const toml::parse_error& error) {
    throw InputError({file, error.source().begin.line},
                     std::format("{}; {}", error.description(), get_toml_error_hint(text, error)));
  }
  return root;
}

}  // namespace foldgrid
