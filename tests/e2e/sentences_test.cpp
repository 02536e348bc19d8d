#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace foldgrid::test {

BOOST_AUTO_TEST_SUITE(sentences_test)

/// Two instances with one text, so that only their ids tell their parses apart.
struct ParsedCorpusPair : ScratchDirectory {
  ParsedCorpusPair() {
    write_file("a.xml", R"(<lexelt item="line">
      <instance id="wire 1-12"><answer senseid="a"/>
        <context>Hi there. # Cut
          <head>lines</head>, Al.</context></instance>
      <instance id="007"><answer senseid="b"/>
        <context>Hi there. # Cut <head>lines</head>, Al.</context></instance></lexelt>)");
    write_file("g.toml", R"(
      [[task]]
      name = "t"
      format = "senseval"
      train = "a.xml"
      parses = "parsed.*"
      [features]
      before = "lemma[-1]"
      [folds]
      k = 2
      [[model]]
      learner = "decision-list")");
  }

  /// `parser` is an awk program that gives each word its sentence's number as its lemma.
  void check_round_trip(const std::string& format, const std::string& parser) const {
    write_file("parser.awk", parser);
    const CommandResult command_result =
        run_script("set -o pipefail; foldgrid sentences g.toml --format " + format +
                   " | awk -f parser.awk > parsed." + format + " && foldgrid features g.toml");
    BOOST_TEST_REQUIRE(command_result.status == 0, command_result.err);
    const auto rows = parse_tsv(command_result.out);
    BOOST_TEST_REQUIRE(rows.size() == 2U);
    BOOST_TEST(contains_substrings(rows[0].at("before"), {"second"}));
    BOOST_TEST(contains_substrings(rows[1].at("before"), {"fourth"}));
  }
};

const std::string kOrdinalsScript = "BEGIN { split(\"first second third fourth\", nth) }\n";

BOOST_AUTO_TEST_CASE(text_is_a_sentence_a_line) {
  BOOST_TEST(ParsedCorpusPair().capture_output("foldgrid sentences g.toml") ==
             "Hi there.\n # Cut lines, Al.\nHi there.\n # Cut lines, Al.\n");
}

BOOST_AUTO_TEST_CASE(ids_come_back_through_conllu) {
  ParsedCorpusPair().check_round_trip("conllu", kOrdinalsScript + R"(
    BEGIN { FS = OFS = "\t" }
    /^# sent_id/ { n++ }
    NF == 10 { $3 = nth[n]; $7 = $1 - 1; $8 = "dep" }
    { print })");
}

BOOST_AUTO_TEST_CASE(ids_come_back_through_knp) {
  ParsedCorpusPair().check_round_trip("knp", kOrdinalsScript + R"(
    /^#/ { print $0 " KNP:5.0"; next }
    { n++; print "* -1D"
      for (i = 1; i <= NF; i++) print $i, $i, nth[n], "名詞 6 普通名詞 1 * 0 * 0"
      print "EOS" })");
}

BOOST_AUTO_TEST_CASE(ids_come_back_through_cabocha) {
  ParsedCorpusPair().check_round_trip("cabocha", kOrdinalsScript + R"(
    !/^#!/ { n++ }
    { print "* 0 -1D 0/0 0"
      for (i = 1; i <= NF; i++) print $i "\t名詞,一般,*,*,*,*," nth[n] ",*,*"
      print "EOS" })");
}

BOOST_AUTO_TEST_CASE(running_text_without_parses_says_what_it_needs) {
  const ParsedCorpusPair corpus_pair;
  const CommandResult check_result =
      corpus_pair.run_script("sed -i /parses/d g.toml; foldgrid check g.toml");
  BOOST_TEST(check_result.status == 2);
  BOOST_TEST(contains_substrings(check_result.err, {"lemma", "mecab", "`parses`"}));
  BOOST_TEST(contains_substrings(
      corpus_pair.run_script("sed -i 's/lemma.-1./verb/' g.toml; foldgrid check g.toml").err,
      {"verb", "foldgrid sentences"}));
}

BOOST_AUTO_TEST_CASE(parses_of_another_text_are_rejected) {
  const CommandResult command_result = ParsedCorpusPair().run_script(
      "cp \"$SOURCE/tests/data/temporal/tempeval/mill.conllu\" parsed.conllu; foldgrid check "
      "g.toml");
  BOOST_TEST(command_result.status == 2);
  BOOST_TEST(contains_substrings(
      command_result.err, {"a.xml:2", "lack 2 of the 2 marked words", "foldgrid sentences"}));
}

BOOST_AUTO_TEST_CASE(timeml_has_sentences_too) {
  const ParsedCorpusPair corpus_pair;
  corpus_pair.write_file(
      "a.tml", "<TimeML><TEXT>It <EVENT eid=\"e1\">rained</EVENT>. We left.</TEXT></TimeML>");
  BOOST_TEST(corpus_pair.capture_output(
                 "sed -i 's/senseval/timeml/; s/a.xml/a.tml/' g.toml; foldgrid sentences g.toml") ==
             "It rained.\nWe left.\n");
}

BOOST_AUTO_TEST_CASE(a_table_has_no_sentences) {
  const CommandResult command_result =
      ParsedCorpusPair().run_script("sed -i s/senseval/table/ g.toml; foldgrid sentences g.toml");
  BOOST_TEST(command_result.status == 2);
  BOOST_TEST(contains_substrings(command_result.err, {"g.toml:2", "senseval and timeml"}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace foldgrid::test
