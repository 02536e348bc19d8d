
#include <algorithm>
#include <format>

#include "core/random.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace foldgrid::test {

/// The sign of x gives the label, but the first row's x is an outlier.
struct OutlierTable : ScratchDirectory {
  OutlierTable() {
    Random random{1};
    std::string text = "id,x,label\nr0,1000000,no\n";
    for (int row = 1; row < 500; ++row) {
      const double x = 2 * random.draw_uniform() - 1;
      text += std::format("r{},{:.4f},{}\n", row, x, x > 0 ? "yes" : "no");
    }
    write_file("data.csv", text);
    write_file("grid.toml", std::string("[[task]]\ntrain = 'data.csv'\n") + kModel);
    outlier_fold = parse_tsv(capture_output("foldgrid features grid.toml")).front().at("fold");
    capture_output(std::format(R"(foldgrid features grid.toml --fold {} --role test | cut -f2 > ids
      grep -wFf ids data.csv > test.csv
      (head -n 1 data.csv; grep -vwFf ids data.csv) > train.csv)",
                               outlier_fold));
    write_file("split.toml",
               std::string("[[task]]\ntrain = 'train.csv'\ntest = 'test.csv'\n") + kModel);
  }

  static constexpr const char* kModel = "[features]\nx = 'number(x)'\n[[model]]\nlearner = 'svm'\n";
  std::string outlier_fold;
};

BOOST_FIXTURE_TEST_SUITE(fitted_features_test, OutlierTable)

BOOST_AUTO_TEST_CASE(the_fold_that_tests_an_outlier_scores_as_the_same_split_in_files) {
  const auto get_correct_count = [&](const std::string& command, const std::string& fold) {
    const auto rows =
        parse_tsv(capture_output(command + " -o r.h5 > /dev/null\n"
                                           "foldgrid export r.h5 metrics --by-fold; rm -r r.h5*"));
    const auto row = std::ranges::find_if(rows, [&](const TsvRow& candidate) {
      return candidate.at("config").starts_with("svm") && candidate.at("fold") == fold;
    });
    BOOST_REQUIRE(row != rows.end());
    return std::stoi(row->at("correct"));
  };
  const int expected = get_correct_count("foldgrid run split.toml", "0");
  BOOST_TEST(expected >= 48);
  BOOST_TEST(get_correct_count("foldgrid run grid.toml", outlier_fold) == expected);
  BOOST_TEST(get_correct_count("mpirun -np 2 foldgrid run grid.toml", outlier_fold) == expected);
}

BOOST_AUTO_TEST_CASE(features_and_explain_show_what_that_fold_sees) {
  for (const char* role : {"train", "test"}) {
    const std::string options = std::format(" --format libsvm --role {}", role);
    BOOST_TEST(capture_output("foldgrid features grid.toml --fold " + outlier_fold + options) ==
               capture_output("foldgrid features split.toml" + options));
  }
  BOOST_TEST(contains_substrings(run_script("foldgrid features grid.toml").err,
                                 {"fitted on", "--fold and --role"}));
  BOOST_TEST(contains_substrings(capture_output("foldgrid explain grid.toml svm --instance r0"),
                                 {"predicted: yes"}));
}

BOOST_AUTO_TEST_CASE(a_saved_model_is_fitted_on_what_it_trains_on) {
  write_file("extra.csv", "id,x,label\ne0,-3,no\n");
  write_file("split.toml",
             std::string("[[task]]\ntrain = 'train.csv'\nextra_train = 'extra.csv'\n") + kModel);
  capture_output("foldgrid train split.toml svm -o m.model");
  BOOST_TEST(contains_substrings(read_text("m.model"), {"\"number(x)\":[-3.0,"}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace foldgrid::test
