#include <format>

#include "tests/e2e/report_support.hpp"
#include "tests/support/checks.hpp"

namespace foldgrid::test {

/// Each row has a text of its own, so a learner can only recall the rows that it has seen. It
/// predicts "no", the majority label, for all others.
struct CopiedRows : ScratchDirectory {
  static std::string make_rows(int first_index, int count, std::string_view label, int fold = 0) {
    std::string rows;
    for (int i = first_index; i < first_index + count; ++i) {
      rows += std::format("the long text number {},{},{}\n", i, label, fold);
    }
    return rows;
  }

  /// Runs a grid with `task_keys`, and returns the first warning of `foldgrid ARGUMENTS`.
  std::string get_first_warning(const std::string& task_keys, const std::string& arguments) const {
    write_file("g.toml", "[[task]]\ntrain = 'train.csv'\n" + task_keys +
                             "\n[features]\ntext = 'text'\n[[model]]\nlearner = 'svm'\nc = 100\n");
    capture_output("foldgrid run g.toml -o r.h5");
    return run_for_json(*this, arguments).at("warnings").at(0);
  }

  const std::string header = "text,label,fold\n";
};

BOOST_FIXTURE_TEST_SUITE(tested_copies_test, CopiedRows)

BOOST_AUTO_TEST_CASE(a_test_set_with_some_copies_is_scored_without_them) {
  write_file("train.csv", header + make_rows(0, 20, "yes") + make_rows(20, 40, "no"));
  // The two rows 100 are copies of each other, but of no training row.
  write_file("test.csv", header + make_rows(0, 4, "yes") + make_rows(100, 7, "yes") +
                             make_rows(100, 1, "yes") + make_rows(200, 8, "no"));
  const std::string keys = "test = 'test.csv'";
  const std::string warning = get_first_warning(keys, "report r.h5");
  BOOST_TEST(contains_substrings(warning, {"4 of the 20 tested instances are copies", "other 16",
                                           "svm", "50.00% accuracy, against 60.00%"}));
  BOOST_TEST(contains_substrings(get_first_warning(keys, "report r.h5 --metric macro-f1"),
                                 {"33.33% macro"}));
  BOOST_TEST(
      contains_substrings(get_first_warning(keys, "compare r.h5 svm majority"),
                          {"against 60.00%", "majority has 50.00% accuracy, against 40.00%"}));

  capture_output(
      R"(foldgrid export r.h5 predictions --select majority | sed s/majority/other/ > p.tsv
            foldgrid import r.h5 p.tsv)");
  BOOST_TEST(run_for_json(*this, "report r.h5").at("warnings").at(0) == warning);
}

BOOST_AUTO_TEST_CASE(copies_count_only_where_they_span_round_robin_folds) {
  // Rows 0 and 1 have copies in the other fold; row 2 has one in its own.
  write_file("train.csv", header + make_rows(0, 3, "yes") + make_rows(0, 2, "yes") +
                              make_rows(10, 1, "no") + make_rows(2, 1, "yes") +
                              make_rows(20, 33, "no"));
  BOOST_TEST(contains_substrings(
      get_first_warning("[folds]\nk = 2\nassign = 'round-robin'", "report r.h5"),
      {"4 of the 40 tested instances", "other 36", "94.44%", "95.00%"}));
}

BOOST_AUTO_TEST_CASE(copies_count_where_they_span_given_folds) {
  write_file("train.csv", header + make_rows(0, 3, "yes", 0) + make_rows(0, 3, "yes", 1) +
                              make_rows(0, 1, "yes", 2) + make_rows(10, 11, "no", 0) +
                              make_rows(30, 11, "no", 1) + make_rows(50, 11, "no", 2));
  BOOST_TEST(contains_substrings(get_first_warning("fold = 'fold'", "report r.h5"),
                                 {"7 of the 40 tested instances", "other 33"}));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
