#include <format>

#include "core/random.hpp"
#include "corpus/japanese.hpp"
#include "corpus/token_field.hpp"
#include "corpus/treebank.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/paths.hpp"

namespace foldgrid::test {

BOOST_AUTO_TEST_SUITE(bunsetsu_test)

using Reader = void (*)(const TextFile&, Corpus&, Notices&);

Corpus read_corpus(Reader reader, const std::string& text) {
  Corpus corpus;
  Notices notices;
  reader({"dir/a.txt", text}, corpus, notices);
  return corpus;
}

std::string get_read_error(Reader reader, const std::string& text) {
  return capture_input_error([&] { read_corpus(reader, text); });
}

std::string join_symbols(const Corpus& corpus, const std::vector<Symbol>& values) {
  std::string text;
  for (const Symbol value : values) text += std::format("{}|", corpus.strings[value]);
  return text;
}

std::string format_document_ids(const Corpus& corpus) {
  std::string text;
  for (const Document& document : corpus.documents)
    text += std::format("{}*{} ", document.id, document.sentences.size());
  return text;
}

const std::string kKnpToken = "犬 いぬ 犬 名詞 6 普通名詞 1 * 0 * 0\n";
const std::string kCabochaToken = "猫\t名詞,一般,*,*,*,*,猫,ネコ,ネコ\n";

const std::string kKnpSentence =
    "# S-ID:d-1 KNP:5\n* 2D <文頭>\n+ 3D\n妹 いもうと 妹 名詞 6 普通名詞 1 * 0 * 0 NIL\n"
    "が が が 助詞 9 格助詞 1 * 0 * 0 NIL\n* 2D\n+ 2D\n"
    "宇宙 うちゅう 宇宙 名詞 6 普通名詞 1 * 0 * 0 \"代表表記:宇宙/うちゅう カテゴリ:場所\"\n+ 3D\n"
    "工学 こうがく 工学 名詞 6 普通名詞 1 * 0 * 0\nを を を 助詞 9 格助詞 1 * 0 * 0\n* -1D\n+ -1D\n"
    "勉強 べんきょう 勉強 名詞 6 サ変名詞 2 * 0 * 0\nした した する 動詞 2 * 0 サ変動詞 16 タ形 "
    "10\n"
    "。 。 。 特殊 1 句点 1 * 0 * 0\nEOS\n";

BOOST_AUTO_TEST_CASE(knp_reader_sets_fields_and_heads) {
  Corpus corpus = read_corpus(read_knp, kKnpSentence);
  BOOST_TEST(join_symbols(corpus, corpus.get_column("lemma")) ==
             "妹|が|宇宙|工学|を|勉強|する|。|");
  BOOST_TEST(corpus.get_text("pos", 5) == "名詞");
  BOOST_TEST(corpus.get_text("xpos", 5) == "名詞-サ変名詞");
  BOOST_TEST(corpus.get_text("xpos", 6) == "動詞");
  BOOST_TEST(corpus.get_text("reading", 0) == "いもうと");
  BOOST_TEST(corpus.get_text("inflection_type", 6) == "サ変動詞");
  BOOST_TEST(corpus.get_text("inflection_form", 6) == "タ形");
  BOOST_TEST(corpus.get_text("inflection_form", 0) == "");
  BOOST_TEST(corpus.get_text("deprel", 1) == "D");
  BOOST_TEST(corpus.heads ==
             std::vector<std::uint32_t>({6, 6, 6, 6, 6, kNoIndex, kNoIndex, kNoIndex}));
  BOOST_TEST(corpus.bunsetsu[1].content == 3U);
  BOOST_TEST(corpus.sentences[0].id == "d-1");
}

BOOST_AUTO_TEST_CASE(knp_tokens_may_equal_line_markers) {
  std::string text = "* -1D\n";
  for (const char* form : {"*", "+", "#", "　", "EOS", "\\ "}) {
    text += std::format("{0} {0} {0} 特殊 1 記号 5 * 0 * 0 NIL\n", form);
  }
  Corpus corpus = read_corpus(read_knp, text + "EOS\n");
  BOOST_TEST(join_symbols(corpus, corpus.get_column("form")) == "*|+|#|　|EOS| |");
}

BOOST_AUTO_TEST_CASE(knp_document_ids_derive_from_sentence_ids) {
  std::string text;
  for (const char* id : {"S-ID:w2011-0000060050-1", "S-ID:w2011-0000060050-02-01",
                         "S-ID:950101-001", "S-ID:news-12-1 DOC:news-12", "no id"}) {
    text += std::format("# {}\n* -1D\n{}EOS\n", id, kKnpToken);
  }
  BOOST_TEST(format_document_ids(read_corpus(read_knp, text)) ==
             "w2011-0000060050*2 950101*1 news-12*1 a:5*1 ");
}

BOOST_AUTO_TEST_CASE(malformed_files_report_the_line_and_the_cause) {
  const auto get_knp_error = [](const std::string& text) { return get_read_error(read_knp, text); };
  BOOST_TEST(contains_substrings(get_knp_error("* 1D\n* -1D\n" + kKnpToken + "EOS\n"),
                                 {"a.txt:1", "no tokens"}));
  BOOST_TEST(contains_substrings(get_knp_error("* -1D\n犬 いぬ 犬 名詞\nEOS\n"),
                                 {"a.txt:2", "11 fields"}));
  BOOST_TEST(
      contains_substrings(get_knp_error(kKnpToken + "EOS\n"), {"a.txt:1", "before any bunsetsu"}));
  BOOST_TEST(contains_substrings(get_knp_error("* -1D\n" + kKnpToken), {"a.txt:1", "EOS"}));
  BOOST_TEST(
      contains_substrings(get_knp_error("* -1D\n" + kKnpToken + "# S-ID:b\n"), {"a.txt:3", "EOS"}));

  const auto get_cabocha_error = [](const std::string& text) {
    return get_read_error(read_cabocha, text);
  };
  BOOST_TEST(contains_substrings(get_cabocha_error("* 0 -1D\n" + kCabochaToken + "* 0 -1D\n"),
                                 {"a.txt:3", "EOS"}));
  BOOST_TEST(
      contains_substrings(get_cabocha_error("* -1D\n" + kKnpToken), {"a.txt:1", "cabocha -f1"}));
  BOOST_TEST(contains_substrings(get_cabocha_error("* 0 -1D\n" + kKnpToken), {"a.txt:2", "a tab"}));
}

BOOST_AUTO_TEST_CASE(invalid_heads_are_removed_and_counted) {
  std::string text;
  for (const int head : {2, 0, 1, 3, 5}) text += std::format("* {}D\n{}", head, kKnpToken);
  Corpus corpus;
  Notices notices;
  read_knp({"a.knp", text + "EOS\n"}, corpus, notices);
  BOOST_TEST(corpus.heads == std::vector<std::uint32_t>({2, 0, kNoIndex, kNoIndex, kNoIndex}));
  BOOST_TEST(
      contains_substrings(notices.format_lines().at(0), {"not in the sentence: 1 (a.knp:9)"}));
  BOOST_TEST(
      contains_substrings(notices.format_lines().at(1), {"form a cycle: 2 (a.knp:5; a.knp:7)"}));
}

BOOST_AUTO_TEST_CASE(lemma_and_reading_are_parsed_for_each_dictionary) {
  const auto format_fields = [](std::string_view features) {
    const Morpheme morpheme = parse_mecab_features("x", features);
    return std::format("{} {} {}", morpheme.lemma, morpheme.reading, morpheme.inflection_form);
  };
  BOOST_TEST(format_fields("動詞,自立,*,*,五段・ラ行,連用タ接続,走る,ハシッ,ハシッ") ==
             "走る ハシッ 連用タ接続");
  BOOST_TEST(format_fields("動詞,*,子音動詞ラ行,タ形,走る,はしった,*") == "走る はしった タ形");
  BOOST_TEST(
      format_fields(
          "形容詞,一般,*,*,形容詞,連体形,トオイ,遠い,とおい,トーイ,とおい,トーイ,和,*,*,*,*") ==
      "遠い トーイ 連体形");
  BOOST_TEST(
      format_fields(
          "形容詞,一般,*,*,形容詞,連体形,トオイ,遠い,とおい,トーイ,とおい,トーイ,和,*,*,*,*,*,*,相,"
          "トオイ,トオイ,トオイ,トオイ,\"0,2\",C1,*,1,2") == "遠い トオイ 連体形");
  BOOST_TEST(format_fields("記号,読点,*,*,*,*,\",\",テン,テン") == ", テン *");
}

BOOST_AUTO_TEST_CASE(cabocha_uses_the_specified_content_token_unless_it_is_a_particle) {
  const std::string tokens =
      kCabochaToken + "Zq\t名詞,一般,*,*,*,*,*\tO\nが\t助詞,格助詞,一般,*,*,*,が,ガ,ガ\n";
  const Corpus corpus =
      read_corpus(read_cabocha, "* 0 1P 0/2 1.5\n" + tokens + "* 1 -1D 2/2 0\n" + tokens + "EOS\n");
  BOOST_TEST(corpus.bunsetsu[0].content == 0U);
  BOOST_TEST(corpus.bunsetsu[1].content == 4U);
  BOOST_TEST(corpus.get_text("deprel", 0) == "P");
  BOOST_TEST(corpus.get_text("xpos", 2) == "助詞-格助詞-一般");
  BOOST_TEST(corpus.get_text("lemma", 1) == "Zq");
}

BOOST_AUTO_TEST_CASE(cabocha_reads_each_type_of_document_marker) {
  const std::string sentence = "* 0 -1D\n" + kCabochaToken + "EOS\n";
  const std::string parsed_marker =
      "* 0 1D 0/0 0\n#!\t名詞,サ変接続,*,*,*,*,*\nDOC\t名詞,一般,*,*,*,*,*\n* 1 -1D 0/0 0\n"
      "=\t名詞,サ変接続,*,*,*,*,*\n007\t名詞,数,*,*,*,*,*\nEOS\n";
  const Corpus corpus = read_corpus(
      read_cabocha, sentence + "EOS\n#! DOCID\t1\tPN1\n#! DOC\t1\n" + sentence + sentence +
                        "#! DOC\t2\n" + sentence +
                        "#! DOC\t3\n#! DOCATTR\t<newdoc_id># newdoc id = s3</newdoc_id>\n" +
                        sentence + parsed_marker + sentence);
  BOOST_TEST(format_document_ids(corpus) == "a:1*1 PN1*2 a:2*1 s3*1 007*1 ");
}

BOOST_AUTO_TEST_CASE(cycle_detection_matches_a_reference_implementation) {
  Random random{4};
  for (int trial = 0; trial < 500; ++trial) {
    std::vector<std::uint32_t> heads(1 + random.draw_index(7));
    for (std::uint32_t& head : heads) {
      head = random.draw_index(3) == 0 ? kNoIndex
                                       : narrow<std::uint32_t>(random.draw_index(heads.size()));
    }
    bool has_cycle = false;
    for (std::uint32_t unit : heads) {
      for (std::size_t step = 0; step < heads.size() && unit != kNoIndex; ++step)
        unit = heads[unit];
      has_cycle = has_cycle || unit != kNoIndex;
    }
    BOOST_TEST(find_head_cycles(heads).empty() != has_cycle);
  }
}

BOOST_AUTO_TEST_CASE(verb_and_obj_derive_from_bunsetsu_parses) {
  const Corpus corpus = read_corpus(read_knp, kKnpSentence);
  BOOST_TEST(join_symbols(corpus, compute_token_field(corpus, "verb").value()) ==
             "勉強||勉強|勉強|||||");
  BOOST_TEST(join_symbols(corpus, compute_token_field(corpus, "obj").value()) ==
             "|||||工学|工学||");
}

BOOST_AUTO_TEST_CASE(a_nominalised_verb_governs_no_noun) {
  const Corpus corpus = read_corpus(
      read_cabocha, "* 0 1D\n" + kCabochaToken + "の\t助詞,連体化,*,*,*,*,の,ノ,ノ\n* 1 -1D\n" +
                        "歩き\t動詞,自立,*,*,五段,連用形,歩く,アルキ,アルキ\n" +
                        "方\t名詞,接尾,特殊,*,*,*,方,カタ,カタ\nEOS\n");
  BOOST_TEST(join_symbols(corpus, compute_token_field(corpus, "verb").value()) == "||||");
}

BOOST_AUTO_TEST_CASE(verb_and_obj_derive_from_word_parses) {
  for (const bool has_upos : {true, false}) {
    std::string text;
    int id = 0;
    for (const auto& [word, upos, other_fields] :
         std::vector<std::array<std::string, 3>>{{"Bank\tbank", "NOUN", "NN\t_\t2\tcompound"},
                                                 {"clerks\tclerk", "NOUN", "NNS\t_\t3\tnsubj"},
                                                 {"met\tmeet", "VERB", "VBD\t_\t0\troot"},
                                                 {"Ada\t_", "PROPN", "NNP\t_\t3\tobj"},
                                                 {"Byron\tByron", "PROPN", "NNP\t_\t4\tflat:name"},
                                                 {"of\tof", "ADP", "IN\t_\t7\tcase"},
                                                 {"Kent\tKent", "PROPN", "NNP\t_\t4\tnmod"}}) {
      text +=
          std::format("{}\t{}\t{}\t{}\t_\t_\n", ++id, word, has_upos ? upos : "_", other_fields);
    }
    const Corpus corpus = read_corpus(read_conllu, text + "\n");
    BOOST_TEST(join_symbols(corpus, compute_token_field(corpus, "verb").value()) ==
               "meet|meet||meet|meet|||");
    BOOST_TEST(join_symbols(corpus, compute_token_field(corpus, "obj").value()) == "||Byron|||||");
  }
}

BOOST_AUTO_TEST_CASE(gsd_in_cabocha_format_is_read_completely, *needs_data("gsd")) {
  Corpus corpus;
  Notices notices;
  read_cabocha(read_text_file(get_data_directory() / "gsd/ud_gsd_dev.cabocha"), corpus, notices);
  BOOST_TEST(corpus.sentences.size() == 507U);
  BOOST_TEST(corpus.documents.front().id == "dev-s1");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace foldgrid::test
