#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/corpus.hpp"

/// A common representation for the JUMAN, IPADIC and UniDic dictionaries.
namespace foldgrid {

enum class WordClass : std::uint8_t {
  kOther,
  /// Also a pronoun or a numeral.
  kNoun,
  kNominalSuffix,
  kPrefix,
  kVerb,
  /// イ-adjectives, and in JUMAN also ナ-adjectives.
  kAdjective,
  /// The stem of a ナ-adjective, which IPADIC also uses as a noun.
  kAdjectivalNoun,
  /// A suffix that makes an adjective, such as 的.
  kAdjectivalSuffix,
  /// Also the copula, and the suffixes that make verbs.
  kAuxiliary,
  kParticle,
  /// Also brackets, symbols and spaces.
  kPunctuation,
};

/// `xpos` is the categories joined by "-" (名詞-普通名詞-一般), or a universal tag.
WordClass classify_tag(std::string_view xpos);

/// One class per token: from `xpos` if that is a Japanese tag, else from the universal `pos`.
std::vector<WordClass> classify_tokens(const Corpus& corpus);

inline bool is_nominal(WordClass word_class) {
  return word_class == WordClass::kNoun || word_class == WordClass::kNominalSuffix;
}

/// Includes the stems of ナ-adjectives, which IPADIC tags as nouns: 健康の, 健康な.
inline bool can_be_noun(WordClass word_class, std::string_view xpos) {
  return is_nominal(word_class) ||
         (word_class == WordClass::kAdjectivalNoun && xpos.starts_with("名詞"));
}

/// A dictionary entry for one token. "*" means a missing value in every field except `form`.
struct Morpheme {
  std::string_view form;
  /// The part of speech, from the top category down.
  std::array<std::string_view, 4> categories;
  std::string_view inflection_type;
  std::string_view inflection_form;
  std::string_view lemma;
  std::string_view reading;
};

/// Parses MeCab's or CaboCha's comma-separated `features`, whose count identifies the dictionary.
Morpheme parse_mecab_features(std::string_view form, std::string_view features);

/// Appends morphemes to a corpus as tokens without a head. A missing lemma defaults to the form.
class MorphemeAppender {
 public:
  explicit MorphemeAppender(Corpus& corpus);

  void append(const Morpheme& morpheme);

 private:
  Corpus* corpus_;
  std::vector<std::vector<Symbol>*> columns_;
  std::string xpos_;
};

}  // namespace foldgrid
