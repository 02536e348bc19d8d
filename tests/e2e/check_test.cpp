
#include <algorithm>
#include <array>
#include <format>

#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace foldgrid::test {

struct CheckFixture : ScratchDirectory {
  CheckFixture() {
    write_file("train.csv", "word,size,verdict,label\na,1,y,yes\nb,2,n,no\nc,3,y,yes\n,4,y,yes\n");
    write_file("test.csv", "word,size,verdict,label\na,1,y,yes\nb,2,y,yes\nd,9,y,yes\n");
  }

  /// `features` starts on line 5.
  void write_grid(const std::string& features,
                  const std::string& task = "test = 'test.csv'") const {
    write_file("g.toml",
               std::format("[[task]]\ntrain = 'train.csv'\n{}\n[features]\n{}\n", task, features));
  }
};

BOOST_FIXTURE_TEST_SUITE(check_test, CheckFixture)

BOOST_AUTO_TEST_CASE(check_counts_what_a_run_would_use_and_writes_nothing) {
  write_grid("w = 'word'\ns = 'number(size)'\n[[model]]\nlearner = 'svm'\nablation = 'drop-one'");
  BOOST_TEST(contains_substrings(
      capture_output("foldgrid check g.toml | tr -s ' \\n' ' '"),
      {"7 instances, 2 labels; a fixed test set", "2 of 3 test instances equal a training instance",
       "(1 in their label too)", "yes 6 85.71 3 3 no 1 14.29 1 0", "s 1 7 100.00 real",
       "w 4 6 85.71 indicator", "svm 3 3", "4 configs and 4 cells", "Memory: about"}));
  BOOST_TEST(contains_substrings(capture_output("foldgrid check g.toml --configs"),
                                 {"svm,c=1,features=-w"}));
  BOOST_TEST(capture_output("echo *") == "g.toml test.csv train.csv\n");
}

BOOST_AUTO_TEST_CASE(check_and_run_warn_of_a_copy_of_the_label) {
  write_grid("v = 'verdict'");
  for (const std::string command : {"check", "run"}) {
    const CommandResult command_result = run_script("foldgrid " + command + " g.toml");
    BOOST_TEST(command_result.status == 0);
    BOOST_TEST(contains_substrings(command_result.err,
                                   {"warning: g.toml:5: type \"v\" matches the label"}));
  }
}

BOOST_AUTO_TEST_CASE(a_bad_grid_stops_each_command_with_one_message) {
  const std::string test_set_key = "test = 'test.csv'";
  const std::vector<std::array<std::string, 4>> cases{
      {"w = word", test_set_key, "g.toml:5: ", "text goes in quotes"},
      {"w = 'wort'", test_set_key, "g.toml:5: unknown column \"wort\"", "did you mean \"word\"?"},
      {"w = 'word & label'", test_set_key, "g.toml:5: ", "allow_gold_context"},
      {"w = 'bins(word, 2)'", test_set_key, "train.csv:2 is not a number",
       "leave missing ones empty"},
      {"w = 'number(size)'\n[[model]]\nlearner = 'decision-list'", test_set_key,
       "g.toml:5: ", "write bins(x, n)"},
      {"w = 'word'\n[[model]]\nlearner = 'constant'\nlabel = 'Yes'", test_set_key,
       "g.toml:6: ", "did you mean \"yes\"?"},
      {"w = 'word'", "test = 'tests/*.csv'", "g.toml:3: no file matches", "check the path"},
      {"w = 'word'\n[folds]\nk = 5", "", "g.toml:7: ", "k = 4 or less"},
      {"w = 'word'\n[folds]\nrepeats = 1000000", "", "g.toml: the grid has", "--max-cells"}};
  for (const auto& [features, task, cause, hint] : cases) {
    write_grid(features, task);
    for (const std::string command : {"check", "features", "run"}) {
      const CommandResult command_result = run_script("foldgrid " + command + " g.toml");
      BOOST_TEST(command_result.status == 2);
      BOOST_TEST(command_result.out.empty());
      BOOST_TEST(contains_substrings(command_result.err, {"error: ", cause, hint}));
      BOOST_TEST(std::ranges::count(command_result.err, '\n') == 1, command_result.err);
    }
  }
  BOOST_TEST(capture_output("find . -name '*.h5*'").empty());
  BOOST_TEST(run_script("foldgrid check missing.toml").status == 2);
  BOOST_TEST(run_script("foldgrid check .").status == 2);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
