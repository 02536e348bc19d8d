#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "corpus/analyser.hpp"
#include "corpus/corpus.hpp"

namespace foldgrid {

/// The byte range of each sentence; together they cover the text. Uses `raw.sentence_starts`, or
/// else ICU's sentence starts that are not inside a mark.
std::vector<Range> find_sentence_spans(const RawDocument& raw);

/// The indices of the `spans`, which must be ascending and disjoint, that overlap `bytes`.
Range find_overlapping_spans(std::span<const Range> spans, Range bytes);

/// The ascending offsets, relative to `sentence`, at which `marks` start or end inside it.
std::vector<std::uint32_t> find_mark_boundaries(Range sentence, std::span<const Range> marks);

/// Appends `raw` to `corpus` as a document, given that its `words` are already the last tokens
/// there. `sentences` and `words` are byte ranges of its text.
AnalysedDocument append_document(const RawDocument& raw, std::span<const Range> sentences,
                                 std::span<const Range> words, Corpus& corpus);

/// The number of whitespace-separated words or, in non-ASCII `text`, of ICU word segments that
/// start with a letter or digit. Returns 0 if `text` has no letter.
std::size_t count_words(std::string_view text);

/// Appends the tokens of the sentence `text` to `corpus`, and returns their byte ranges. No token
/// crosses one of `boundaries`, which are ascending offsets into `text`.
using WordSplitter = std::move_only_function<std::vector<Range>(
    std::string_view text, std::span<const std::uint32_t> boundaries, Corpus& corpus)>;

WordSplitter make_word_splitter(Tokenizer tokenizer);

/// Uses MeCab's default dictionary. Throws InputError without the library or a UTF-8 dictionary.
WordSplitter make_mecab_splitter();

}  // namespace foldgrid
