#include "corpus/tokenizer.hpp"

#include "core/random.hpp"
#include "tests/support/checks.hpp"

namespace foldgrid::test {

BOOST_AUTO_TEST_SUITE(tokenizer_test)

/// Each [bracketed] span of `text` becomes a mark.
RawDocument parse_brackets(std::string_view text) {
  RawDocument raw{.id = "d"};
  for (const char c : text) {
    const auto offset = narrow<std::uint32_t>(raw.text.size());
    if (c == '[') {
      raw.marks.push_back({offset, offset});
    } else if (c == ']') {
      raw.marks.back().end = offset;
    } else {
      raw.text += c;
    }
  }
  return raw;
}

std::string join_tokens(const Corpus& corpus, Range tokens, std::string_view field = "form") {
  std::string text;
  for (std::uint32_t token = tokens.begin; token < tokens.end; ++token) {
    text.append(token == tokens.begin ? "" : " ").append(corpus.get_text(field, token));
  }
  return text;
}

struct TokenizerFixture {
  Corpus corpus;
  AnalysedDocument document;

  TokenizerFixture(Analyser& analyser, const RawDocument& raw) {
    Notices notices;
    document = analyser.analyse(raw, corpus, notices);
  }

  [[nodiscard]] std::string format_sentences(std::string_view field = "form") const {
    std::string text;
    for (const Sentence& sentence : corpus.sentences)
      text += join_tokens(corpus, sentence.tokens, field) + "|";
    return text;
  }
};

/// Ignoring whitespace, the tokens must concatenate to the text, and a mark's tokens to the mark.
void check_random_marks(Tokenizer tokenizer) {
  const std::vector<std::string> fragments = {"日本", "語", "の", "上", "走っ", "た",
                                              "。",   " ",  "\n", "ab", "1",    "."};
  const auto remove_spaces = [](std::string text) {
    std::erase_if(text, [](char c) { return c == ' ' || c == '\n'; });
    return text;
  };
  const auto analyser = make_tokenizer(tokenizer);
  Random random{7};
  const auto draw_text = [&] {
    std::string text;
    for (auto n = random.draw_index(5); n > 0; --n)
      text += fragments[random.draw_index(fragments.size())];
    return text;
  };
  for (int trial = 0; trial < 300; ++trial) {
    const std::string marked_text = draw_text();
    std::string text = draw_text();
    text.append("[").append(marked_text).append("]").append(draw_text());
    const RawDocument raw = parse_brackets(text);
    const TokenizerFixture fixture(*analyser, raw);
    BOOST_TEST(remove_spaces(join_tokens(fixture.corpus, {0, fixture.corpus.get_token_count()})) ==
               remove_spaces(raw.text));
    BOOST_TEST(remove_spaces(join_tokens(fixture.corpus, fixture.document.marked_tokens[0])) ==
               remove_spaces(marked_text));
  }
}

BOOST_AUTO_TEST_CASE(icu_segments_words_and_sentences) {
  const TokenizerFixture fixture(
      *make_tokenizer(Tokenizer::kIcu),
      parse_brackets("Mr. Lee can't re[record] it.\n\nHe met [St. Paul! Twice], too."));
  BOOST_TEST(fixture.format_sentences() ==
             "Mr . Lee can't re record it .|He met St . Paul ! Twice , too .|");
  BOOST_TEST(join_tokens(fixture.corpus, fixture.document.marked_tokens[0]) == "record");
  BOOST_TEST(fixture.document.mark_sentences == std::vector<std::uint32_t>({0, 1}));
  BOOST_TEST(fixture.corpus.columns.size() == 1U);
}

BOOST_AUTO_TEST_CASE(explicit_sentence_starts_override_icu) {
  RawDocument raw = parse_brackets("One. Two [three]");
  raw.sentence_starts = {0, 9};
  const TokenizerFixture fixture(*make_tokenizer(Tokenizer::kIcu), raw);
  BOOST_TEST(fixture.format_sentences() == "One . Two|three|");
  BOOST_TEST(fixture.document.mark_sentences.front() == 1U);
}

BOOST_AUTO_TEST_CASE(an_empty_text_is_a_document_without_sentences) {
  const TokenizerFixture fixture(*make_tokenizer(Tokenizer::kIcu), parse_brackets(""));
  BOOST_TEST(fixture.corpus.documents.size() == 1U);
  BOOST_TEST(fixture.corpus.sentences.empty());
}

BOOST_AUTO_TEST_CASE(icu_tokens_end_at_mark_boundaries) { check_random_marks(Tokenizer::kIcu); }

#ifdef FOLDGRID_HAS_MECAB

BOOST_AUTO_TEST_CASE(mecab_sets_lemmas_and_splits_at_marks) {
  const TokenizerFixture fixture(*make_tokenizer(Tokenizer::kMecab),
                                 parse_brackets("猫が 走る。屋[上]で遊ぶ。"));
  BOOST_TEST(fixture.format_sentences("lemma") == "猫 が 走る 。|屋 上 で 遊ぶ 。|");
  BOOST_TEST(fixture.corpus.get_text("pos", 2) == "動詞");
}

BOOST_AUTO_TEST_CASE(mecab_tokens_end_at_mark_boundaries) { check_random_marks(Tokenizer::kMecab); }

BOOST_AUTO_TEST_CASE(mecab_reads_a_sentence_of_any_length) {
  std::string text;
  for (int i = 0; i < 2000; ++i) text += "猫と";
  const TokenizerFixture fixture(*make_tokenizer(Tokenizer::kMecab), parse_brackets(text + "[犬]"));
  BOOST_TEST(fixture.corpus.get_token_count() == 4001U);
  BOOST_TEST(fixture.document.marked_tokens[0].begin == 4000U);
}

#else

BOOST_AUTO_TEST_CASE(a_build_without_mecab_reports_an_error) {
  BOOST_TEST(contains_substrings(capture_input_error([] { make_tokenizer(Tokenizer::kMecab); }),
                                 {"built without"}));
}

#endif

BOOST_AUTO_TEST_SUITE_END()

}  // namespace foldgrid::test
