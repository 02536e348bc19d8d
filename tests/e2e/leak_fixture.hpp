#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <format>
#include <functional>

#include "core/random.hpp"
#include "tests/e2e/report_support.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/paths.hpp"

namespace foldgrid::test {

struct LeakFixture : ScratchDirectory {
  Random random{7};

  double draw_normal() {
    double sum = -6;
    for (int i = 0; i < 12; ++i) sum += random.draw_uniform();
    return sum;
  }

  /// As many ones as zeros, in random order.
  std::vector<std::uint32_t> draw_balanced_labels(std::size_t count) {
    std::vector<std::uint32_t> labels = random.draw_permutation(count);
    for (std::uint32_t& label : labels) label %= 2;
    return labels;
  }

  /// Writes data.csv with its rows in random order.
  void write_table(const std::string& header, std::size_t row_count,
                   const std::function<std::string(std::size_t)>& make_row) {
    std::string csv = header + '\n';
    for (const std::uint32_t row : random.draw_permutation(row_count)) csv += make_row(row) + '\n';
    write_file("data.csv", csv);
  }

  /// Writes `row_count` rows of `make_key`, a height and a label. Subjects have random labels.
  void write_subjects(
      const std::string& header, std::size_t subject_count, std::size_t row_count,
      const std::function<std::size_t(std::size_t row)>& get_subject,
      const std::function<std::string(std::size_t subject, std::size_t row)>& make_key) {
    const std::vector<std::uint32_t> labels = draw_balanced_labels(subject_count);
    const std::vector<std::uint32_t> heights = random.draw_permutation(subject_count);
    write_table(header + ",height,label", row_count, [&](std::size_t row) {
      const std::size_t subject = get_subject(row);
      return std::format("{},{:.4f},{}", make_key(subject, row), heights[subject] + draw_normal(),
                         labels[subject]);
    });
  }

  /// A distinct word without digits for each `index` below 676.
  static std::string make_word(std::size_t index) {
    return {'w', static_cast<char>('a' + index / 26), static_cast<char>('a' + index % 26)};
  }

  /// Saves the initial grid as grid.toml, and returns it with the warnings.
  CommandResult run_init(const std::string& arguments = "data.csv") const {
    CommandResult command_result = run_script("foldgrid init " + arguments);
    BOOST_REQUIRE_MESSAGE(command_result.status == 0, command_result.err);
    write_file("grid.toml", command_result.out);
    return command_result;
  }

  struct GridOutcome {
    double best_accuracy = 0;
    bool beats_majority = false;
  };

  GridOutcome run_grid() const {
    capture_output("rm -rf results && foldgrid run grid.toml");
    const nlohmann::json rows =
        find_table(run_for_json(*this, "report results/grid.h5 --top 0"), "leaderboard").at("rows");
    const auto majority_row = std::ranges::find_if(
        rows, [](const nlohmann::json& row) { return row.at("config") == "majority"; });
    BOOST_REQUIRE(majority_row != rows.end());
    return {rows.at(0).at("accuracy").get<double>(),
            majority_row->at("verdict").get<std::string>().contains("worse")};
  }

  void expect_no_finding(double max_accuracy) const {
    const GridOutcome outcome = run_grid();
    BOOST_TEST(outcome.best_accuracy <= max_accuracy);
    BOOST_TEST(!outcome.beats_majority);
  }

  /// The warnings of `check` for a grid on data.csv with one type.
  std::string check_type(const std::string& type_template, const std::string& keys = "") const {
    write_file("own.toml", std::format("[[task]]\ntrain = 'data.csv'\n{}\n[features]\nt = '{}'\n"
                                       "[folds]\nk = 3\n",
                                       keys, type_template));
    const CommandResult command_result = run_script("foldgrid check own.toml");
    BOOST_REQUIRE_MESSAGE(command_result.status == 0, command_result.err);
    return command_result.err;
  }

  void expect_all_columns_used() const {
    const CommandResult command_result = run_init();
    BOOST_TEST(command_result.err == "");
    BOOST_TEST(!command_result.out.contains("group ="));
    BOOST_TEST(run_script("foldgrid check grid.toml").err == "");
  }
};

}  // namespace foldgrid::test
