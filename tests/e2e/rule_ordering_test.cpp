#include <algorithm>

#include "tests/support/checks.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/scratch.hpp"

namespace foldgrid::test {

BOOST_AUTO_TEST_SUITE(rule_ordering_test)

const std::string kTestDataSetup = "export FOLDGRID_DATA=\"$SOURCE/tests/data\"; ";

/// Runs a shipped grid, and returns its metrics.
std::vector<TsvRow> export_metrics(const std::string& grid, const std::string& setup = "") {
  return parse_tsv(
      ScratchDirectory().capture_output(setup + "foldgrid run \"$SOURCE/grids/" + grid +
                                        "\" -o r.h5 >/dev/null; foldgrid export r.h5 metrics"));
}

const TsvRow& find_row(const std::vector<TsvRow>& rows, const std::string& task,
                       std::string_view config) {
  const auto match = std::ranges::find_if(rows, [&](const TsvRow& row) {
    return row.at("task") == task && row.at("config").contains(config);
  });
  BOOST_REQUIRE_MESSAGE(match != rows.end(), task << " " << config);
  return *match;
}

BOOST_AUTO_TEST_CASE(the_paper_s_sense_grid_has_all_eight_types) {
  const auto rows = parse_tsv(ScratchDirectory().capture_output(
      kTestDataSetup + "foldgrid features \"$SOURCE/grids/paper-senses.toml\""));
  for (const char* type :
       {"w_adjacent", "p_adjacent", "w_pair", "p_pair", "w_window", "verb", "obj", "udc"}) {
    BOOST_TEST(std::ranges::any_of(rows, [&](const TsvRow& row) { return !row.at(type).empty(); }),
               type);
  }
}

BOOST_AUTO_TEST_CASE(the_paper_s_sense_grid_runs) {
  const auto rows = export_metrics("paper-senses.toml", kTestDataSetup);
  // By verb or obj, four get a gold sense, and aida.002 gets one below its own.
  const TsvRow fixed_order_row = find_row(rows, "s2j", "ordering=fixed");
  BOOST_TEST(fixed_order_row.at("n") == "5");
  BOOST_TEST(fixed_order_row.at("correct") == "4");
  BOOST_TEST(std::stod(fixed_order_row.at("mixed")) == 1);
}

BOOST_AUTO_TEST_CASE(the_paper_s_attachment_grid_runs, *needs_data("attachment")) {
  const auto rows = export_metrics(
      "paper-attachment.toml",
      "ln -s \"$FOLDGRID_DATA/attachment\" rwc-phrases; export FOLDGRID_DATA=$PWD; ");
  BOOST_TEST(find_row(rows, "adjv", "constant").at("correct") == "175");
  BOOST_TEST(find_row(rows, "adjv", "paper-adjv").at("n") == "184");
}

BOOST_AUTO_TEST_CASE(one_phrase_gives_the_paper_s_six_rules) {
  const ScratchDirectory scratch;
  const std::string phrase =
      "* 2D\n話題 わだい 話題 名詞 6 普通名詞 1 * 0 * 0\n満載 まんさい 満載 名詞 6 サ変名詞 2 * 0 "
      "* 0\n"
      "の の の 助詞 9 接続助詞 3 * 0 * 0\n* 2D\n若い わかい 若い 形容詞 3 * 0 イ形容詞アウオ段 18 "
      "基本形 2\n"
      "* -1D\n挑戦 ちょうせん 挑戦 名詞 6 サ変名詞 2 * 0 * 0\n"
      "者 しゃ 者 接尾辞 14 名詞性名詞接尾辞 2 * 0 * 0\nEOS\n";
  scratch.write_file("train.knp", phrase);
  scratch.write_file("test.knp", phrase);
  scratch.write_file("g.toml", R"(
    [[task]]
    name = "adj"
    instances = "adjective"
    train = "train.knp"
    test = "test.knp"
    [features]
    a = "adj"
    n1 = "n1"
    n2 = "n2"
    "a+n1" = "adj & n1"
    "a+n2" = "adj & n2"
    "n1+n2" = "n1 & n2"
    [[model]]
    learner = "decision-list"
    ordering = "type")");
  std::vector<std::string> rules;
  for (const TsvRow& rule :
       parse_tsv(scratch.capture_output("foldgrid explain g.toml ordering=type"))) {
    rules.push_back(rule.at("type") + ": " + rule.at("value") + " -> " + rule.at("label"));
  }
  std::ranges::sort(rules);
  const std::vector<std::string> expected{
      "(default):  -> N2",      "a+n1: 若い & 満載 -> N2", "a+n2: 若い & 者 -> N2", "a: 若い -> N2",
      "n1+n2: 満載 & 者 -> N2", "n1: 満載 -> N2",          "n2: 者 -> N2"};
  BOOST_TEST(rules == expected, boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(open_treebanks_give_phrases, *needs_data("wac") * needs_data("gsd")) {
  const auto rows = export_metrics("open-attachment.toml");
  // 110 of WAC and 9 of GSD.
  BOOST_TEST(find_row(rows, "adjv", "constant").at("n") == "119");
  BOOST_TEST(std::stoi(find_row(rows, "adj", "ordering=likelihood").at("correct")) >
             std::stoi(find_row(rows, "adj", "constant").at("correct")));
}

BOOST_AUTO_TEST_CASE(readings_beat_their_baseline, *needs_data("wac")) {
  const auto rows = export_metrics("open-readings.toml");
  BOOST_TEST(std::stod(find_row(rows, "readings", "ordering=fixed").at("accuracy")) >
             std::stod(find_row(rows, "readings", "majority").at("accuracy")) + 0.05);
}

#ifdef FOLDGRID_HAS_MECAB
BOOST_AUTO_TEST_CASE(homographs_have_their_known_baselines, *needs_data("homographs")) {
  const auto rows = export_metrics("open-homographs.toml");
  BOOST_TEST(find_row(rows, "english", "majority").at("n") == "1615");
  BOOST_TEST(find_row(rows, "english", "majority").at("correct") == "1357");
  BOOST_TEST(find_row(rows, "japanese", "majority").at("n") == "206");
  BOOST_TEST(find_row(rows, "japanese", "majority").at("correct") == "144");
}
#endif

BOOST_AUTO_TEST_SUITE_END()

}  // namespace foldgrid::test
