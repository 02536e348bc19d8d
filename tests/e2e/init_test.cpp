#include <format>

#include "tests/support/checks.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/scratch.hpp"

namespace foldgrid::test {
BOOST_FIXTURE_TEST_SUITE(init_test, ScratchDirectory)

/// Saves the initial grid in another directory than the data, runs it, and returns its text.
std::string run_initial_grid(const ScratchDirectory& scratch, const std::string& arguments) {
  scratch.capture_output(
      std::format("rm -rf elsewhere results && mkdir elsewhere && foldgrid init {} > "
                  "elsewhere/grid.toml && foldgrid run elsewhere/grid.toml",
                  arguments));
  return scratch.read_text("elsewhere/grid.toml");
}

/// The same after enabling the types that were left out for determining the label.
std::string run_initial_grid_with_leaks(const ScratchDirectory& scratch,
                                        const std::string& arguments) {
  scratch.capture_output(std::format(
      "rm -rf results && foldgrid init {} | sed '/determines\\? the label/s/^# //' > grid.toml && "
      "foldgrid run grid.toml",
      arguments));
  return scratch.read_text("grid.toml");
}

double get_best_accuracy(const ScratchDirectory& scratch) {
  double best_accuracy = 0;
  for (const TsvRow& row :
       parse_tsv(scratch.capture_output("foldgrid export results/grid.h5 metrics"))) {
    best_accuracy = std::max(best_accuracy, std::stod(row.at("accuracy")));
  }
  return best_accuracy;
}

/// One threshold separates 40 rows. A bin starts at its least training value, so the least value
/// above the threshold falls into the bin below when it is tested.
constexpr double kBinnedAccuracy = 39.0 / 40;

BOOST_AUTO_TEST_CASE(a_spreadsheet_becomes_a_report_in_three_commands) {
  std::string csv =
      "\xEF\xBB\xBFOrders, spring;;;;;;;;;\r\n;Order ID;Weight "
      "(kg);Région;a=`b`;Note;code;userId;same;Late\r\n";
  for (int i = 0; i < 40; ++i) {
    csv += std::format("{0};A{0};{1}.5;r{2};{3};\"came; by {4} road no {0}\";x{0};{3};1;{5}\r\n", i,
                       i * 7 % 40, i % 3, i % 4, i % 5, i * 7 % 40 < 20 ? "no" : "yes");
  }
  write_file("données [1].csv", csv);
  const std::string grid = run_initial_grid_with_leaks(*this, "'données [1].csv' --label late");
  BOOST_TEST(contains_substrings(
      grid, {"\nid = \"Order ID\"", "\nWeight_kg = \"bins(`Weight (kg)`, 4)\"",
             "\nNote = \"words(lower(Note))\"",
             "\n\"Région\" = ", "\na_b = ", "\n# Late = ", "\n# column_1 = ", "\n# code = ",
             "\n# userId = ", "\n# same = ", "\n# group = \"userId\""}));
  BOOST_TEST(get_best_accuracy(*this) == kBinnedAccuracy);
  capture_output("foldgrid report results/grid.h5 --format html -o report.html");
  BOOST_TEST(contains_substrings(read_text("report.html"), {"<html", "Weight_kg"}));
}

BOOST_AUTO_TEST_CASE(numbers_and_dates_are_read_as_the_sheet_shows_them) {
  std::string german_csv = "Betrag;Stück;PLZ;Tag;label\n";
  std::string american_csv = "price,units,share,day,label\n";
  for (int i = 0; i < 40; ++i) {
    const int size = i * 7 % 40;
    const bool is_large = size >= 20;
    german_csv += std::format("{0},5 €;{1}{0:03};0{3}100;{2:02}.01.202{3};{4}\n", size,
                              is_large ? "1." : "9", i % 28 + 1, i % 3, is_large);
    american_csv += std::format("\"${1}{0:03}.50\",\"{1}{0:03}\",{0}%,2024-0{3}-{2:02} 10:00,{4}\n",
                                size, is_large ? "1," : "9", i % 28 + 1, i % 3 + 1, is_large);
  }
  write_file("de.csv", german_csv);
  BOOST_TEST(contains_substrings(run_initial_grid_with_leaks(*this, "de.csv"),
                                 {"bins(amount_comma(Betrag), 4)", "bins(amount_comma(Stück), 4)",
                                  "\nPLZ = \"PLZ\"", "\nTag = \"suffix(Tag, 4)\""}));
  BOOST_TEST(get_best_accuracy(*this) == kBinnedAccuracy);
  write_file("us.csv", american_csv);
  BOOST_TEST(contains_substrings(run_initial_grid_with_leaks(*this, "us.csv"),
                                 {"bins(amount(price), 4)", "bins(amount(units), 4)",
                                  "bins(amount(share), 4)", "\nday = \"prefix(day, 7)\""}));
  BOOST_TEST(get_best_accuracy(*this) == kBinnedAccuracy);
}

BOOST_AUTO_TEST_CASE(leaking_columns_are_excluded) {
  std::string csv = "patient_id,ward,alive,label\n";
  for (int i = 0; i < 60; ++i)
    csv += std::format("p{},w{},{},{}\n", i % 20, i % 3, i % 2 == 0, i % 2);
  write_file("visits.csv", csv);
  BOOST_TEST(contains_substrings(run_initial_grid(*this, "visits.csv"),
                                 {"\ngroup = \"patient_id\"", "\n# alive = "}));
  BOOST_TEST(get_best_accuracy(*this) < 0.7);
  BOOST_TEST(contains_substrings(run_script("foldgrid init visits.csv").err,
                                 {"share \"patient_id\"", "copy): \"alive\""}));
}

BOOST_AUTO_TEST_CASE(irregular_tables_get_a_grid_that_runs) {
  write_file("few.csv", "document,x,y\nd,1,a\nd,2,b\ne,1,a\n");
  BOOST_TEST(contains_substrings(run_initial_grid(*this, "few.csv --label y"),
                                 {"group = \"document\"", "k = 2"}));
  write_file("one.csv", "document,x,label\nd,1,a\nd,2,a\nd,1,a\n");
  BOOST_TEST(contains_substrings(run_initial_grid(*this, "one.csv"), {"group = \"\"", "k = 3"}));
  write_file("bare.data", "1,a\n2,b\n1,a\n");
  write_file("bare.test", "1,a\n2,new\n");
  run_initial_grid(*this, "bare.data --columns x,y --label y --test bare.test");
  BOOST_TEST(get_best_accuracy(*this) == 0.5);

  write_file("sheet.txt", "Spring\tsurvey\n\nx\ty\n1\ta\n2\tb\n1\ta\n");
  BOOST_TEST(
      contains_substrings(run_initial_grid(*this, "sheet.txt --label y"), {"format = \"table\""}));

  write_file("typed.csv", "kg,label\n1,a\n2,b\nabout 3,a\n4,b\n");
  BOOST_TEST(contains_substrings(run_script("foldgrid init typed.csv").err,
                                 {"not binned", "\"about 3\""}));

  std::string many_values_csv = "x,label\n";
  // Ten rows per value, as three equal rows would be grouped as copies.
  for (int i = 0; i < 3000; ++i) many_values_csv += std::format("v{0},l{0}\n", i % 300);
  write_file("many.csv", many_values_csv);
  BOOST_TEST(contains_substrings(run_initial_grid(*this, "many.csv"), {"\nx = \"x\""}));
  BOOST_TEST(get_best_accuracy(*this) == 1.0);
}

BOOST_AUTO_TEST_CASE(test_labels_in_another_format_get_a_label_map) {
  std::string training_csv;
  std::string test_csv = "|comment line\n";
  for (int i = 0; i < 34; ++i) {
    const bool is_high_income = i % 2 == 0;
    (i < 24 ? training_csv : test_csv) +=
        std::format("{}, {}, {}{}\n", 20 + i / 2, is_high_income || i == 1 ? "Pilot" : "Clerk",
                    is_high_income ? ">9K" : "<=9K", i < 24 ? "" : ".");
  }
  write_file("census.data", training_csv);
  write_file("census.test", test_csv);
  const std::string arguments =
      "census.data --test census.test --columns age,job,income --label income";
  BOOST_TEST(contains_substrings(run_initial_grid(*this, arguments),
                                 {R"(label_map = { "<=9K." = "<=9K", ">9K." = ">9K" })"}));
  BOOST_TEST(get_best_accuracy(*this) == 1.0);
  BOOST_TEST(contains_substrings(capture_output("foldgrid check elsewhere/grid.toml"),
                                 {"34 instances, 2 labels"}));
  BOOST_TEST(!run_script("foldgrid init " + arguments).err.contains("will reject"));
}

BOOST_AUTO_TEST_CASE(a_file_without_a_header_does_not_offer_its_values_as_columns) {
  std::string tsv;
  for (int i = 0; i < 24; ++i) {
    tsv += std::format("{}\tabout parcel number {}\n", i % 2 == 0 ? "yes" : "no", i);
  }
  write_file("data.tsv", tsv);
  const CommandResult command_result = run_script("foldgrid init data.tsv");
  BOOST_TEST(command_result.status == 2);
  BOOST_TEST(contains_substrings(command_result.err, {"data.tsv", "no header", "--columns"}));
  BOOST_TEST(!command_result.err.contains("valid: yes"));
}

BOOST_AUTO_TEST_CASE(more_columns_than_types_share_one) {
  capture_output("{ seq -s, 10002; seq -s, 2 10003; seq -s, 3 10004; } > wide.csv");
  BOOST_TEST(contains_substrings(run_initial_grid(*this, "wide.csv --label 1"),
                                 {"\ncolumns = [\"10\", "}));
}

BOOST_AUTO_TEST_CASE(every_format_gets_a_grid_that_runs) {
  const auto read_seed = [](const std::string& name) {
    const std::string text = read_file(get_source_directory() / "tests/fuzz/cases" / name);
    const std::size_t start_index = text.find('\n') + 1;
    return text.substr(start_index, text.find("\n%%\n") - start_index);
  };
  write_file("data2", read_seed("timeml/seed-split"));
  for (const std::string name :
       {"libsvm/seed-rows", "columns/seed-documents", "conllu/seed-tokens", "knp/seed-tokens",
        "cabocha/seed-unidic", "senseval/seed-english", "timeml/seed-split"}) {
    write_file("data", read_seed(name) + "\n");
    const std::string grid =
        run_initial_grid(*this, name.starts_with("timeml") ? "data --test data2" : "data");
    BOOST_TEST(contains_substrings(
        grid, {std::format("format = \"{}\"", name.substr(0, name.find('/')))}));
  }
}

BOOST_AUTO_TEST_CASE(token_files_need_no_comments_and_no_field_named_form) {
  const std::string token = "1\tGo\tgo\tVERB\t_\t_\t0\troot\t_\t_\n\n";
  write_file("bare.conll", token + token);
  BOOST_TEST(contains_substrings(run_initial_grid(*this, "bare.conll"),
                                 {"format = \"conllu\"", "label = \"pos\""}));
  write_file("tags.txt", "Go V\n\nIt N\n");
  BOOST_TEST(contains_substrings(run_initial_grid(*this, "tags.txt --columns Word,tag"),
                                 {"lower(Word[-1])"}));
}

BOOST_AUTO_TEST_CASE(bad_data_gets_an_error_and_no_grid) {
  write_file("a.csv", "id,outcome\n1,a\n2,b\n");
  write_file("empty.csv", "");
  for (const auto& [arguments, cause] :
       {std::pair{"a.csv --label outcom", "did you mean \"outcome\"?"},
        {"a.csv", "--label"},
        {"a.csv --label outcome", "nothing to learn from"},
        {"empty.csv --label x", "empty"},
        {"'*.tsv' --label x", "no file matches"}}) {
    const CommandResult command_result = run_script(std::format("foldgrid init {}", arguments));
    BOOST_TEST(command_result.status == 2);
    BOOST_TEST(command_result.out.empty());
    BOOST_TEST(contains_substrings(command_result.err, {cause}));
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
