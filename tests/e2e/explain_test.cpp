#include <format>

#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace foldgrid::test {

struct WeatherFixture : ScratchDirectory {
  WeatherFixture() {
    write_file(
        "days.csv",
        "sky,wind,label\nsun,calm,out\nsun,calm,out\nsun,gale,out\nrain,gale,in\nrain,calm,in\n"
        "fog,calm,out\nsun,calm,in\n");
    write_file("later.csv", "sky,wind,label\nrain,calm,in\nsnow,gale,in\n");
    write_grid("test = 'later.csv'");
  }

  void write_grid(const std::string& extra_text) const {
    write_file("g.toml", R"([features]
sky = "sky"
wind = "wind"
[[model]]
learner = "decision-list"
ordering = ["likelihood", "type"]
[[model]]
learner = "svm"
[[task]]
name = "t"
train = "days.csv"
)" + extra_text);
  }

  std::string run_explain(const std::string& arguments) const {
    return capture_output("foldgrid explain g.toml " + arguments);
  }
};

BOOST_FIXTURE_TEST_SUITE(explain_test, WeatherFixture)

BOOST_AUTO_TEST_CASE(a_list_is_printed_in_order_with_its_counts) {
  // gale scores 1.5 / 1.5, less than the default rule's 4.5 / 3.5.
  BOOST_TEST(run_explain("ordering=likelihood") ==
             "rank\ttype\ttemplate\tvalue\tlabel\thits\ttotal\tscore\ttier\n"
             "1\tsky\tsky\train\tin\t2\t2\t5\t1\n"
             "2\tsky\tsky\tfog\tout\t1\t1\t3\t1\n"
             "3\tsky\tsky\tsun\tout\t3\t4\t2.33333\t1\n"
             "4\twind\twind\tcalm\tout\t3\t5\t1.4\t1\n"
             "5\t(default)\t\t\tout\t4\t7\t1.28571\t\n");
  BOOST_TEST(parse_tsv(run_explain("ordering=likelihood --top 2")).size() == 3U);

  const std::vector<TsvRow> tiered_rows = parse_tsv(run_explain("ordering=type"));
  BOOST_TEST(tiered_rows.at(0).at("type_precision") == "0.916667");
  BOOST_TEST(tiered_rows.at(4).at("value") == "gale");
  BOOST_TEST(tiered_rows.at(4).at("tier") == "2");
  BOOST_TEST(tiered_rows.at(4).at("type_precision") == "0.55");
}

BOOST_AUTO_TEST_CASE(an_instance_shows_the_rules_that_hold) {
  const std::string rule_output = run_explain("ordering=likelihood --instance test:1");
  BOOST_TEST(contains_substrings(
      rule_output, {"later.csv:2", "in (right)", "Rule 1 of 5", "\train\t", "\tcalm\t"}));
  BOOST_TEST(!contains_substrings(rule_output, {"\tsun\t"}));
  BOOST_TEST(contains_substrings(run_explain("ordering=likelihood --instance test:2"),
                                 {"out (wrong)", "the default rule decides"}));
}

BOOST_AUTO_TEST_CASE(an_svm_shows_each_label_s_weights_and_the_terms_of_a_score) {
  const std::vector<TsvRow> top_rows = parse_tsv(run_explain("svm --top 1"));
  BOOST_REQUIRE(top_rows.size() == 4U);
  BOOST_TEST(top_rows[1].at("type") == "(bias)");
  BOOST_TEST(top_rows[2].at("label") == "in");
  BOOST_TEST(top_rows[2].at("value") == "rain");

  const std::string text = run_explain("svm --instance test:1");
  double sum = 0;
  for (const TsvRow& row : parse_tsv(text.substr(text.find("\n\n") + 2))) {
    sum += std::stod(row.at("for_predicted"));
  }
  BOOST_CHECK_CLOSE(sum, std::stod(text.substr(text.find("scores ") + 7)), 0.01);
}

BOOST_AUTO_TEST_CASE(an_instance_gets_the_label_that_its_fold_stored) {
  write_grid("split_by = 'wind'\n[folds]\nk = 2\nrepeats = 2\n");
  const std::vector<TsvRow> stored_rows = parse_tsv(
      capture_output("foldgrid run g.toml -o r.h5 >/dev/null; foldgrid export r.h5 predictions"));
  BOOST_REQUIRE(stored_rows.size() == 4UL * 2 * 7);
  for (const TsvRow& row : stored_rows) {
    BOOST_TEST(contains_substrings(
        run_explain(std::format("{} --instance {} --repeat {}", row.at("config"), row.at("id"),
                                row.at("repeat"))),
        {"in fold " + row.at("fold"), "predicted: " + row.at("predicted")}));
  }
}

BOOST_AUTO_TEST_CASE(each_part_has_its_own_list) {
  write_grid("split_by = 'wind'");
  const std::vector<TsvRow> rules = parse_tsv(run_explain("ordering=type --part gale"));
  BOOST_REQUIRE(rules.size() == 4U);
  for (const TsvRow& rule : rules) BOOST_TEST(rule.at("part") == "gale");
  BOOST_TEST(rules.back().at("total") == "2");
}

BOOST_AUTO_TEST_CASE(what_cannot_be_explained_is_rejected) {
  for (const auto& [arguments, message] : {std::pair{"decision-list", "2 configs match"},
                                           {"svm --instance 1", "\"test:2\""},
                                           {"svm --instance train:1", "is in no test fold"},
                                           {"svm --instance test:1 --repeat 1", "no repeat 1"},
                                           {"svm --repeat 1", "--instance"},
                                           {"svm --part calm", "no `split_by`"}}) {
    const CommandResult command_result =
        run_script(std::string("foldgrid explain g.toml ") + arguments);
    BOOST_TEST(command_result.status == 2);
    BOOST_TEST(contains_substrings(command_result.err, {message}));
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
