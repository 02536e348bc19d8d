
#include <algorithm>
#include <format>

#include "core/text.hpp"
#include "task/kinds.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/scratch.hpp"

namespace foldgrid::test {

BOOST_AUTO_TEST_SUITE(attachment_test)

using PhraseExtractor = void (*)(Source&, Files, Role, Fields&);

/// A line per phrase, of the values of `names`.
std::vector<std::string> extract_phrases(PhraseExtractor add_phrases,
                                         const std::vector<std::filesystem::path>& files,
                                         const std::vector<std::string>& names = {"n1", "adj", "n2",
                                                                                  "label"}) {
  const TaskSpec spec;
  Notices notices;
  Source source(spec, notices);
  Fields fields;
  add_phrases(source, files, Role::kTrain, fields);
  std::vector<std::string> actual(fields.size());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    for (const std::string& name : names) {
      actual[i].append(actual[i].empty() ? "" : " ");
      actual[i].append(fields.corpus.strings[fields.columns.at(name)[i].front()]);
    }
  }
  return actual;
}

enum class TreebankFormat { kKnp, kCabocha, kConllu, kUniversalConllu };

/// Bunsetsu are separated by "|". Each is its head's index, then its words as form/tag[/lemma]. The
/// last word that is not a particle or auxiliary is the head of the others.
struct TreebankWriter {
  TreebankFormat format;
  std::string text;

  void add_sentence(std::string_view sentence) {
    std::vector<std::vector<std::string_view>> chunks;
    std::vector<std::size_t> content_indices;
    std::size_t token_count = 0;
    for (const std::string_view chunk : split(sentence, '|')) {
      chunks.push_back(split_on_whitespace(chunk));
      content_indices.push_back(0);
      for (const std::string_view word : std::span(chunks.back()).subspan(1)) {
        ++token_count;
        if (!word.contains("/助") && !word.contains("記号")) content_indices.back() = token_count;
      }
    }
    token_count = 0;
    for (std::size_t chunk_index = 0; chunk_index < chunks.size(); ++chunk_index) {
      const long head = parse_integer(chunks[chunk_index][0]).value();
      if (format == TreebankFormat::kKnp) text += std::format("* {}D\n", head);
      if (format == TreebankFormat::kCabocha) text += std::format("* {} {}D\n", chunk_index, head);
      for (const std::string_view word : std::span(chunks[chunk_index]).subspan(1)) {
        ++token_count;
        const std::size_t parent = head < 0 ? 0 : content_indices[head];
        add_word(
            split(word, '/'), token_count,
            token_count == content_indices[chunk_index] ? parent : content_indices[chunk_index]);
      }
    }
    text += format == TreebankFormat::kKnp || format == TreebankFormat::kCabocha ? "EOS\n" : "\n";
  }

  void add_word(const std::vector<std::string_view>& word, std::size_t id, std::size_t head) {
    const std::string_view lemma = word.size() > 2 ? word[2] : word[0];
    std::vector<std::string_view> tag = split(word[1], '-');
    tag.resize(4, "*");
    if (format == TreebankFormat::kKnp) {
      text += std::format("{} よみ {} {} 1 {} 1 * 0 * 0\n", word[0], lemma, tag[0], tag[1]);
    } else if (format == TreebankFormat::kCabocha) {
      text +=
          std::format("{}\t{},{},{},*,*,*,{},ヨミ,ヨミ\n", word[0], tag[0], tag[1], tag[2], lemma);
    } else {
      const std::map<std::string_view, std::string_view> upos_by_tag = {
          {"名詞", "NOUN"},  {"代名詞", "PRON"}, {"助詞", "ADP"},  {"形容詞", "ADJ"},
          {"形状詞", "ADJ"}, {"助動詞", "AUX"},  {"動詞", "VERB"}, {"補助記号", "PUNCT"}};
      const auto entry = upos_by_tag.find(tag[0]);
      const auto upos = word[0] == "的"              ? "PART"
                        : entry == upos_by_tag.end() ? "NOUN"
                                                     : entry->second;
      text += std::format("{}\t{}\t{}\t{}\t{}\t_\t{}\tdep\t_\t_\n", id, word[0], lemma, upos,
                          format == TreebankFormat::kConllu ? word[1] : "_", head);
    }
  }
};

/// A dictionary's segmentation of the words on which dictionaries differ.
struct Segmentation {
  std::string person_suffix;
  std::string na_template;
  std::string teki_suffix;
};

void check_paper_phrases(TreebankFormat format, const std::string& file,
                         const Segmentation& segmentation) {
  const auto format_na_adjective = [&](std::string_view stem) {
    return std::vformat(segmentation.na_template, std::make_format_args(stem));
  };
  TreebankWriter treebank{format};
  treebank.add_sentence("2 信濃/名詞 の/助詞 | 2 美しい/形容詞 | -1 川/名詞");
  treebank.add_sentence("1 水面/名詞 の/助詞 | 2 美しい/形容詞 | -1 川/名詞");
  treebank.add_sentence("2 意識/名詞 の/助詞 | 2 " + format_na_adjective("急激") +
                        " | -1 変化/名詞");
  treebank.add_sentence("1 あいさつ/名詞 の/助詞 | 2 " + format_na_adjective("苦手") +
                        " | -1 私/名詞");
  treebank.add_sentence("2 話題/名詞 満載/名詞 の/助詞 | 2 若い/形容詞 | 3 挑戦/名詞 " +
                        segmentation.person_suffix + " が/助詞 | -1 来る/動詞");
  treebank.add_sentence("2 町/名詞 の/助詞 | 2 歴史/名詞 " + segmentation.teki_suffix +
                        " | -1 建物/名詞");
  // No phrases: another form of the adjective, another head, another particle, no second noun.
  treebank.add_sentence("1 水/名詞 の/助詞 | 2 美しく/形容詞/美しい | -1 川/名詞");
  treebank.add_sentence("1 水/名詞 の/助詞 | 3 美しい/形容詞 | 3 村/名詞 の/助詞 | -1 川/名詞");
  treebank.add_sentence("1 水/名詞 が/助詞 | 2 美しい/形容詞 | -1 川/名詞");
  treebank.add_sentence("2 水/名詞 と/助詞 の/助詞 | 2 深い/形容詞 | -1 縁/名詞");
  treebank.add_sentence("1 水/名詞 の/助詞 | 2 美しい/形容詞 | -1 流れる/動詞");

  const ScratchDirectory scratch;
  const std::vector files{scratch.write_file(file, treebank.text)};
  BOOST_TEST(
      extract_phrases(add_adjective_phrases, files) ==
          std::vector<std::string>({"信濃 美しい 川 N2", "水面 美しい 川 N1", "満載 若い 者 N2"}),
      boost::test_tools::per_element());
  BOOST_TEST(extract_phrases(add_adjectival_noun_phrases, files) ==
                 std::vector<std::string>(
                     {"意識 急激だ 変化 N2", "あいさつ 苦手だ 私 N1", "町 歴史的だ 建物 N2"}),
             boost::test_tools::per_element());
}

const Segmentation kUnidicSegmentation{"者/接尾辞-名詞的-一般", "{0}/形状詞-一般 な/助動詞/だ",
                                       "的/接尾辞-形状詞的 な/助動詞/だ"};

BOOST_AUTO_TEST_CASE(knp) {
  check_paper_phrases(
      TreebankFormat::kKnp, "a.knp",
      {"者/接尾辞-名詞性名詞接尾辞", "{0}な/形容詞/{0}だ", "的な/接尾辞-形容詞性名詞接尾辞/的だ"});
}

BOOST_AUTO_TEST_CASE(cabocha_with_ipadic) {
  check_paper_phrases(TreebankFormat::kCabocha, "a.cabocha",
                      {"者/名詞-接尾-一般", "{0}/名詞-形容動詞語幹 な/助動詞/だ",
                       "的/名詞-接尾-形容動詞語幹 な/助動詞/だ"});
}

BOOST_AUTO_TEST_CASE(cabocha_with_unidic) {
  check_paper_phrases(TreebankFormat::kCabocha, "a.cabocha", kUnidicSegmentation);
}

BOOST_AUTO_TEST_CASE(conllu) {
  check_paper_phrases(TreebankFormat::kConllu, "a.conllu", kUnidicSegmentation);
}

BOOST_AUTO_TEST_CASE(conllu_with_only_universal_tags) {
  check_paper_phrases(TreebankFormat::kUniversalConllu, "a.conllu", kUnidicSegmentation);
}

BOOST_AUTO_TEST_CASE(wac_gives_the_phrases_of_an_independent_script, *needs_data("wac")) {
  const auto directory = get_data_directory() / "wac";
  const std::vector<std::string> names = {"id", "document", "n1", "adj", "n2", "label"};
  for (const auto& [add_phrases, table] : {std::pair{&add_adjective_phrases, "extracted-adj.tsv"},
                                           {&add_adjectival_noun_phrases, "extracted-adjv.tsv"}}) {
    std::vector<std::string> expected;
    for (const TsvRow& row : parse_tsv(read_file(directory / table))) {
      std::string& line = expected.emplace_back();
      for (const std::string& name : names)
        line.append(line.empty() ? "" : " ").append(row.at(name));
    }
    auto actual = extract_phrases(
        add_phrases,
        {directory / "knp/train.knp", directory / "knp/dev.knp", directory / "knp/test.knp"},
        names);
    std::ranges::sort(actual);
    std::ranges::sort(expected);
    BOOST_TEST(actual == expected, boost::test_tools::per_element());
  }
}

BOOST_AUTO_TEST_CASE(gsd_gives_the_same_phrases_in_both_formats, *needs_data("gsd")) {
  const std::vector<std::string> names = {"document", "n1", "adj", "n2", "label"};
  for (const PhraseExtractor add_phrases : {add_adjective_phrases, add_adjectival_noun_phrases}) {
    const auto actual =
        extract_phrases(add_phrases, {get_data_directory() / "gsd/ja_gsd-ud-dev.conllu"}, names);
    BOOST_TEST(!actual.empty());
    BOOST_TEST(actual == extract_phrases(add_phrases,
                                         {get_data_directory() / "gsd/ud_gsd_dev.cabocha"}, names),
               boost::test_tools::per_element());
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace foldgrid::test
