#include "tests/support/scratch.hpp"
#include "tests/task/temporal_support.hpp"

// The expected values were derived from the fixtures' text and trees, not from program output.
namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(temporal_fields_test)

TaskSpec make_japanese_spec(const std::string& subtask) {
  return {.train = {get_temporal_fixture("bccwj-timebank/*.xml")},
          .parses = {get_temporal_fixture("bccwj-timebank/*.cabocha")},
          .format = "timeml",
          .subtask = subtask};
}

/// The n-th TLINK of reading.xml.
std::string make_reading_id(int link_number) { return "PN1a_00001:" + std::to_string(link_number); }

BOOST_AUTO_TEST_CASE(the_fifteen_event_features) {
  const LoadedLinks links(make_japanese_spec("DCT"));
  // 昨日、| 太郎は | 本を | 読んだ。
  links.check_fields(make_reading_id(1), {{"e.class", "OCCURRENCE"},
                                          {"e.form", "読ん"},
                                          {"e.xpos", "動詞-自立"},
                                          {"e.pos", "動詞"},
                                          {"e.form_pos", "読ん/動詞-自立"},
                                          {"e.lemma", "読む"},
                                          {"e.inflection_type", "五段・マ行"},
                                          {"e.inflection_form", "連用タ接続"},
                                          {"e.teiru", "no"},
                                          {"e.teita", "no"},
                                          {"e.ru", "no"},
                                          {"e.ta", "yes"},
                                          {"e.sentence_start", "no"},
                                          {"e.sentence_end", "yes"},
                                          // Both 昨日 and 来年 are five tokens away.
                                          {"e.nearest_time", "2001-02-11 BEFORE DATE"}});
  // 話している。
  links.check_fields(make_reading_id(3), {{"e.class", "REPORTING"},
                                          {"e.teiru", "yes"},
                                          {"e.teita", "no"},
                                          {"e.ru", "yes"},
                                          {"e.ta", "no"}});
  // 降っていた | 雨は | 今朝
  links.check_fields(make_reading_id(4), {{"e.teiru", "no"},
                                          {"e.teita", "yes"},
                                          {"e.ta", "yes"},
                                          {"e.sentence_start", "yes"},
                                          {"e.sentence_end", "no"},
                                          {"e.nearest_time", "2001-02-12TMO OVERLAP TIME"}});
  // The だ of 静かだ is the copula.
  links.check_fields(make_reading_id(5), {{"e.ta", "no"}, {"e.inflection_type", ""}});
  // Its nearest time starts the next sentence.
  links.check_fields(make_reading_id(5), {{"e.nearest_time", "2000-SP BEFORE DATE"}});
  links.check_fields("PN2b_00005:3", {{"e.form", "休ん"}, {"e.teita", "yes"}});
  // The nearest time, 夏, has neither a tid nor a value.
  links.check_fields("PN1b_00002:4", {{"e.nearest_time", "DATE"}});
}

BOOST_AUTO_TEST_CASE(the_eight_time_features) {
  LoadedLinks(make_japanese_spec("DCT"))
      .check_fields(
          make_reading_id(1),
          {{"t.type", "DATE"}, {"t.value", "2001-02-12"}, {"t.function", "CREATION_TIME"}});
  const LoadedLinks links(make_japanese_spec("T2E"));
  links.check_fields(make_reading_id(13), {{"t.type", "DATE"},
                                           {"t.value", "2000-SP"},
                                           {"t.value_from_surface", "XXXX-SP"},
                                           {"t.function", "NONE"},
                                           {"t.form", "の 去年 春"},
                                           {"t.xpos", "助詞-連体化 名詞-一般 名詞-副詞可能"},
                                           {"t.pos", "助詞 名詞"},
                                           {"t.dct_order", "BEFORE"}});
  links.check_fields(make_reading_id(10), {{"t.value", "2002"}, {"t.dct_order", "AFTER"}});
  links.check_fields(make_reading_id(12), {{"t.type", "TIME"}, {"t.dct_order", "OVERLAP"}});
  // The event 続け is a part of the token 続ける.
  links.check_fields(make_reading_id(14),
                     {{"t.value", "P1Y"}, {"t.dct_order", ""}, {"e.form", "続ける"}});
  links.check_fields("PN1b_00002:6", {{"t.value", "PAST_REF"}, {"t.dct_order", "BEFORE"}});
  links.check_fields("PN2b_00005:4", {{"t.value", "XXXX-SP"}, {"t.dct_order", ""}});
}

BOOST_AUTO_TEST_CASE(the_six_dependency_features) {
  const LoadedLinks time_links(make_japanese_spec("T2E"));
  // 去年の -> 春に -> 始まった -> 工事は -> 続ける <- 一年
  time_links.check_fields(make_reading_id(13), {{"dep.relation", "↑D"},
                                                {"dep.path", "↑D"},
                                                {"dep.pos_path", "名詞↑動詞"},
                                                {"dep.shape", "↑"},
                                                {"t.head.form", "始まっ"},
                                                {"t.head.pos", "動詞"},
                                                {"e.head.form", "工事"},
                                                {"e.head.pos", "名詞"}});
  time_links.check_fields(make_reading_id(15), {{"dep.relation", ""},
                                                {"dep.path", "↑D↓D↓D"},
                                                {"dep.pos_path", "名詞↑動詞↓名詞↓動詞"},
                                                {"dep.shape", "↑↓↓"}});
  const LoadedLinks event_links(make_japanese_spec("E2E"));
  // The file gives this link from 静か back to やみ.
  event_links.check_fields(make_reading_id(19), {{"e1.form", "やみ"},
                                                 {"e2.form", "静か"},
                                                 {"dep.relation", "↑P"},
                                                 {"e1.head.form", "静か"},
                                                 {"e2.head.form", ""}});
  event_links.check_fields(make_reading_id(16),
                           {{"e1.form", "読ん"}, {"dep.path", ""}, {"dep.shape", ""}});
  BOOST_TEST(event_links.format_warnings() == "");
}

BOOST_AUTO_TEST_CASE(endings_need_no_bunsetsu) {
  std::vector<std::string> tokenizers{"icu"};
#ifdef FOLDGRID_HAS_MECAB
  tokenizers.emplace_back("mecab");
#endif
  for (const std::string& tokenizer : tokenizers) {
    TaskSpec spec = make_japanese_spec("DCT");
    spec.parses.clear();
    spec.tokenizer = tokenizer;
    const LoadedLinks links(spec);
    links.check_fields(make_reading_id(1), {{"e.ta", "yes"}, {"e.sentence_end", "no"}});
    links.check_fields(make_reading_id(3), {{"e.teiru", "yes"}, {"e.ru", "yes"}});
    links.check_fields(make_reading_id(4), {{"e.teita", "yes"}, {"e.sentence_start", "yes"}});
    links.check_fields(make_reading_id(5), {{"e.ta", "no"}});
    BOOST_TEST(links.task.fields.columns.contains("e.lemma") == (tokenizer == "mecab"));
    BOOST_TEST(!links.task.fields.columns.contains("dep.path"));
    BOOST_TEST(!links.task.fields.columns.contains("e.head.form"));
  }
}

BOOST_AUTO_TEST_CASE(japanese_conllu_gives_its_bunsetsu) {
  const ScratchDirectory scratch;
  TaskSpec spec = make_japanese_spec("DCT");
  spec.train = {get_temporal_fixture("bccwj-timebank/notice.xml")};
  std::string parse;
  int id = 0;
  for (const std::string_view word :
       {"B図書館", "Iは", "B本", "Iを", "B貸し", "Iて", "Iいる", "I。"}) {
    parse += std::format("{}\t{}\t_\tX\t_\t_\t_\t_\t_\tBunsetuBILabel={}\n", ++id, word.substr(1),
                         word[0]);
  }
  spec.parses = {scratch.write_file("notice.conllu", parse).string()};
  LoadedLinks(spec).check_fields(
      "PN1c_00003:1", {{"e.teiru", "yes"}, {"e.sentence_start", "no"}, {"e.sentence_end", "yes"}});
}

BOOST_AUTO_TEST_CASE(tempeval_aligns_with_a_parse_in_other_punctuation) {
  TaskSpec spec{.train = {get_temporal_fixture("tempeval/train/taskAB/mill.tml")},
                .parses = {get_temporal_fixture("tempeval/mill.conllu")},
                .subtask = "T2E"};
  const LoadedLinks links(spec);
  links.check_fields("mill:l4", {{"e.lemma", "close"},
                                 {"e.pos", "VERB"},
                                 {"e.attribute.pos", "VERB"},
                                 {"e.tense", "PAST"},
                                 {"t.form", "last month"},
                                 {"t.dct_order", "BEFORE"},
                                 {"t.head.form", "closed"},
                                 {"e.head.xpos", "VBD"},
                                 {"dep.relation", "↑obl:tmod"},
                                 {"dep.pos_path", "NOUN↑VERB"}});
  links.check_fields("mill:l5", {{"e.form", "reopen"}, {"t.form", "1990"}, {"dep.path", "↑obl"}});
  BOOST_TEST(links.notices.get_count(NoticeCode::kParseAlignment) == 0U, links.format_warnings());
}

BOOST_AUTO_TEST_CASE(an_unparsed_link_end_has_words_and_attributes) {
  const LoadedLinks links({.train = {get_temporal_fixture("tempeval/*/taskAB/*.tml")},
                           .parses = {get_temporal_fixture("tempeval/mill.conllu")},
                           .subtask = "T2E"});
  links.check_fields("ferry:l4", {{"t.form", "next week"}, {"e.tense", "FUTURE"}, {"e.lemma", ""}});
  BOOST_TEST(links.notices.get_count("documents not found in `parses`") == 1U);
  BOOST_TEST(links.notices.get_count(NoticeCode::kParseAlignment) >= 1U);
}

BOOST_AUTO_TEST_CASE(only_the_label_field_contains_the_relation) {
  const LoadedLinks links(make_japanese_spec("E2E"));
  for (const auto& [name, values] : links.task.fields.columns) {
    const bool is_text_field =
        name.starts_with("e1.") || name.starts_with("e2.") || name.starts_with("dep.");
    BOOST_TEST((is_text_field || name == "id" || name == "document" || name == "label"), name);
    BOOST_TEST(!name.contains("relType"), name);
  }
  // TimeML attributes of the link ends do become fields of the same name.
  BOOST_TEST(links.task.fields.columns.contains("e1.class"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
