#include "corpus/parser_input.hpp"

#include <format>

#include "core/text.hpp"

namespace foldgrid {
namespace {

std::string replace_whitespace(std::string_view text, std::string_view separator) {
  return join_strings(split_on_whitespace(text), separator);
}

}  // namespace

ParserInput::ParserInput(std::string format, Tokenizer tokenizer) : format_(std::move(format)) {
  if (format_ == "conllu") split_words_ = make_word_splitter(tokenizer);
}

void ParserInput::add(const RawDocument& document) {
  // Whitespace would end the id in a KNP comment, and CaboCha removes it.
  const std::string id = replace_whitespace(document.id, "");
  std::size_t sentence_count = 0;
  for (const Range bytes : find_sentence_spans(document)) {
    const auto sentence = replace_whitespace(bytes.slice(document.text), " ");
    if (sentence.empty()) continue;
    ++sentence_count;
    if (format_ == "conllu") {
      if (sentence_count == 1) text_ += std::format("# newdoc id = {}\n", id);
      text_ += std::format("# sent_id = {}-{}\n# text = {}\n", id, sentence_count, sentence);
      add_words(document, bytes);
      continue;
    }
    if (format_ == "knp") text_ += std::format("# S-ID:{0}-{1} DOC:{0}\n", id, sentence_count);
    if (format_ == "cabocha" && sentence_count == 1) text_ += std::format("#! DOC = {}\n", id);
    // Juman++ and GiNZA would pass a line that starts with # through as a comment.
    text_ += std::format("{}{}\n", sentence.starts_with('#') ? " " : "", sentence);
  }
}

void ParserInput::add_words(const RawDocument& document, Range sentence) {
  const auto text = sentence.slice(document.text);
  const std::vector<Range> words =
      split_words_(text, find_mark_boundaries(sentence, document.marks), words_);
  for (std::size_t i = 0; i < words.size(); ++i) {
    const bool is_adjacent_to_next = i + 1 < words.size() && words[i + 1].begin == words[i].end;
    text_ += std::format("{}\t{}\t_\t_\t_\t_\t_\t_\t_\t{}\n", i + 1,
                         replace_whitespace(words[i].slice(text), " "),
                         is_adjacent_to_next ? "SpaceAfter=No" : "_");
  }
  text_ += '\n';
}

}  // namespace foldgrid
