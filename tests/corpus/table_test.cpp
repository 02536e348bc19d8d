#include "corpus/table.hpp"

#include "core/random.hpp"
#include "tests/support/checks.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(table_test)

/// Cells end in | and rows in /.
std::string format_cells(const std::string& name, const std::string& text,
                         const TableOptions& options = {.label = "label"}) {
  Vocabulary strings;
  Notices notices;
  const Table table = read_table(decode_text(name, text, {}), options, strings, notices);
  std::string output;
  for (const std::string& column : table.names) output += column + "|";
  for (std::size_t row = 0; row < table.lines.size(); ++row) {
    output += "/";
    for (const auto& column : table.columns) output.append(strings[column[row]]) += "|";
  }
  return output;
}

std::string get_read_error(const std::string& text) {
  return capture_input_error([&] { format_cells("a.csv", text); });
}

BOOST_AUTO_TEST_CASE(all_dialects_parse_to_the_same_table) {
  for (const char* text : {
           "x,label\n1,a\n2,b\n",
           "x,label\r\n1,a\r\n2,b",
           "x;label\n1;a\n2;b\n",
           "x\tlabel\n1\ta\n2\tb\n",
           "x, label\n1, \"a\" \n 2, b\n",
           "\"x\",\"label\"\n\"1\",\"a\"\n\"2\",\"b\"\n",
           "\nx,label\n\n1,a\n,\n2,b\n , \n",
           "x,label,,\n1,a,,\n2,b,,\n",
           ",x,label\n,1,a\n,2,b\n",
           "x|label\n1|a\n2|b\n",
           "sep=|\nx|label\n1|a\n2|b\n",
           "Survey\n\nx,label\n1,a\n2,b\n",
           "Label,\nMade on,Monday\nx,label\n1,a\n2,b\n",
           "Survey, first wave, all\nx;label\n1;a\n2;b\n",
           "x,label\n1,a\nX,Label\n2,b\n",
           "\uFEFFx,label\r1,a\r\uFEFFx,label\r2,b\r",
       }) {
    BOOST_TEST(format_cells("a.csv", text) == "x|label|/1|a|/2|b|", text);
  }
}

BOOST_AUTO_TEST_CASE(a_header_is_found_without_the_label) {
  BOOST_TEST(format_cells("a.csv", "Title;;\nx;y;z\n1,5;2,5;3,5\n", {}) == "x|y|z|/1,5|2,5|3,5|");
  BOOST_TEST(format_cells("a.csv", ",x\n0,a\n1,b\n", {}) == "column_1|x|/0|a|/1|b|");
  BOOST_TEST(format_cells("a.tsv", "text\nyes, no\nup, down\n", {}) == "text|/yes, no|/up, down|");
}

BOOST_AUTO_TEST_CASE(a_duplicate_column_name_is_replaced_by_its_number) {
  BOOST_TEST(format_cells("a.csv", "x,x,label\n1,2|3,a\n") == "x|column_2|label|/1|2|3|a|");
}

BOOST_AUTO_TEST_CASE(values_are_preserved_verbatim) {
  BOOST_TEST(format_cells("a.csv", "x,label\nNA,2.10\n5\" disk,\" a\"\n#\n") ==
             "x|label|/NA|2.10|/5\" disk| a|/#||");
}

BOOST_AUTO_TEST_CASE(tsv_quotes_are_literal_unless_they_delimit_cells) {
  BOOST_TEST(format_cells("a.tsv", "x\tlabel\n\"\tP\n#\tS\n\"\tP\n") ==
             "x|label|/\"|P|/#|S|/\"|P|");
  BOOST_TEST(format_cells("a.tsv", "x\tlabel\n\"\t\"\n") == "x|label|/\"|\"|");
  BOOST_TEST(format_cells("a.tsv", "x\tlabel\n\"Up\ta\ndown\"\tb\n") ==
             "x|label|/\"Up|a|/down\"|b|");
  BOOST_TEST(format_cells("a.tsv", "x\tlabel\n\"Up\" we go\ta\n\"b\"\tb\n") ==
             "x|label|/\"Up\" we go|a|/\"b\"|b|");
  BOOST_TEST(format_cells("a.tsv", "\"x\"\t\"label\"\n\"\"\"\"\t\"a\tb\nc\"\n") ==
             "x|label|/\"|a\tb\nc|");
}

BOOST_AUTO_TEST_CASE(explicit_columns_need_no_header) {
  const std::vector<std::string> names{"label", "x"};
  BOOST_TEST(format_cells("a.csv", "a;1\nb;2\n", {.columns = names}) == "label|x|/a|1|/b|2|");
  BOOST_TEST(format_cells("a.csv", "Label,X\na,1\n", {.columns = names}) == "label|x|/a|1|");
  BOOST_TEST(format_cells("a.csv", "1\n2\n", {{}, names, "label", true}) == "x|/1|/2|");
  BOOST_TEST(contains_substrings(
      capture_input_error([&] { format_cells("a.csv", "1\n2\n", {.columns = names}); }),
      {"a.csv", "2 names"}));
}

BOOST_AUTO_TEST_CASE(errors_report_the_line) {
  BOOST_TEST(contains_substrings(get_read_error("x,label\n\"1\n1\",a\n2,b,c\n"),
                                 {"a.csv:4", "3 cells", "2 columns"}));
  BOOST_TEST(
      contains_substrings(get_read_error("x,label\n1,a\n\"2,b\n3,c\n"), {"a.csv:3", "quote"}));
  BOOST_TEST(contains_substrings(get_read_error("x,label\n\"1\" 2,a\n"), {"a.csv:2", "quote"}));
  BOOST_TEST(
      contains_substrings(get_read_error("x,label,label\n1,a,a\n"), {"a.csv:1", "two columns"}));
  BOOST_TEST(contains_substrings(get_read_error("x\tlabel\n1\t2\ta\n"), {"a.csv:2", "row names"}));
  BOOST_TEST(contains_substrings(get_read_error("\n \n"), {"a.csv", "empty"}));
}

BOOST_AUTO_TEST_CASE(skipped_and_short_rows_are_counted) {
  Vocabulary strings;
  Notices notices;
  read_table({"a.csv", "Title\nlabel,x\na\nlabel,x\nb,1\n"}, {.label = "label"}, strings, notices);
  const auto lines = notices.format_lines();
  BOOST_REQUIRE(lines.size() == 3U);
  BOOST_TEST(contains_substrings(lines[0], {"above", "a.csv:1"}));
  BOOST_TEST(contains_substrings(lines[1], {"short rows", "a.csv:3"}));
  BOOST_TEST(contains_substrings(lines[2], {"repeating", "a.csv:4"}));
}

BOOST_AUTO_TEST_CASE(random_quoted_cells_round_trip) {
  Random random{7};
  for (int trial = 0; trial < 500; ++trial) {
    const char delimiter = ",;\t"[trial % 3];
    std::string text = std::string("x") + delimiter + "label\n";
    std::string expected = "x|label|";
    for (int cell = 0; cell < 8; ++cell) {
      std::string value = "v";
      for (std::size_t count = random.draw_index(5); count > 0; --count) {
        value += "a\",;\t \n"[random.draw_index(delimiter == '\t' ? 6 : 7)];
      }
      text += '"';
      for (const char c : value) text.append(c == '"' ? 2 : 1, c);
      (text += '"') += cell % 2 == 0 ? delimiter : '\n';
      expected.append(cell % 2 == 0 ? "/" : "").append(value) += '|';
    }
    BOOST_TEST(format_cells("a.csv", text) == expected);
  }
}

BOOST_AUTO_TEST_CASE(rows_between_two_quote_tokens_are_not_merged) {
  BOOST_TEST(format_cells("a.tsv", "label\tx\nP\t\"\nN\tdog\nP\t\"\nV\n") ==
             "label|x|/P|\"|/N|dog|/P|\"|/V||");
  BOOST_TEST(format_cells("a.tsv", "x\n\"\ndog\n\"\n") == "x|/\"|/dog|/\"|");
  BOOST_TEST(format_cells("a.tsv", "x\n\"\na dog\n\"\n") == "x|/\na dog\n|");
  BOOST_TEST(format_cells("a.tsv", "x\tlabel\n\"\n\tdog\n\t\"\tN\n") == "x|label|/\n\tdog\n\t|N|");
}

BOOST_AUTO_TEST_CASE(new_data_may_contain_values_equal_to_column_names) {
  const TableOptions options{.label = "tag", .is_label_optional = true};
  BOOST_TEST(format_cells("a.csv", "x,n\na,1\ntag,2\n", options) == "x|n|/a|1|/tag|2|");
  BOOST_TEST(format_cells("a.csv", "Made on,Monday\nx,tag\na,1\n", options) == "x|tag|/a|1|");
  BOOST_TEST(format_cells("a.csv", "word\na\nword\n", options) == "word|/a|/word|");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
