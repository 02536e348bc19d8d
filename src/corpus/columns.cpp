#include <format>
#include <utility>

#include "core/text.hpp"
#include "corpus/treebank.hpp"

namespace foldgrid {
namespace {

/// Tabs take precedence, because a tab-separated value may be empty or contain a space.
void split_token_line(std::string_view line, std::size_t expected_count,
                      std::vector<std::string_view>& cells) {
  if (!line.contains('\t')) {
    split(line, ' ', cells);
    std::erase(cells, std::string_view());
    if (expected_count == 1) cells = {line};
    return;
  }
  split(line, '\t', cells);
  if (cells.size() != expected_count) split(trim(line), '\t', cells);
  if (cells.size() != expected_count) cells = split_on_whitespace(line);
}

bool is_conll_document_start(std::string_view line) { return trim(line).starts_with("-DOCSTART-"); }

bool has_field_count(const TextFile& file, std::size_t field_count) {
  std::vector<std::string_view> cells;
  for (LineReader lines(file); lines.read_next();) {
    if (trim(lines.get_text()).empty() || is_conll_document_start(lines.get_text())) continue;
    split_token_line(lines.get_text(), field_count, cells);
    if (cells.size() != field_count) return false;
  }
  return true;
}

}  // namespace

void read_columns(const TextFile& file, std::span<const std::string> names,
                  std::string_view optional_name, Corpus& corpus) {
  const bool is_column_omitted = !optional_name.empty() && !has_field_count(file, names.size()) &&
                                 has_field_count(file, names.size() - 1);
  std::vector<std::vector<Symbol>*> columns;
  for (const std::string& name : names) {
    if (!is_column_omitted || name != optional_name) columns.push_back(&corpus.get_column(name));
  }

  std::vector<DocumentMarker> markers;
  std::vector<std::string_view> cells;
  bool is_in_sentence = false;
  for (LineReader lines(file); lines.read_next();) {
    const bool is_document_start = is_conll_document_start(lines.get_text());
    if (is_document_start) markers.push_back({narrow_size(corpus.sentences)});
    if (is_document_start || trim(lines.get_text()).empty()) {
      is_in_sentence = false;
      continue;
    }
    split_token_line(lines.get_text(), columns.size(), cells);
    if (cells.size() != columns.size()) {
      throw InputError(lines.get_location(),
                       std::format("this line has {} fields, but the task's `columns` names {} "
                                   "({}); name every field, and give each a value",
                                   cells.size(), names.size(), join_strings(names, ", ")));
    }
    if (!std::exchange(is_in_sentence, true)) {
      corpus.sentences.push_back({.tokens = {corpus.get_token_count(), corpus.get_token_count()},
                                  .line = narrow<std::uint32_t>(lines.get_number())});
    }
    for (std::size_t i = 0; i < cells.size(); ++i) {
      columns[i]->push_back(corpus.strings.intern(trim(cells[i])));
    }
    corpus.heads.push_back(kNoIndex);
    ++corpus.sentences.back().tokens.end;
  }
  add_marked_documents(file.name, markers, corpus);
}

}  // namespace foldgrid
