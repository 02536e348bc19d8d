#pragma once

#include <string>

#include "corpus/analyser.hpp"
#include "corpus/tokenizer.hpp"

namespace foldgrid {

/// Formats documents as input for a parser, so that its output can be aligned with them.
class ParserInput {
 public:
  /// `format` is "text" (one sentence per line), "knp" (each after its S-ID), "cabocha" (each
  /// document after a marker line) or "conllu" (the words of `tokenizer`, with other fields empty).
  ParserInput(std::string format, Tokenizer tokenizer);

  void add(const RawDocument& document);

  [[nodiscard]] const std::string& get_text() const { return text_; }

 private:
  void add_words(const RawDocument& document, Range sentence);

  std::string format_;
  WordSplitter split_words_;
  Corpus words_;
  std::string text_;
};

}  // namespace foldgrid
