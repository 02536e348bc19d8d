#include <format>

#include "core/random.hpp"
#include "core/text.hpp"
#include "corpus/analyser.hpp"
#include "corpus/treebank.hpp"
#include "tests/support/checks.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(overlay_test)

using Texts = std::vector<std::string>;

/// Parses `lines` of space-separated tokens as CoNLL-U with the lemma `tag`, keeping comments.
void add_parses(const std::string& file, std::string_view lines, Corpus& parses,
                std::string_view tag = "x") {
  std::string text;
  for (const std::string_view line : split(lines, '\n')) {
    if (line.starts_with("# ")) {
      text.append(line).append("\n");
      continue;
    }
    int id = 0;
    for (const std::string_view form : split_on_whitespace(line)) {
      text += std::format("{}\t{}\t{}\tX\t_\t_\t{}\tdep\t_\t_\n", id + 1, form, tag, id);
      ++id;
    }
    text += '\n';
  }
  Notices notices;
  read_conllu({file, text}, parses, notices);
}

/// Each {braced} span of `text` becomes a mark.
RawDocument make_marked_document(std::string id, std::string_view text) {
  RawDocument raw{.id = std::move(id), .file = "a.tml", .line = 1};
  for (const char c : text) {
    const auto offset = narrow<std::uint32_t>(raw.text.size());
    if (c == '{') {
      raw.marks.push_back({offset, offset});
    } else if (c == '}') {
      raw.marks.back().end = offset;
    } else {
      raw.text += c;
    }
  }
  return raw;
}

struct OverlayFixture {
  explicit OverlayFixture(Corpus parses) : overlay(make_parse_overlay(std::move(parses))) {}
  explicit OverlayFixture(std::string_view lines) {
    Corpus parses;
    add_parses("all.conllu", lines, parses);
    overlay = make_parse_overlay(std::move(parses));
  }

  /// Per mark, the `field` values of its tokens.
  Texts locate_marks(const RawDocument& raw, std::string_view field = "form") {
    analysis = overlay->analyse(raw, corpus, notices);
    Texts mark_texts;
    for (const Range tokens : analysis.marked_tokens) {
      std::string& text = mark_texts.emplace_back();
      for (std::uint32_t i = tokens.begin; i < tokens.end; ++i) {
        text.append(i == tokens.begin ? "" : " ").append(corpus.get_text(field, i));
      }
    }
    return mark_texts;
  }
  Texts locate_marks(std::string_view text) {
    return locate_marks(make_marked_document("d", text));
  }

  std::unique_ptr<Analyser> overlay;
  Corpus corpus;
  Notices notices;
  AnalysedDocument analysis;
};

constexpr auto kPerElement = boost::test_tools::per_element();

BOOST_AUTO_TEST_CASE(alignment_ignores_quotes_brackets_spaces_and_widths) {
  OverlayFixture english_fixture("`` It -LRB- 1\\/2 -RRB- rose 5 % '' -- we did n't win ...");
  BOOST_TEST(english_fixture.locate_marks("“it (1/2)\n {rose} {5%}” — we {didn’t} {win}…") ==
                 Texts({"rose", "5 %", "did n't", "win"}),
             kPerElement);
  OverlayFixture japanese_fixture("「 ２００１ 年 」 に ガス が 止まっ た 。");
  BOOST_TEST(japanese_fixture.locate_marks("　｢{2001年}｣に{ｶﾞｽ}が{止ま}った｡") ==
                 Texts({"２００１ 年", "ガス", "止まっ"}),
             kPerElement);
  BOOST_TEST(english_fixture.notices.format_lines().empty());
  BOOST_TEST(japanese_fixture.notices.format_lines().empty());
}

BOOST_AUTO_TEST_CASE(a_substituted_word_is_aligned_and_counted) {
  OverlayFixture fixture("Wir gehen zu dem Bahnhof und color alles");
  BOOST_TEST(fixture.locate_marks("Wir gehen {zum} {Bahnhof} und {colour} alles") ==
                 Texts({"zu dem", "Bahnhof", "color"}),
             kPerElement);
  BOOST_TEST(fixture.notices.get_count("marked words that differ in `parses`") == 1U);
}

BOOST_AUTO_TEST_CASE(an_unparsed_sentence_does_not_align_with_adjacent_parses) {
  OverlayFixture fixture(
      "# newdoc id = d\nPrices rose sharply .\nThe company said it would close .");
  BOOST_TEST(
      fixture.locate_marks("Prices {rose} sharply. The company {said} nothing new. "
                           "The company {said} it would close.") == Texts({"rose", "", "said"}),
      kPerElement);
  BOOST_TEST(fixture.analysis.mark_sentences == std::vector({0U, 1U, 2U}), kPerElement);
  BOOST_TEST(fixture.notices.get_count("passages not found in `parses`") == 1U);
  BOOST_TEST(fixture.notices.get_count("marked words not found in `parses`") == 1U);
}

BOOST_AUTO_TEST_CASE(the_parse_of_another_text_is_not_used) {
  OverlayFixture fixture("# newdoc id = d\nThe storm closed three roads in the north on Monday .");
  BOOST_TEST(fixture.locate_marks("A bank {closed} its doors for good.") == Texts({""}),
             kPerElement);
  BOOST_TEST(fixture.corpus.documents.size() == 1U);
  BOOST_TEST(fixture.corpus.get_token_count() == 0U);
  BOOST_TEST(fixture.notices.get_count("documents not found in `parses`") == 1U);
}

BOOST_AUTO_TEST_CASE(ids_and_file_names_disambiguate_equal_texts) {
  Corpus parses;
  add_parses("one.conllu", "# newdoc id = x\nIt rained .", parses, "first");
  add_parses("two.conllu", "# newdoc id = myid\nIt rained .", parses, "second");
  add_parses("dir/news.txt.conllu", "It rained .", parses, "third");
  OverlayFixture fixture(std::move(parses));
  RawDocument raw = make_marked_document("my id", "It {rained}.");
  BOOST_TEST(fixture.locate_marks(raw, "lemma").at(0) == "second");
  raw.id = "x";
  BOOST_TEST(fixture.locate_marks(raw, "lemma").at(0) == "first");
  raw.id = "unknown";
  raw.aliases = {"news"};
  BOOST_TEST(fixture.locate_marks(raw, "lemma").at(0) == "third");
  BOOST_TEST(
      fixture.corpus.heads == std::vector({kNoIndex, 0U, 1U, kNoIndex, 3U, 4U, kNoIndex, 6U, 7U}),
      kPerElement);
}

BOOST_AUTO_TEST_CASE(explicit_sentence_starts_determine_mark_sentences) {
  OverlayFixture fixture("It rained .\nWe left .");
  RawDocument raw = make_marked_document("d", "It {rained}. We {left}.");
  raw.sentence_starts = {0};
  fixture.locate_marks(raw);
  BOOST_TEST(fixture.analysis.mark_sentences == std::vector({0U, 0U}), kPerElement);
}

/// Every word is marked, and must align with the token generated from it. The parses have no
/// ids, are shuffled, omit some sentences and have extra tokens.
BOOST_AUTO_TEST_CASE(random_documents_align_with_their_tokens) {
  constexpr std::size_t kDocumentCount = 200;
  Random random{5};
  Texts words(300);
  for (std::string& word : words) {
    for (std::size_t count = 3 + random.draw_index(5); count > 0; --count) {
      word += static_cast<char>('a' + random.draw_index(26));
    }
  }
  Texts texts(kDocumentCount);
  Texts parse_texts(kDocumentCount);
  std::vector<Texts> expected(kDocumentCount);
  for (std::size_t i = 0; i < kDocumentCount; ++i) {
    for (std::size_t count = 2 + random.draw_index(6); count > 0; --count) {
      const bool is_dropped = count > 1 && random.draw_index(6) == 0;
      for (std::size_t size = 6 + random.draw_index(12); size > 0; --size) {
        const std::string& word = words[random.draw_index(words.size())];
        texts[i] += std::format("{{{}}}{}", word, random.draw_index(5) == 0 ? "” (" : " ");
        expected[i].push_back(is_dropped ? "" : word);
        if (!is_dropped) parse_texts[i] += word + (random.draw_index(12) == 0 ? " * -RRB- " : " ");
      }
      texts[i] += ". ";
      if (!is_dropped) parse_texts[i] += ".\n";
    }
  }
  std::string lines;
  for (const std::uint32_t i : random.draw_permutation(kDocumentCount)) lines += parse_texts[i];
  OverlayFixture fixture(lines);
  for (std::size_t i = 0; i < kDocumentCount; ++i) {
    BOOST_TEST_INFO(texts[i] << "\n" << parse_texts[i]);
    BOOST_TEST(fixture.locate_marks(texts[i]) == expected[i], kPerElement);
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
