#include "corpus/senseval.hpp"

#include <format>

#include "tests/support/checks.hpp"

namespace foldgrid::test {

BOOST_AUTO_TEST_SUITE(senseval_test)

struct InstanceFixture {
  Notices notices;
  SensevalFile file;

  explicit InstanceFixture(std::string_view context, std::string_view answers = "")
      : file(read_senseval({"a.xml", std::format("<lexelt item=\"w.n\">\n<instance id=\"i\">{}"
                                                 "<context>{}</context></instance></lexelt>",
                                                 answers, context)},
                           notices)) {}

  [[nodiscard]] const SenseText& get_text() const { return file.texts.at(0); }

  [[nodiscard]] std::string format_spans(const std::vector<Range>& ranges) const {
    std::string output;
    for (const Range range : ranges)
      output += get_text().raw.text.substr(range.begin, range.size()) + "|";
    return output;
  }
};

BOOST_AUTO_TEST_CASE(untokenised_text_is_preserved_and_the_first_head_is_marked) {
  const InstanceFixture fixture(
      "\n &bquo;R & D&equo; at the\ncaf&eacute; <head sats=\"s\"> gave </head> "
      "<sat id=\"s\">up</sat>, un<head>given</head> &amp;bquo; &zz;\n");
  BOOST_TEST(fixture.get_text().raw.text == "“R & D” at the café gave up, ungiven &bquo; &zz;");
  BOOST_TEST(fixture.format_spans(fixture.get_text().raw.marks) == "gave|");
  BOOST_TEST(fixture.get_text().words.empty());
  BOOST_TEST(contains_substrings(fixture.notices.format_lines().at(0),
                                 {"unknown entities", ": 1 (a.xml:4 (&zz;))"}));
}

BOOST_AUTO_TEST_CASE(tokens_may_be_nested_in_any_element) {
  const InstanceFixture fixture(
      "<s><wf pos='\"'>\"</wf><wf pos=\"UH\">oh</wf></s><s snum=\"2\"/> loose end <compound>"
      "<wf pos=\"JJ\">main</wf> <head> <wf pos=\"NN\">line</wf> </head></compound>");
  BOOST_TEST(fixture.format_spans(fixture.get_text().words) == "\"|oh|loose|end|main|line|");
  BOOST_TEST(fixture.format_spans(fixture.get_text().raw.marks) == "line|");
  BOOST_TEST(fixture.file.strings[fixture.get_text().tags.back().pos] == "NN");
  BOOST_TEST(fixture.get_text().raw.sentence_starts == std::vector<std::uint32_t>({0, 4}));
}

BOOST_AUTO_TEST_CASE(u_is_a_sense_and_p_is_not) {
  const InstanceFixture fixture(
      "<head>w</head>", R"(<answer senseid="P"/><answer senseid="w%1"/><answer senseid="U"/>)");
  BOOST_TEST(fixture.get_text().targets.at(0).senses == std::vector<std::string>({"w%1", "U"}));
}

BOOST_AUTO_TEST_CASE(an_instance_without_a_head_is_counted) {
  const InstanceFixture fixture("no <head> </head> word");
  BOOST_TEST(fixture.file.texts.empty());
  BOOST_TEST(contains_substrings(fixture.notices.format_lines().at(0), {"<head>", "a.xml:2 (i)"}));
}

BOOST_AUTO_TEST_CASE(other_formats_are_rejected) {
  const auto get_error = [](const std::string& text) {
    Notices notices;
    return capture_input_error([&] { read_senseval({"a.xml", text}, notices); });
  };
  BOOST_TEST(contains_substrings(get_error("<html/>"), {"a.xml", "not a Senseval file"}));
  BOOST_TEST(contains_substrings(get_error("\n<instance id=\"1\"/>"), {"a.xml:2", "<lexelt"}));
  BOOST_TEST(contains_substrings(get_error("<lexelt item=\"w\"><instance id=\"1\"><context>cut"),
                                 {"malformed"}));
}

BOOST_AUTO_TEST_CASE(suffixes_are_stripped_only_from_dictionary_task_senses) {
  std::vector<std::string> senses;
  add_senses("105-0-0-1-0*!!105-0-0-2-0?!!105-0-0-1-0?", senses);
  add_senses("UNASSIGNABLE*", senses);
  add_senses("why?", senses);
  BOOST_TEST(senses ==
             std::vector<std::string>({"105-0-0-1-0", "105-0-0-2-0", "UNASSIGNABLE", "why?"}));
}

BOOST_AUTO_TEST_CASE(auxiliaries_are_stripped_from_udc_codes) {
  for (const auto& [code, number] : std::vector<std::pair<std::string_view, std::string_view>>{
           {"796.357", "796.357"},
           {"(091)796.357.077(520)", "796.357"},
           {"<1994>001.8-05", "001.8"},
           {"\"19\"=521 [32+33]", "32"},
           {"621.3'1:53", "621.3"},
           {"(046)", ""},
           {"(04", ""},
           {"-05", ""},
           {"", ""}}) {
    BOOST_TEST(parse_udc_main_number(code) == number);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace foldgrid::test
