#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/notices.hpp"
#include "corpus/corpus.hpp"

namespace foldgrid {

/// Untokenised text with its annotations. All offsets are byte offsets into `text`.
struct RawDocument {
  /// Parses are looked up by `id`, then by `aliases` (such as the file's stem).
  std::string id;
  std::vector<std::string> aliases;
  std::string file;
  std::uint32_t line = 0;
  std::string text;
  /// Ascending. If empty, the sentence boundaries come from the parse, or else from ICU.
  std::vector<std::uint32_t> sentence_starts;
  /// The target words or phrases of instances; ascending and disjoint. A tokenizer ends a token at
  /// each boundary of a mark, and avoids ending a sentence inside one.
  std::vector<Range> marks;
};

/// The position of a RawDocument and its marks in the corpus.
struct AnalysedDocument {
  std::uint32_t document = 0;
  /// Per mark, the tokens that overlap it; empty if the parse has none there.
  std::vector<Range> marked_tokens;
  /// Per mark, the index of its sentence in the text, by `sentence_starts` if that is set.
  std::vector<std::uint32_t> mark_sentences;
};

enum class Tokenizer { kIcu, kMecab };

/// Converts raw text to tokens, using existing parses or a tokenizer.
class Analyser {
 public:
  Analyser() = default;
  Analyser(const Analyser&) = delete;
  Analyser& operator=(const Analyser&) = delete;
  virtual ~Analyser() = default;

  /// Appends one document to `corpus`.
  virtual AnalysedDocument analyse(const RawDocument& raw, Corpus& corpus, Notices& notices) = 0;
};

/// ICU sets only the `form` column. Throws InputError if MeCab is requested but unavailable.
std::unique_ptr<Analyser> make_tokenizer(Tokenizer tokenizer);

/// Aligns documents with `parses`, matching by id and then by characters. Text that cannot be
/// aligned is counted in the notices.
std::unique_ptr<Analyser> make_parse_overlay(Corpus parses);

/// The byte offsets of the sentences of `text` by ICU's rules; ascending, starting with 0.
std::vector<std::uint32_t> find_sentence_starts(std::string_view text);

}  // namespace foldgrid
