#include <format>

#include "core/random.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace foldgrid::test {
BOOST_FIXTURE_TEST_SUITE(data_errors_test, ScratchDirectory)

/// Rows of eight random categories and a random label, without a header.
std::string generate_noise_rows(int row_count) {
  Random random{1};
  std::string rows;
  for (int row = 0; row < row_count; ++row) {
    for (int column = 0; column < 8; ++column) rows += std::format("v{},", random.draw_index(50));
    rows += random.draw_index(2) == 0 ? "yes\n" : "no\n";
  }
  return rows;
}

const std::string kNoiseHeader = "a,b,c,d,e,f,g,h,label\n";

/// The accuracy of an SVM on `types`, for a task with the keys `task_keys`.
double run_svm(const ScratchDirectory& scratch, std::string_view task_keys,
               std::string_view types) {
  scratch.write_file("g.toml",
                     std::format("[[task]]\n{}\n[features]\nall = {}\n[[model]]\nlearner = "
                                 "'svm'\n",
                                 task_keys, types));
  const std::string metrics = scratch.capture_output(
      "foldgrid run g.toml -o r.h5 >/dev/null && foldgrid export r.h5 metrics --select svm");
  return std::stod(parse_tsv(metrics).at(0).at("accuracy"));
}

BOOST_AUTO_TEST_CASE(copies_of_random_labels_score_at_chance) {
  const std::string rows = generate_noise_rows(300);
  write_file("data.csv", kNoiseHeader + rows + rows);
  constexpr std::string_view kTypes = "['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h']";
  BOOST_TEST(run_svm(*this, "train = 'data.csv'", kTypes) < 0.6);
  BOOST_TEST(run_svm(*this, "train = 'data.csv'\ngroup_duplicates = false", kTypes) > 0.8);
}

BOOST_AUTO_TEST_CASE(init_writes_a_grid_for_a_copied_test_set_and_run_rejects_it) {
  write_file("train.csv", kNoiseHeader + generate_noise_rows(120));
  write_file("test.csv", kNoiseHeader + generate_noise_rows(60));
  const std::string init_stderr =
      capture_output("foldgrid init train.csv --test test.csv 2>&1 > g.toml");
  BOOST_TEST(contains_substrings(init_stderr, {"will reject"}));
  const CommandResult command_result = run_script("foldgrid run g.toml -o r.h5");
  BOOST_TEST(command_result.status == 2);
  BOOST_TEST(
      contains_substrings(command_result.err, {"g.toml:", "60 of 60 tested rows are copies"}));
}

BOOST_AUTO_TEST_CASE(floats_of_a_test_set_match_the_integers_of_training) {
  write_file("train.csv", "smoker,label\n1,1\n0,0\n1,1\n0,0\n");
  write_file("test.csv", "smoker,label\n1.0,1.0\n0.0,0.0\n");
  BOOST_TEST(run_svm(*this, "train = 'train.csv'\ntest = 'test.csv'", "'smoker'") == 1.0);
  write_file("test.csv", "smoker,label\nyes,1\nno,0\n");
  BOOST_TEST(contains_substrings(run_script("foldgrid check g.toml 2>&1").out,
                                 {"no test value of column \"smoker\""}));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
