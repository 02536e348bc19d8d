#include "core/text.hpp"
#include "tests/task/loading.hpp"

namespace foldgrid::test {
BOOST_FIXTURE_TEST_SUITE(file_agreement_test, TaskFixture)

/// The values of `column`, separated by spaces.
std::string join_values(const Task& task, const std::string& column) {
  std::vector<std::string_view> texts;
  for (const Symbol value : task.fields.columns.at(column).items) {
    texts.push_back(task.fields.corpus.strings[value]);
  }
  return join_strings(texts, " ");
}

std::string join_ids(const Task& task) { return join_strings(task.instances.ids, " "); }

BOOST_AUTO_TEST_CASE(numbers_are_converted_to_the_training_format) {
  spec.extra_train = write_file("extra.csv", "id,x,label\n3,1e0,1.\n4,7.50,0\n");
  spec.test =
      write_file("test.csv", "id,x,label\n1.0,1.0,1.0\n5,-0.0,0.0\n6,7.5,+1\n7,2134,1\n8,9.0,0\n");
  const Task task = load("id,x,label\n1,1,1\n2,0,0\n9,02134,0\n");
  BOOST_TEST(join_values(task, "x") == "1 0 02134 1 7.50 1 0 7.50 02134 9.0");
  BOOST_TEST(task.instances.label_names == (std::vector<std::string>{"0", "1"}));
  BOOST_TEST(task.instances.ids[5] == "1.0");
  BOOST_TEST(contains_substrings(format_warnings(), {"columns of `test`", "\"x\", 1.0 as 1"}));
}

BOOST_AUTO_TEST_CASE(codes_that_training_distinguishes_stay_distinct) {
  spec.test =
      write_file("test.csv", "x,label\n1.10,a\n1.100,a\n1.20,a\n2.0,a\n9007199254740993,a\n");
  BOOST_TEST(join_values(load("x,label\n1.1,a\n1.10,a\n1.2,a\n2,a\n9007199254740992,a\n"), "x") ==
             "1.1 1.10 1.2 2 9007199254740992 1.10 1.100 1.20 2 9007199254740993");
  spec.test.clear();
  spec.extra_train = write_file("extra.csv", "x,label\n1.1,a\n1.10,b\n");
  BOOST_TEST(join_values(load("x,label\n1.1,a\n2,b\n"), "x") == "1.1 2 1.1 1.10");
}

BOOST_AUTO_TEST_CASE(where_and_label_map_apply_to_both_number_formats) {
  spec.where = {{"year", {"2020"}}};
  spec.label_map = {{"1", "y"}, {"0", "n"}, {"0.0", "y"}};
  spec.test = write_file("test.csv", "year,label\n2020.0,1.0\n2021.0,1.0\n2020.0,0.0\n");
  const Task task = load("year,label\n2020,1\n2020,0\n");
  BOOST_TEST(
      (task.instances.gold.items == std::vector{LabelId{1}, LabelId{0}, LabelId{1}, LabelId{1}}));
}

BOOST_AUTO_TEST_CASE(test_label_variants_are_rejected_with_a_suggested_label_map) {
  spec.train = write_file("train.csv", "x,label\n1,>9K\n2,<=9K\n");
  spec.test = write_file("test.csv", "x,label\n1,>9K.\n2,<=9K.\n");
  BOOST_TEST(contains_substrings(
      get_load_error(), {"2 of 2", R"(label_map = { "<=9K." = "<=9K", ">9K." = ">9K" })"}));
  spec.label_map = {{"<=9K.", "<=9K"}, {">9K.", ">9K"}};
  BOOST_TEST(load().instances.label_names.size() == 2U);

  spec.label_map.clear();
  spec.test = write_file("test.csv", "x,label\n1,>9k\n2,<=9K\n");
  BOOST_TEST(contains_substrings(get_load_error(), {"1 of 2", R"(label_map = { ">9k" = ">9K" })"}));
  spec.extra_train = std::exchange(spec.test, {});
  BOOST_TEST(contains_substrings(get_load_error(), {"`extra_train`", R"(">9k" = ">9K")"}));
}

BOOST_AUTO_TEST_CASE(a_test_set_needs_mostly_known_labels) {
  spec.train = write_file("train.csv", "x,label\n1,yes\n2,no\n");
  std::string table = "x,label\n1,yes\n";
  for (int row = 0; row < 30; ++row) table += std::format("1,{}\n", row % 2);
  spec.test = write_file("test.csv", table);
  BOOST_TEST(contains_substrings(get_load_error(),
                                 {"30 of 31", R"("no", "yes")", R"("0" = "...", "1" = "...")"}));
  spec.test = write_file("test.csv", "x,label\n1,yes\n2,maybe\n");
  BOOST_TEST(load().instances.label_names.size() == 3U);
  spec.test = write_file("test.csv", "x\n1\n");
  BOOST_TEST(contains_substrings(get_load_error(), {"test.csv", "needs labels", "predict"}));
}

BOOST_AUTO_TEST_CASE(a_used_column_whose_test_values_are_unseen_gets_a_warning) {
  spec.categorical_fields = {{.name = "Smoker"}, {.name = "site", .ignores_case = true}};
  const std::string training_csv =
      "smoker,site,unused,label\nT,west,a,y\nF,east,b,n\nT,west,a,n\n"
      "F,east,b,y\n";
  spec.test = write_file("test.csv", "smoker,site,unused,label\ntrue,WEST,c,y\nfalse,EAST,d,n\n");
  load(training_csv);
  BOOST_TEST(notices.format_lines().size() == 1U);
  BOOST_TEST(contains_substrings(format_warnings(),
                                 {"no test value of column \"smoker\"", "\"false\"", "\"F\""}));
  spec.test = write_file("test.csv", "smoker,site,unused,label\ntrue,WEST,c,y\nF,EAST,d,n\n");
  load(training_csv);
  BOOST_TEST(contains_substrings(format_warnings(), {"1 of 2 test values of column \"smoker\""}));
}

BOOST_AUTO_TEST_CASE(a_first_row_of_data_is_read_as_data) {
  for (const char* table : {
           "yes,glad about the parcel\nno,sad about the parcel\nyes,it came on time\nyes,ok\n",
           "no,4.5,red\nyes,1.5,blue\nyes,2,red\nyes,3,red\n",
           "?,0.5,yes\n1,2,yes\n2,3,no\n3,4,yes\n",
           "NaN,0.5,yes\n1,2,yes\n2,3,no\n3,4,yes\n",
           "0.5,NA,7,yes\n0.5,NA,7,yes\n1,2,3,yes\n2,NA,3,no\n3,4,5,yes\n",
       }) {
    spec.label = "yes";
    const Task task = load(table);
    BOOST_TEST(task.instances.size() ==
                   static_cast<std::size_t>(std::ranges::count(std::string_view(table), '\n')),
               table);
    BOOST_TEST(contains_substrings(format_warnings(), {"read as data", "columns = ["}));
    BOOST_TEST(notices.get_count(NoticeCode::kTableLayout) == 0U, format_warnings());
  }
  spec.label = "label";
  BOOST_TEST(load("x,label\n1,a\nx,label\n2,b\n").instances.size() == 2U);
  BOOST_TEST(notices.get_count(NoticeCode::kTableLayout) == 1U, format_warnings());

  spec.label = "1";
  BOOST_TEST(load("5.1,3.5,1\n4.9,3.0,0\n4.7,3.2,1\n4.6,3.1,1\n").instances.size() == 4U);
  spec.test = write_file("test.csv", "5.0,3.6,1\n4.9,3.0,1\n4.7,3.2,1\n");
  BOOST_TEST(contains_substrings(get_load_error(), {"test.csv", "no header", "columns = ["}));
}

BOOST_AUTO_TEST_CASE(a_header_that_names_a_label_stays_a_header) {
  spec.label = "spam";
  BOOST_TEST(load("length,spam\n1,spam\n2,ham\n3,spam\n4,ham\n").instances.size() == 4U);
  BOOST_TEST(format_warnings() == "");
  BOOST_TEST(load("word,spam\na,spam\nb,ham\nc,spam\nd,ham\n").instances.size() == 4U);
  BOOST_TEST(
      contains_substrings(format_warnings(), {"train.csv:1", "read as the header", "\"spam\""}));
  spec.label = "3";
  BOOST_TEST(load("0,1,2,3\n5,5,5,3\n6,6,6,2\n7,7,7,3\n8,8,8,2\n").instances.size() == 4U);
  BOOST_TEST(format_warnings() == "");
}

BOOST_AUTO_TEST_CASE(a_first_row_of_numbers_with_a_unique_label_is_reported) {
  spec.label = "rare";
  const std::string rows = ",rare\n1,5,2,a\n2,7,1,b\n3,6,4,a\n4,8,3,b\n";
  for (const char* cells : {"0.4,-0.7,1.2", "3,7,8", "?,7,2"}) {
    BOOST_TEST(load(cells + rows).instances.size() == 4U);
    BOOST_TEST(contains_substrings(format_warnings(), {"read as the header", "\"rare\""}), cells);
  }
  for (const char* cells : {"2021,2019,2015", "0,1,2", "10,20,30", "x,7,2"}) {
    BOOST_TEST(load(cells + rows).instances.size() == 4U);
    BOOST_TEST(format_warnings() == "", cells);
  }
}

BOOST_AUTO_TEST_CASE(rows_of_empty_fields_keep_their_number) {
  const auto rows = write_file("rows.csv", "x,label\n1,a\n,\n\n2,b\n\"\",\"\"\n");
  spec.test = rows;
  BOOST_TEST(join_ids(load("x,label\n,\n3,a\n\n4,b\n")) == "train:2 train:3 test:1 test:3");
  BOOST_TEST(notices.get_count("instances skipped for having no label") == 3U);
  BOOST_TEST(join_ids(load_new_data(spec, rows, notices)) == "test:1 test:2 test:3 test:4");

  const Task one_column_task =
      load_new_data(spec, write_file("new.csv", "x\n\n1\n\"\"\n \n2\n\n"), notices);
  BOOST_REQUIRE(one_column_task.instances.size() == 5U);
  BOOST_TEST(one_column_task.fields.get_location(3).line == 5U);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
