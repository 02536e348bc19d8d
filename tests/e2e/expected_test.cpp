#include <cmath>

#include "tests/support/checks.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/scratch.hpp"

namespace foldgrid::test {
BOOST_FIXTURE_TEST_SUITE(expected_test, ScratchDirectory)

boost::unit_test::precondition needs_reference_grids() { return needs_data("../grids"); }

/// Decision lists must agree exactly. The SVM rows are LIBLINEAR's, and have a tolerance.
void check_reference_grid(const ScratchDirectory& scratch, const std::string& grid,
                          std::size_t row_count) {
  scratch.capture_output("foldgrid run \"$FOLDGRID_DATA/../grids/" + grid + ".toml\" -o r.h5");
  std::map<std::string, TsvRow> metrics;
  for (const TsvRow& row : parse_tsv(scratch.capture_output("foldgrid export r.h5 metrics"))) {
    metrics[row.at("task") + ' ' + row.at("config")] = row;
  }
  std::size_t checked_count = 0;
  for (const TsvRow& expected :
       parse_tsv(read_file(get_data_directory() / "../grids/expected.tsv"))) {
    if (expected.at("grid") != grid) continue;
    ++checked_count;
    const std::string name = expected.at("task") + ' ' + expected.at("config");
    BOOST_TEST_CONTEXT(name) {
      BOOST_REQUIRE(metrics.contains(name));
      const TsvRow& actual_row = metrics.at(name);
      BOOST_TEST(actual_row.at("n") == expected.at("n"));
      BOOST_TEST(
          std::abs(std::stoi(actual_row.at("correct")) - std::stoi(expected.at("correct"))) <=
          std::stoi(expected.at("tolerance")));
      if (!expected.at("covered").empty()) {
        BOOST_TEST(std::lround(std::stod(actual_row.at("coverage")) *
                               std::stod(actual_row.at("n"))) == std::stol(expected.at("covered")));
      }
    }
  }
  BOOST_TEST(checked_count == row_count);
}

BOOST_AUTO_TEST_CASE(attachment_on_given_folds, *needs_reference_grids()) {
  check_reference_grid(*this, "attachment", 90);
}

BOOST_AUTO_TEST_CASE(tagging_on_the_official_split, *needs_reference_grids()) {
  check_reference_grid(*this, "ewt-split", 20);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
