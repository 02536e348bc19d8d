#include <algorithm>
#include <ranges>
#include <set>

#include "core/random.hpp"
#include "core/text.hpp"
#include "tests/task/loading.hpp"

namespace foldgrid::test {
BOOST_FIXTURE_TEST_SUITE(copies_test, TaskFixture)

using Rows = std::vector<std::string>;

/// CSV rows of independent categorical columns, followed by a random label.
Rows generate_rows(std::size_t row_count, std::size_t column_count = 8,
                   std::size_t value_count = 50, std::uint64_t seed = 1) {
  Random random{seed};
  Rows rows(row_count);
  for (std::string& row : rows) {
    for (std::size_t i = 0; i < column_count; ++i) {
      row += std::format("v{},", random.draw_index(value_count));
    }
    row += random.draw_index(2) == 0 ? "yes" : "no";
  }
  return rows;
}

Rows repeat_rows(const Rows& rows, std::size_t count) {
  return std::views::repeat(rows, count) | std::views::join | std::ranges::to<Rows>();
}

Rows slice_rows(const Rows& rows, std::size_t begin, std::size_t end) {
  return {rows.begin() + static_cast<long>(begin), rows.begin() + static_cast<long>(end)};
}

/// Adds the first column `make_value(row index)`.
Rows prepend_column(Rows rows, const std::function<std::string(std::size_t)>& make_value) {
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = make_value(i) + "," + rows[i];
  return rows;
}

/// The header is c0, c1, ..., label.
std::string format_table(const Rows& rows) {
  std::string header;
  for (long i = 0; i < std::ranges::count(rows.front(), ','); ++i) header += std::format("c{},", i);
  return std::format("{}label\n{}\n", header, join_strings(rows, "\n"));
}

/// The number of (repeat, set of copies) pairs that lie in more than one fold.
std::size_t count_split_sets(const Task& task) {
  std::size_t count = 0;
  for (const std::vector<FoldId>& fold_ids : task.folds.assignments) {
    for (std::size_t set = 0; set < task.instances.copy_sets.size(); ++set) {
      std::set<FoldId> set_folds;
      for (const std::uint32_t row : task.instances.copy_sets[set]) set_folds.insert(fold_ids[row]);
      count += set_folds.size() > 1 ? 1 : 0;
    }
  }
  return count;
}

BOOST_AUTO_TEST_CASE(copies_form_one_group_in_every_repeat) {
  folds = {.k = 10, .repeat_count = 3};
  for (const std::size_t copy_count : {2, 3, 7, 12}) {
    const Task task = load(format_table(repeat_rows(generate_rows(100), copy_count)));
    BOOST_REQUIRE(task.instances.copy_sets.size() == 100U);
    BOOST_TEST(task.instances.copy_sets[4].size() == copy_count);
    BOOST_TEST(task.instances.copy_sets[4][1] == 104U);
    BOOST_TEST(task.instances.group_names.size() == 100U);
    BOOST_TEST(count_split_sets(task) == 0U);
    BOOST_TEST(contains_substrings(format_warnings(),
                                   {"rows are copies", "train.csv:102 equals", "train.csv:2"}));
  }
}

BOOST_AUTO_TEST_CASE(rows_that_are_equal_by_chance_keep_their_folds) {
  for (const auto& [column_count, value_count] : {std::pair{3, 2}, {4, 6}, {12, 2}, {8, 50}}) {
    const std::string table =
        format_table(prepend_column(generate_rows(400, column_count, value_count),
                                    [](std::size_t row) { return std::to_string(row); }));
    spec.group_duplicates = true;
    const Task task = load(table);
    BOOST_TEST(task.instances.copy_sets.empty());
    BOOST_TEST(task.instances.groups.empty());
    BOOST_TEST(format_warnings() == "");
    spec.group_duplicates = false;
    BOOST_TEST((load(table).folds == task.folds));
  }
}

BOOST_AUTO_TEST_CASE(rows_with_different_labels_are_not_copies) {
  Rows rows = generate_rows(50);
  rows.push_back(rows.front() + "x");
  BOOST_TEST(load(format_table(rows)).instances.copy_sets.empty());
}

BOOST_AUTO_TEST_CASE(undeclared_id_columns_do_not_hide_copies) {
  const std::vector<std::function<std::string(std::size_t)>> id_generators{
      [](std::size_t row) { return std::to_string(row * 37 % 200 + 1000); },
      [](std::size_t row) { return std::to_string(row % 120); },
      [](std::size_t row) { return std::format("{}.0", row); },
      [](std::size_t row) { return std::format("case-{}", row); },
      [](std::size_t row) { return std::format("{:016x}", Random{row}.draw_bits()); }};
  for (const auto& make_id : id_generators) {
    const Task task =
        load(format_table(prepend_column(repeat_rows(generate_rows(100), 2), make_id)));
    BOOST_TEST(task.instances.copy_sets.size() == 100U, make_id(150));
  }
}

BOOST_AUTO_TEST_CASE(unique_measurements_and_sentences_are_not_ids) {
  const Rows rows = repeat_rows(generate_rows(100), 2);
  for (const char* suffix : {".25", " is the answer here"}) {
    const auto make_value = [&](std::size_t row) { return std::to_string(row) + suffix; };
    BOOST_TEST(load(format_table(prepend_column(rows, make_value))).instances.copy_sets.empty());
  }
}

BOOST_AUTO_TEST_CASE(a_few_copies_are_found_among_nearly_unique_integers) {
  Random random{3};
  Rows rows = generate_rows(200, 0);
  for (int column = 0; column < 4; ++column) {
    rows = prepend_column(rows,
                          [&](std::size_t) { return std::to_string(random.draw_index(99'999)); });
  }
  rows.append_range(slice_rows(rows, 0, 5));
  rows = prepend_column(rows, [](std::size_t row) { return std::format("r{}", row); });
  BOOST_TEST(load(format_table(rows)).instances.copy_sets.size() == 5U);
}

BOOST_AUTO_TEST_CASE(a_shared_text_needs_four_words) {
  const Task task =
      load(format_table(repeat_rows({"the parcel never came,a", "thank you,b",
                                     "荷物がまだ届いていません,a", "はい,b", "1 2 3 4,a"},
                                    3)));
  BOOST_TEST(task.instances.copy_sets.items == (std::vector<std::uint32_t>{0, 5, 10, 2, 7, 12}));
}

BOOST_AUTO_TEST_CASE(a_category_of_four_words_is_not_a_text) {
  Random random{2};
  const Rows rows = prepend_column(generate_rows(200, 1, 3), [&](std::size_t) {
    return std::format("I agree at level {}", random.draw_index(5));
  });
  BOOST_TEST(load(format_table(rows)).instances.copy_sets.empty());
}

BOOST_AUTO_TEST_CASE(a_large_excess_of_equal_rows_proves_copies_in_a_narrow_table) {
  const Rows rows = generate_rows(300, 2, 100'000);
  BOOST_TEST(load(format_table(repeat_rows(rows, 2))).instances.copy_sets.size() == 300U);

  Rows skewed_rows = rows;
  skewed_rows.append_range(repeat_rows({rows.front()}, 12));
  BOOST_TEST(load(format_table(skewed_rows)).instances.copy_sets.empty());
  BOOST_TEST(
      contains_substrings(format_warnings(), {"12 of 312 rows equal", "deduplicate = true"}));
}

BOOST_AUTO_TEST_CASE(many_large_sets_of_categorical_rows_are_copies) {
  const Task task = load(format_table(repeat_rows(generate_rows(100, 8, 4), 10)));
  BOOST_TEST(task.instances.copy_sets.size() == 100U);
  BOOST_TEST(count_split_sets(task) == 0U);
}

BOOST_AUTO_TEST_CASE(number_formats_do_not_hide_copies) {
  const Rows rows = prepend_column(repeat_rows(generate_rows(100), 2), [](std::size_t row) {
    return std::format("{}.5{}", row % 100, row < 100 ? "" : "000");
  });
  BOOST_TEST(load(format_table(rows)).instances.copy_sets.size() == 100U);
}

BOOST_AUTO_TEST_CASE(a_source_column_does_not_hide_copies) {
  for (const char* first_source : {"first", ""}) {
    const Rows rows = prepend_column(repeat_rows(generate_rows(100), 2), [&](std::size_t row) {
      return row < 100 ? first_source : "second";
    });
    BOOST_TEST(load(format_table(rows)).instances.copy_sets.size() == 100U);
  }
}

/// Prepends a text of five words that repeats every `text_count` rows.
Rows prepend_texts(const Rows& rows, std::size_t text_count) {
  return prepend_column(rows, [&](std::size_t row) {
    return std::format("this is text number {}", row % text_count);
  });
}

/// `copy_count` rows for each of 100 texts, with one label per text and a distinct measurement.
Rows generate_text_copies(std::size_t copy_count) {
  return prepend_texts(prepend_column(repeat_rows(generate_rows(100, 0), copy_count),
                                      [](std::size_t row) { return std::format("{}.5", row); }),
                       100);
}

BOOST_AUTO_TEST_CASE(rows_that_share_a_text_and_a_label_are_copies) {
  for (const std::size_t copy_count : {2, 3, 15}) {
    const Task task = load(format_table(generate_text_copies(copy_count)));
    BOOST_TEST(task.instances.copy_sets.size() == 100U);
    BOOST_TEST(task.instances.copy_sets.items.size() == 100 * copy_count);
    BOOST_TEST(count_split_sets(task) == 0U);
  }
  const Rows rows = generate_text_copies(2);
  spec.test = write_file("test.csv", format_table(slice_rows(rows, 100, 150)));
  BOOST_TEST(
      contains_substrings(get_load_error(format_table(slice_rows(rows, 0, 100))), {"50 of 50"}));
}

BOOST_AUTO_TEST_CASE(a_copied_text_has_one_fold_under_all_its_labels) {
  Rows rows = generate_text_copies(2);
  rows.emplace_back("this is text number 0,0.25,maybe");
  BOOST_TEST(load(format_table(rows)).instances.copy_sets[0].size() == 3U);
  folds.assign = FoldAssignment::kRoundRobin;
  BOOST_TEST(load(format_table(rows)).instances.copy_sets[0].size() == 2U);
}

BOOST_AUTO_TEST_CASE(letter_case_and_whitespace_do_not_hide_copies) {
  Rows rows = prepend_texts(generate_rows(30, 0), 30);
  rows.append_range(Rows{"the parcel never came,no", "The  PARCEL never\tcame,no",
                         "ça ne marche pas,no", "Ça ne\u00a0marche pas,no"});
  BOOST_TEST(load(format_table(rows)).instances.copy_sets.items ==
             (std::vector<std::uint32_t>{30, 31, 32, 33}));
}

BOOST_AUTO_TEST_CASE(prompts_and_boilerplate_are_not_copies) {
  const Rows rows = generate_rows(600);
  for (const std::size_t prompt_count : {5, 30, 150}) {
    BOOST_TEST(load(format_table(prepend_texts(rows, prompt_count))).instances.copy_sets.empty());
  }
  const auto make_comment = [](std::size_t row) {
    return std::format("this is comment number {}", row % 5 == 0 ? 0 : row);
  };
  BOOST_TEST(load(format_table(prepend_column(rows, make_comment))).instances.copy_sets.empty());
}

BOOST_AUTO_TEST_CASE(a_label_determined_by_a_field_does_not_imply_copies) {
  Rows rows;
  for (int row = 0; row < 900; ++row) rows.push_back(std::format("v{0},l{0}", row % 300));
  BOOST_TEST(load(format_table(rows)).instances.copy_sets.empty());
}

BOOST_AUTO_TEST_CASE(libsvm_rows_have_copies_unless_they_are_empty) {
  Random random{4};
  Rows rows(60);
  for (std::string& row : rows) {
    row = random.draw_index(2) == 0 ? "+1" : "-1";
    for (int index = 2000; index < 2060; ++index) {
      if (random.draw_index(3) == 0) row += std::format(" {}:1", index);
    }
  }
  rows.emplace_back("1");
  spec.train =
      write_file("a.libsvm", std::format("{}\n", join_strings(repeat_rows(rows, 3), "\n")));
  const Task task = load();
  BOOST_TEST(task.instances.copy_sets.size() == 60U);
  BOOST_TEST(count_split_sets(task) == 0U);

  spec.train = write_file("b.libsvm", "1 1:1\n1 1:1\n2 2:1\n2 2:1\n");
  BOOST_TEST(load().instances.copy_sets.empty());
}

BOOST_AUTO_TEST_CASE(copies_merge_their_groups) {
  Rows rows = generate_rows(40);
  rows[39] = rows[0];
  rows[25] = rows[38];
  spec.group = "c0";
  const auto make_group = [](std::size_t row) { return std::format("g{}", row / 10); };
  const Task task = load(format_table(prepend_column(rows, make_group)));
  BOOST_TEST(task.instances.group_names == (Rows{"g0", "g1"}));
  BOOST_TEST(get_test_indices(task.folds, {0, task.folds.assignments[0][10]}).size() == 10U);

  rows[11] = rows[1];
  BOOST_TEST(contains_substrings(get_load_error(format_table(prepend_column(rows, make_group))),
                                 {"one group", "deduplicate = true"}));
}

BOOST_AUTO_TEST_CASE(leave_one_out_leaves_one_set_of_copies_out) {
  folds.k = 60;
  const Task task = load(format_table(repeat_rows(generate_rows(30), 2)));
  BOOST_TEST(task.folds.count == 30U);
  BOOST_TEST(task.folds.is_rebalanced);
  BOOST_TEST(count_split_sets(task) == 0U);
  BOOST_TEST(contains_substrings(format_warnings(), {"30 folds instead of k = 60"}));
}

BOOST_AUTO_TEST_CASE(extra_train_copies_of_tested_rows_are_dropped) {
  const Rows rows = generate_rows(60);
  Rows extra_rows = slice_rows(rows, 30, 60);
  extra_rows.push_back(rows.back());
  spec.extra_train = write_file("extra.csv", format_table(extra_rows));
  const Task task = load(format_table(slice_rows(rows, 0, 50)));
  BOOST_TEST(task.instances.size() == 61U);
  BOOST_TEST(task.instances.ids[50] == "extra_train:21");
  BOOST_TEST(task.instances.copy_sets.items == (std::vector<std::uint32_t>{59, 60}));
  BOOST_TEST(contains_substrings(format_warnings(), {"dropped as copies of tested rows: 20"}));
}

BOOST_AUTO_TEST_CASE(copies_are_recorded_where_the_folds_ignore_them) {
  const std::string table = format_table(repeat_rows(generate_rows(51), 2));
  folds.assign = FoldAssignment::kRoundRobin;
  BOOST_TEST(count_split_sets(load(table)) == 51U);
  BOOST_TEST(contains_substrings(format_warnings(),
                                 {"102 of 102 tested rows are copies of training rows"}));

  folds.assign = FoldAssignment::kStratified;
  spec.group_duplicates = false;
  const Task task = load(table);
  BOOST_TEST(task.instances.copy_sets.size() == 51U);
  BOOST_TEST(task.instances.groups.empty());
  BOOST_TEST(count_split_sets(task) > 0U);
}

BOOST_AUTO_TEST_CASE(a_test_set_of_mostly_copies_is_rejected) {
  const Rows rows = generate_rows(200);
  const auto format_split = [&](std::size_t begin, std::size_t end, const char* name) {
    return format_table(prepend_column(slice_rows(rows, begin, end), [&](std::size_t row) {
      return std::format("{},{}", row, name);
    }));
  };
  spec.train = write_file("train.csv", format_split(0, 100, "train"));
  spec.test = write_file("test.csv", format_split(70, 120, "test"));
  BOOST_TEST(contains_substrings(get_load_error(), {"grid.toml:1", "30 of 50", "test.csv:2",
                                                    "train.csv:72", "group_duplicates = false"}));
  spec.group_duplicates = false;
  BOOST_TEST(load().instances.copy_sets.size() == 30U);

  spec.group_duplicates = true;
  spec.test = write_file("test.csv", format_split(75, 125, "test"));
  BOOST_TEST(get_test_indices(load().folds, {}).size() == 50U);
  BOOST_TEST(contains_substrings(format_warnings(), {"25 of 50 tested rows are copies"}));
  spec.extra_train = write_file("extra.csv", format_split(120, 130, "train"));
  BOOST_TEST(contains_substrings(get_load_error(), {"30 of 50"}));
}

BOOST_AUTO_TEST_CASE(copies_within_a_test_set_are_one_group) {
  spec.test = write_file("test.csv", format_table(repeat_rows(generate_rows(20, 8, 50, 2), 3)));
  const Task task = load(format_table(generate_rows(50)));
  BOOST_TEST(task.instances.group_names.size() == 70U);
  BOOST_TEST((task.instances.groups[50] == task.instances.groups[90]));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
