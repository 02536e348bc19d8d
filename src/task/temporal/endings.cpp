#include "task/temporal/endings.hpp"

#include <unicode/uniset.h>

#include <optional>
#include <string>
#include <utility>

#include "core/icu_status.hpp"
#include "corpus/japanese.hpp"
#include "corpus/token_field.hpp"

namespace foldgrid {
namespace {

icu::UnicodeSet make_frozen_set(const char16_t* pattern) {
  UErrorCode status = U_ZERO_ERROR;
  icu::UnicodeSet set(pattern, status);
  throw_on_icu_failure(status);
  set.freeze();
  return set;
}

bool contains_only_characters(const icu::UnicodeSet& characters, std::string_view text) {
  return std::cmp_equal(
      characters.spanUTF8(text.data(), narrow<std::int32_t>(text.size()), USET_SPAN_CONTAINED),
      text.size());
}

bool is_punctuation_token(const Corpus& corpus, std::uint32_t token) {
  static const icu::UnicodeSet punctuation = make_frozen_set(u"[[:P:][:S:][:Z:]]");
  const std::string_view form = corpus.get_text("form", token);
  // The Penn Treebank encodes brackets as -LRB-, -RRB- and so on.
  return contains_only_characters(punctuation, form) ||
         (form.size() == 5 && form.starts_with('-') && form.ends_with("B-"));
}

bool is_untagged(const Corpus& corpus, std::uint32_t token) {
  return corpus.get_symbol("pos", token) == kEmpty && corpus.get_symbol("xpos", token) == kEmpty;
}

bool is_verb_token(const Corpus& corpus, std::uint32_t token) {
  return classify_tag(corpus.get_text("xpos", token)) == WordClass::kVerb ||
         corpus.get_text("pos", token) == "VERB";
}

/// Whether a token would be in the bunsetsu of the one before it.
bool continues_predicate(const Corpus& corpus, std::uint32_t token) {
  static const icu::UnicodeSet hiragana = make_frozen_set(u"[:Hiragana:]");
  if (is_untagged(corpus, token))
    return contains_only_characters(hiragana, corpus.get_text("form", token));

  const std::string_view xpos = corpus.get_text("xpos", token);
  const std::string_view pos = corpus.get_text("pos", token);
  const WordClass word = classify_tag(xpos);
  if (word == WordClass::kAuxiliary || word == WordClass::kParticle ||
      word == WordClass::kAdjectivalSuffix || pos == "AUX" || pos == "SCONJ" || pos == "ADP" ||
      pos == "PART" || corpus.get_text("deprel", token) == "fixed") {
    return true;
  }
  // The いる of ている and the する of 発表する are tagged as independent verbs.
  const std::string_view previous_form = corpus.get_text("form", token - 1);
  const std::string_view lemma = corpus.get_text("lemma", token);
  if (previous_form == "て" || previous_form == "で") return xpos.starts_with("動詞-非自立");
  return (lemma == "する" || lemma == "為る") &&
         is_nominal(classify_tag(corpus.get_text("xpos", token - 1)));
}

Range get_sentence_tokens(const Corpus& corpus, std::uint32_t token) {
  return corpus.sentences[corpus.find_sentence(token)].tokens;
}

/// From a bunsetsu analysis, or from the B and I labels of Japanese CoNLL-U.
std::optional<Range> find_bunsetsu_tokens(const Corpus& corpus, std::uint32_t token) {
  const std::uint32_t bunsetsu = corpus.find_bunsetsu(token);
  if (bunsetsu != kNoIndex) return corpus.bunsetsu[bunsetsu].tokens;
  if (corpus.get_symbol("bunsetsu", token) == kEmpty) return std::nullopt;

  const Range sentence = get_sentence_tokens(corpus, token);
  Range tokens{token, token + 1};
  while (tokens.begin > sentence.begin && corpus.get_text("bunsetsu", tokens.begin) == "I") {
    --tokens.begin;
  }
  while (tokens.end < sentence.end && corpus.get_text("bunsetsu", tokens.end) == "I") ++tokens.end;
  return tokens;
}

/// The event's bunsetsu without trailing punctuation.
Range find_predicate_tokens(const Corpus& corpus, Range event) {
  const std::optional<Range> bunsetsu = find_bunsetsu_tokens(corpus, event.end - 1);
  Range tokens = bunsetsu.value_or(event);
  const std::uint32_t token_limit =
      bunsetsu ? tokens.end : get_sentence_tokens(corpus, event.end - 1).end;
  while (tokens.end < token_limit && continues_predicate(corpus, tokens.end)) ++tokens.end;
  while (tokens.size() > 1 && is_punctuation_token(corpus, tokens.end - 1)) --tokens.end;
  return tokens;
}

/// Distinguishes the auxiliary from a noun that ends in た, and its form だ from the copula.
bool ends_in_past_auxiliary(const Corpus& corpus, Range tokens, std::string_view text) {
  const std::uint32_t last_token = tokens.end - 1;
  const std::string_view form = corpus.get_text("form", last_token);
  if (text.ends_with("た")) {
    const WordClass word = classify_tag(corpus.get_text("xpos", last_token));
    return form == "た" || is_untagged(corpus, last_token) || is_verb_token(corpus, last_token) ||
           word == WordClass::kAuxiliary ||
           corpus.get_symbol("inflection_form", last_token) != kEmpty;
  }
  if (!text.ends_with("んだ") && !text.ends_with("いだ")) return false;
  const std::uint32_t stem = form == "だ" ? last_token - 1 : last_token;
  return is_untagged(corpus, stem) || is_verb_token(corpus, stem) ||
         corpus.get_text("lemma", last_token) == "た" ||
         corpus.get_text("inflection_type", last_token).ends_with("タ");
}

bool starts_sentence(const Corpus& corpus, std::uint32_t token) {
  const std::uint32_t token_limit = get_sentence_tokens(corpus, token).begin;
  std::uint32_t begin = find_bunsetsu_tokens(corpus, token).value_or(Range{token, token + 1}).begin;
  while (begin > token_limit && is_punctuation_token(corpus, begin - 1)) --begin;
  return begin == token_limit;
}

bool ends_sentence(const Corpus& corpus, std::uint32_t token) {
  const std::uint32_t token_limit = get_sentence_tokens(corpus, token).end;
  std::uint32_t end = find_bunsetsu_tokens(corpus, token).value_or(Range{token, token + 1}).end;
  while (end < token_limit && is_punctuation_token(corpus, end)) ++end;
  return end == token_limit;
}

}  // namespace

EventFlags compute_event_flags(const Corpus& corpus, Range event) {
  const Range tokens = find_predicate_tokens(corpus, event);
  const std::string text = join_forms(corpus, tokens);
  return {.has_teiru = text.ends_with("ている") || text.ends_with("でいる"),
          .has_teita = text.ends_with("ていた") || text.ends_with("でいた"),
          .has_ru = text.ends_with("る"),
          .has_ta = ends_in_past_auxiliary(corpus, tokens, text),
          .is_sentence_start = starts_sentence(corpus, event.begin),
          .is_sentence_end = ends_sentence(corpus, event.end - 1)};
}

}  // namespace foldgrid
