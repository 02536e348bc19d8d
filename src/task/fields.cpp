#include "task/fields.hpp"

#include <algorithm>
#include <ranges>

#include "core/text.hpp"
#include "corpus/token_field.hpp"
#include "task/retain_rows.hpp"

namespace foldgrid {

std::optional<std::string> match_name(std::string_view name, std::span<const std::string> names) {
  if (std::ranges::contains(names, name)) return std::string(name);
  const std::string lowercase_name = to_lower(name);
  std::optional<std::string> match;
  for (const std::string& candidate : names) {
    if (to_lower(candidate) != lowercase_name) continue;
    if (match && *match != candidate) return std::nullopt;
    match = candidate;
  }
  return match;
}

std::vector<Symbol> collect_unseen_values(std::span<const Symbol> values,
                                          std::vector<bool>& is_seen) {
  std::vector<Symbol> unseen_values;
  for (const Symbol value : values) {
    if (!is_seen[to_index(value)]) unseen_values.push_back(value);
    is_seen[to_index(value)] = true;
  }
  return unseen_values;
}

void Fields::add_instance(std::string_view file, std::size_t line) {
  const bool is_same_file = !origins.empty() && corpus.strings[origins.back().file] == file;
  origins.push_back({is_same_file ? origins.back().file : corpus.strings.intern(file),
                     narrow<std::uint32_t>(line)});
}

void Fields::add_value(std::string_view field, Symbol value) {
  auto entry = columns.find(field);
  if (entry == columns.end()) entry = columns.emplace(field, RaggedArray<Symbol>()).first;
  RaggedArray<Symbol>& column = entry->second;
  while (column.size() < size()) column.end_row();

  const auto existing_values = column[size() - 1];
  if (value == kEmpty || std::ranges::contains(existing_values, value)) return;
  column.items.push_back(value);
  column.offsets.back() = narrow<std::uint32_t>(column.items.size());
}

void Fields::pad_columns() {
  for (auto& [name, column] : columns) {
    while (column.size() < size()) column.end_row();
  }
}

void Fields::retain_instances(std::span<const std::uint32_t> retained_rows) {
  for (auto& [name, column] : columns) retain_rows(column, retained_rows);
  retain_rows(sparse_rows, retained_rows);
  retain_rows(anchors, retained_rows);
  retain_rows(origins, retained_rows);
}

std::vector<std::string> Fields::get_names() const {
  auto names = columns | std::views::keys | std::ranges::to<std::vector>();
  if (anchors.empty()) return names;
  for (std::string& name : list_token_fields(corpus)) {
    if (!columns.contains(name)) names.push_back(std::move(name));
  }
  return names;
}

std::optional<std::string> Fields::resolve_name(std::string_view name) const {
  if (columns.contains(name) || (!anchors.empty() && has_token_field(corpus, name))) {
    return std::string(name);
  }
  return match_name(name, get_names());
}

RaggedArray<Symbol> Fields::get_values(std::string_view name) const {
  if (const auto column = columns.find(name); column != columns.end()) return column->second;
  const std::vector<Symbol> token_values = compute_token_field(corpus, name).value();
  RaggedArray<Symbol> rows;
  rows.offsets.reserve(anchors.size() + 1);
  rows.items.reserve(anchors.size());
  for (const Range anchor : anchors) {
    if (anchor.size() > 0 && token_values[anchor.begin] != kEmpty) {
      rows.items.push_back(token_values[anchor.begin]);
    }
    rows.end_row();
  }
  return rows;
}

Location Fields::get_location(std::size_t instance) const {
  return {std::string(corpus.strings[origins[instance].file]), origins[instance].line};
}

}  // namespace foldgrid
