#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/corpus.hpp"

/// Aligns a text with its parses, character by character.
namespace foldgrid {

/// The characters of a text that parsers preserve: case, width and accents are folded, and spaces,
/// quotes, brackets (also escaped ones such as -LRB-) and dashes are removed.
struct NormalizedText {
  std::u32string characters;
  /// Per character, its byte offset in the source text.
  std::vector<std::uint32_t> offsets;
};

/// Overwrites `output`, to reuse its capacity.
void normalize_text(std::string_view text, NormalizedText& output);

/// The length of the common prefix of two character ranges.
std::uint32_t count_leading_matches(const auto& first, const auto& second) {
  return narrow<std::uint32_t>(std::ranges::mismatch(first, second).in1 - first.begin());
}

/// The concatenated NormalizedText of all parsed tokens. A position indexes `get_characters()`.
class ParseIndex {
 public:
  explicit ParseIndex(const Corpus& parses);

  [[nodiscard]] std::u32string_view get_characters() const { return characters_; }
  [[nodiscard]] std::uint32_t find_token(std::uint32_t position) const;
  [[nodiscard]] std::uint32_t find_sentence(std::uint32_t position) const;
  [[nodiscard]] Range get_positions(std::uint32_t sentence) const {
    return {sentence_starts_[sentence], sentence_starts_[sentence + 1]};
  }

  /// The documents whose id, or file name without one or two extensions, is `name`.
  [[nodiscard]] std::span<const Range> find_by_name(std::string_view name) const;

  /// A window that can contain all of `text`, around the sentence start that has the longest match
  /// with a substring of `text`. Empty if there is no match.
  Range search_text(std::u32string_view text);

 private:
  std::u32string characters_;
  /// Both end with `characters_.size()`.
  std::vector<std::uint32_t> token_starts_;
  std::vector<std::uint32_t> sentence_starts_;
  std::map<std::string, std::vector<Range>, std::less<>> names_;
  /// `sentence_starts_`, sorted by the text at each; built by the first `search_text`.
  std::vector<std::uint32_t> sorted_starts_;
};

/// A parsed sentence, and the range of the text's characters that it covers.
struct AlignedSentence {
  std::uint32_t sentence = 0;
  Range characters;
};

/// Maps the characters of a NormalizedText to positions in a ParseIndex.
struct Alignment {
  /// Per character of the text, its position in the parses or kNoIndex; non-decreasing. Characters
  /// that a parser replaced map to their replacement.
  std::vector<std::uint32_t> positions;
  std::vector<AlignedSentence> sentences;
  /// The number of characters that map to an equal character.
  std::size_t match_count = 0;
};

/// Aligns `text` with the positions `window`, in O(n log n). A parsed sentence is aligned only if
/// half of it (or of `text`) matches, which excludes coincidental matches.
Alignment align_with_parses(std::u32string_view text, const ParseIndex& index, Range window);

}  // namespace foldgrid
