#include <format>
#include <regex>

#include "core/random.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace foldgrid::test {

struct ManyLabelsFixture : ScratchDirectory {
  static constexpr std::size_t kLabelCount = 500;
  static constexpr std::size_t kWordCount = 12'000;

  ManyLabelsFixture() {
    Random random{1};
    write_file("train.csv", generate_texts(random, 4 * kLabelCount));
    write_file("test.csv", generate_texts(random, kLabelCount));
    write_file("g.toml",
               "[[task]]\ntrain = 'train.csv'\ntest = 'test.csv'\n[features]\nw = 'words(text)'\n"
               "[[model]]\nlearner = 'svm'\nc = 10\n");
  }

  /// Each text has a word that two labels share, and words of a skewed distribution.
  static std::string generate_texts(Random& random, std::size_t row_count) {
    std::string text = "text,label\n";
    for (std::size_t row = 0; row < row_count; ++row) {
      for (int i = 0; i < 12; ++i) {
        text += std::format("w{} ", random.draw_index(i % 2 == 0 ? kWordCount : 20));
      }
      text += std::format("topic{},l{}\n", row % kLabelCount / 2, row % kLabelCount);
    }
    return text;
  }
};

BOOST_FIXTURE_TEST_SUITE(many_labels_test, ManyLabelsFixture)

BOOST_AUTO_TEST_CASE(a_sparse_model_has_the_estimated_size_and_predicts_as_the_run_does) {
  const std::string summary = capture_output("foldgrid check g.toml | tr '\\n' ' ' | tr -d ,");
  std::smatch match;
  BOOST_REQUIRE(std::regex_search(summary, match, std::regex("about ([0-9]+) non-zero weights")));
  BOOST_TEST(contains_substrings(summary, {"MB for `train`", "MB for `predict`"}));

  capture_output("foldgrid train g.toml svm -o m; foldgrid run g.toml -o r.h5");
  const auto model_bytes = static_cast<double>(read_text("m").size());
  const double estimated_bytes = 6 * std::stod(match[1]);
  BOOST_TEST(model_bytes > estimated_bytes / 1.5);
  BOOST_TEST(model_bytes < estimated_bytes * 1.5);
  // About two thirds of the words occur in training.
  BOOST_TEST(model_bytes < 0.5 * sizeof(float) * kLabelCount * kWordCount * 2 / 3);

  const auto predicted_rows = parse_tsv(capture_output("foldgrid predict m test.csv"));
  const auto stored_rows =
      parse_tsv(capture_output("foldgrid export r.h5 predictions --select svm"));
  BOOST_REQUIRE(predicted_rows.size() == kLabelCount);
  BOOST_REQUIRE(stored_rows.size() == kLabelCount);
  for (std::size_t i = 0; i < kLabelCount; ++i) {
    BOOST_TEST(predicted_rows[i].at("predicted") == stored_rows[i].at("predicted"));
  }
}

BOOST_AUTO_TEST_CASE(check_omits_the_model_estimate_for_few_labels) {
  capture_output("sed -i -E 's/,l[0-9]*([0-9])$/,l\\1/' train.csv test.csv");
  BOOST_TEST(!contains_substrings(capture_output("foldgrid check g.toml"), {"non-zero weights"}));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
