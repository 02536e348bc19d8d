#include "tests/e2e/leak_fixture.hpp"

namespace foldgrid::test {
BOOST_FIXTURE_TEST_SUITE(leaks_test, LeakFixture)

BOOST_AUTO_TEST_CASE(years_and_coordinates_are_not_row_indices) {
  const std::vector<std::uint32_t> positions = random.draw_permutation(200);
  write_table("x,y,year,label", 75, [&](std::size_t row) {
    return std::format("{},{:.4f},{},{}", positions[row], random.draw_uniform(), 1950 + row,
                       random.draw_index(2));
  });
  expect_all_columns_used();
}

BOOST_AUTO_TEST_CASE(a_row_index_is_left_out_in_any_order) {
  struct TestCase {
    std::string header;
    std::size_t row_count;
    std::size_t first_value;
    std::size_t stride;
  };
  for (const auto& [header, row_count, first_value, stride] :
       {TestCase{"", 36, 0, 14}, TestCase{"X", 36, 1, 14}, TestCase{"index", 60, 5000, 90},
        TestCase{"pos", 200, 0, 3}, TestCase{"ticket", 200, 70000, 1}}) {
    BOOST_TEST_CONTEXT('"' << header << '"') {
      // One label in ten is flipped, so that no threshold determines it.
      write_table(header + ",noise,label", row_count, [&](std::size_t row) {
        return std::format("{},{:.4f},{}", first_value + row * stride + random.draw_index(stride),
                           random.draw_uniform(), (2 * row < row_count) != (row % 10 == 5));
      });
      const std::string name = header.empty() ? "column_1" : header;
      BOOST_TEST(contains_substrings(run_init().err, {"row index): \"" + name + '"'}));
      expect_no_finding(0.72);
      BOOST_TEST(
          contains_substrings(check_type("bins(" + name + ", 4)"), {"own.toml:5: ", "row index"}));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_column_that_gives_the_label_away_is_left_out) {
  struct TestCase {
    std::string reason;
    std::size_t row_count;
    std::uint32_t label_count;
    std::function<std::string(std::size_t label)> make_value;
  };
  const auto draw_in_range = [&](double lower_bound, double upper_bound) {
    return std::format("{:.3f}", lower_bound + (upper_bound - lower_bound) * random.draw_uniform());
  };
  const std::vector<TestCase> test_cases{
      {"one threshold on \"v\" determines the label", 24, 2,
       [&](std::size_t label) {
         return label == 0 ? draw_in_range(-2, 0) : draw_in_range(0.1, 2);
       }},
      {"3 ranges of \"v\"", 120, 2,
       [&](std::size_t label) {
         const double lower_bound = label == 0 ? 1 : (random.draw_uniform() < 0.5 ? 0 : 2);
         return draw_in_range(lower_bound, lower_bound + 0.99);
       }},
      {"the value of \"v\" determines the label", 120, 2,
       [&](std::size_t label) {
         return std::string(1, "abcdef"[3 * label + random.draw_index(3)]);
       }},
      {"whether \"v\" has a value", 120, 3,
       [&](std::size_t label) { return label == 0 ? draw_in_range(0, 1) : "NA"; }},
      {"whether \"v\" has a value", 120, 2,
       [&](std::size_t label) {
         return label == 0 && random.draw_uniform() < 0.8 ? draw_in_range(0, 1) : "";
       }},
      {R"(whether "v" is "0")", 120, 3,
       [&](std::size_t label) { return label == 0 ? "0" : draw_in_range(1, 9); }},
      {R"(determines whether the label is "0")", 150, 3, [&](std::size_t label) {
         return std::string(1,
                            label == 0 ? "abc"[random.draw_index(3)] : "xy"[random.draw_index(2)]);
       }}};
  for (const auto& [reason, row_count, label_count, make_value] : test_cases) {
    BOOST_TEST_CONTEXT(reason) {
      write_table("v,noise,label", row_count, [&](std::size_t row) {
        return std::format("{},{:.4f},{}", make_value(row % label_count), random.draw_uniform(),
                           row % label_count);
      });
      const CommandResult command_result = run_init();
      BOOST_TEST(contains_substrings(command_result.out, {"\n# v = ", reason}));
      BOOST_TEST(contains_substrings(command_result.err, {reason}));
      expect_no_finding(1.0 / label_count + 0.25);
      BOOST_TEST(contains_substrings(check_type("v & noise"), {"own.toml:5: ", reason}));
      BOOST_TEST(contains_substrings(run_script("foldgrid run own.toml").err, {reason}));
      BOOST_TEST(check_type("noise") == "");
    }
  }
}

BOOST_AUTO_TEST_CASE(a_token_column_that_marks_entities_is_left_out) {
  std::string text;
  for (int token = 0; token < 600; ++token) {
    const char* const tag = std::array{"O", "O", "O", "O", "B-PER", "B-LOC"}[random.draw_index(6)];
    text += std::format("w{}\t{}\t{}\t{}\n{}", random.draw_index(50), "NV"[random.draw_index(2)],
                        tag, tag[0] == 'O' ? "-" : "ann", token % 10 == 9 ? "\n" : "");
  }
  write_file("ner.txt", text);
  const CommandResult command_result =
      run_init("ner.txt --columns form,pos,tag,annotator --label tag");
  BOOST_TEST(contains_substrings(command_result.out, {"\n# annotator = ", "\npos = "}));
  BOOST_TEST(contains_substrings(command_result.err, {"whether \"annotator\" has a value"}));
  expect_no_finding(0.72);
  BOOST_TEST(contains_substrings(
      run_script("sed -i 's/^# annotator/annotator/' grid.toml && foldgrid check grid.toml").err,
      {"reads \"annotator\""}));
}

BOOST_AUTO_TEST_CASE(predictive_categories_and_measurements_are_kept) {
  constexpr std::array kColors{"red", "green", "blue", "black", "white"};
  write_table("color,age,rating,income,born,label", 600, [&](std::size_t row) {
    const bool label = row % 2 == 0;
    const auto draw_noisy_label = [&] { return (random.draw_uniform() < 0.92) == label; };
    return std::format(
        "{},{},{},{},{}-0{}-1{},{}",
        kColors[draw_noisy_label() ? random.draw_index(3) : 3 + random.draw_index(2)],
        (draw_noisy_label() ? 50 : 20) + random.draw_index(30),
        draw_noisy_label() ? 4 + random.draw_index(2) : 1 + random.draw_index(3),
        20000 + 300 * row + random.draw_index(300) + (label ? 180000 * random.draw_index(2) : 0),
        (label ? 1950 : 1965) + random.draw_index(40), 1 + random.draw_index(9),
        random.draw_index(10), label);
  });
  expect_all_columns_used();
  const GridOutcome outcome = run_grid();
  BOOST_TEST(outcome.best_accuracy > 0.95);
  BOOST_TEST(outcome.beats_majority);
}

BOOST_AUTO_TEST_CASE(a_measurement_that_separates_one_of_three_labels_is_kept) {
  write_table("length,width,label", 150, [&](std::size_t row) {
    const std::size_t label = row % 3;
    return std::format("{:.1f},{:.1f},{}",
                       std::array{1.5, 4.3, 5.5}[label] + draw_normal() * (label == 0 ? 0.17 : 0.5),
                       std::array{0.3, 1.3, 2.0}[label] + draw_normal() * (label == 0 ? 0.1 : 0.23),
                       label);
  });
  expect_all_columns_used();
  BOOST_TEST(run_grid().best_accuracy > 0.8);
}

BOOST_AUTO_TEST_CASE(chance_gives_no_warning_on_a_small_wide_table) {
  std::string header = "label";
  for (int column = 0; column < 3000; ++column) header += std::format(",c{}", column);
  write_table(header, 14, [&](std::size_t row) {
    std::string cells = std::to_string(row % 2);
    for (int column = 0; column < 3000; ++column) {
      cells += column % 2 == 0
                   ? std::format(",{:.4f}", random.draw_uniform())
                   : std::format(",v{}", (row < 2 ? row : random.draw_index(2 + column % 3)));
    }
    return cells;
  });
  BOOST_TEST(run_init().err == "");
}

BOOST_AUTO_TEST_CASE(real_tables_keep_every_feature, *needs_data("tables")) {
  for (const auto& entry : std::filesystem::directory_iterator(get_data_directory() / "tables")) {
    if (entry.path().extension() != ".csv") continue;
    BOOST_TEST_CONTEXT(entry.path().filename()) {
      const CommandResult command_result = run_init(std::format("'{}'", entry.path().string()));
      BOOST_TEST(!command_result.out.contains("group ="));
      BOOST_TEST(!command_result.err.contains("label"), command_result.err);
      BOOST_TEST(!command_result.err.contains("index"), command_result.err);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
