#include <absl/strings/str_replace.h>

#include <cstdlib>
#include <format>

#include "core/text.hpp"
#include "grid/prepare.hpp"
#include "tests/grid/parsing.hpp"
#include "tests/support/scratch.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(reading_test)

struct InvalidGrid {
  std::string text;
  std::size_t line = 0;
  std::string expected_message;
};

void check_grid_errors(const std::string& prefix, const std::vector<InvalidGrid>& cases) {
  for (const auto& [text, line, expected_message] : cases) {
    BOOST_TEST(contains_substrings(get_grid_error(prefix + text),
                                   {std::format("g.toml:{}: ", line), expected_message}));
  }
}

std::string format_types(const GridTask& task) {
  std::string text;
  for (const TypeSpec& type : task.types)
    text += std::format("{}={};", type.name, join_strings(type.templates, ","));
  return text;
}

BOOST_AUTO_TEST_CASE(omitted_keys_have_defaults) {
  const Grid grid = parse_grid(kThreeTypeGrid, "runs/sweep.toml");
  BOOST_TEST(grid.name == "sweep");
  BOOST_TEST(grid.tasks[0].spec.name == "sweep");
  BOOST_TEST(grid.tasks[0].spec.train[0] == "runs/d.csv");
  BOOST_TEST(grid.folds.k == 10);
  BOOST_TEST(grid.folds.repeat_count == 1);
  BOOST_TEST(grid.folds.seed == 1);

  const Grid explicit_grid = parse_grid(
      "name = 'n'\nseed = 7\n" + kThreeTypeGrid + "[folds]\nk = 3\nrepeats = 2", "g.toml");
  BOOST_TEST(explicit_grid.name == "n");
  BOOST_TEST(explicit_grid.folds.k == 3);
  BOOST_TEST(explicit_grid.folds.repeat_count == 2);
  BOOST_TEST(explicit_grid.folds.seed == 7);
}

BOOST_AUTO_TEST_CASE(paths_expand_variables_and_resolve_against_base_directory) {
  setenv("FOLDGRID_TEST_CORPORA", "/corpora", 1);
  const Grid grid =
      parse_grid("[[task]]\ntrain = ['${FOLDGRID_TEST_CORPORA}/*.svm', 'b.svm', '~/c.svm']",
                 "copy/g.toml", {.base_directory = "origin"});
  const std::vector<std::string>& train = grid.tasks[0].spec.train;
  BOOST_TEST(train[0] == "/corpora/*.svm");
  BOOST_TEST(train[1] == "origin/b.svm");
  BOOST_TEST(train[2] == grid.variables.at("HOME") + "/c.svm");
  BOOST_TEST(grid.variables.at("FOLDGRID_TEST_CORPORA") == "/corpora");
}

BOOST_AUTO_TEST_CASE(a_task_adds_replaces_and_removes_types) {
  const Grid grid = parse_grid(
      "[[task]]\nname = 'q'\ntrain = 'd.csv'\n[task.features]\na = ['w', 'v', 'w']\nb = []\nd = "
      "'u'\n"
      "[[task]]\nname = 'p'\ntrain = 'd.csv'\n[features]\na = 'x'\nb = 'y'\n"
      "[[model]]\nlearner = 'svm'\n[ablation]\nsets.late = 'd'",
      "g.toml");
  BOOST_TEST(format_types(find_task(grid, "p")) == "a=x;b=y;");
  BOOST_TEST(format_types(find_task(grid, "q")) == "a=v,w;d=u;");
  BOOST_TEST(find_task(grid, "p").configs.size() == 2);
  BOOST_TEST(find_task(grid, "q").configs.size() == 4);
  BOOST_TEST(
      contains_substrings(capture_input_error([&] { find_task(grid, ""); }), {"--task", "p, q"}));
}

BOOST_AUTO_TEST_CASE(formatting_variants_parse_to_the_same_grid) {
  const std::string canonical_text =
      "# a grid\n" + kThreeTypeGrid + "'é' = 'é'\n[[model]]\nlearner = 'svm'\nc = [0.1, 1]\n";
  const GridTask expected = parse_grid(canonical_text, "g.toml").tasks[0];
  for (const std::string& text :
       {"\xEF\xBB\xBF" + canonical_text, canonical_text.substr(0, canonical_text.size() - 1),
        absl::StrReplaceAll(canonical_text, {{"\n", "\r\n"}}),
        absl::StrReplaceAll(canonical_text, {{"\n", " \t# note\n\n\t"}}),
        absl::StrReplaceAll(canonical_text, {{"'", "\""}, {" = ", "="}}),
        absl::StrReplaceAll(canonical_text, {{"[[", "["}, {"]]", "]"}}),
        absl::StrReplaceAll(canonical_text, {{"0.1, 1]", "\n  1.0,\n  1e-1,\n]"}}),
        absl::StrReplaceAll(canonical_text, {{"é", "e\u0301"}})}) {
    const GridTask task = parse_grid(text, "g.toml").tasks[0];
    BOOST_TEST(format_types(task) == format_types(expected));
    BOOST_TEST((list_config_names(task) == list_config_names(expected)));
  }
}

BOOST_AUTO_TEST_CASE(toml_syntax_error_includes_a_remedy) {
  check_grid_errors("", {{std::string("\xFF\xFE#\0 \0", 6), 1, "save the grid as UTF-8"},
                         {"seed = 1\n# caf\xE9 noir\n", 2, "save the grid as UTF-8"},
                         {"# note\r[[task]]\rtrain = 'd.csv'\r", 1, "not CR alone"},
                         {"task:\n  train: d.csv", 1, "key = value"},
                         {"id,word,label\n1,a,b", 1, "key = value"}});
  check_grid_errors(kThreeTypeGrid,
                    {{"d = “x”", 7, "straight"},
                     {"d\u00a0= 'x'", 7, "no-break"},
                     {"d = x", 7, "text goes in quotes"},
                     {"a+b = 'x & y'", 7, "goes in quotes"},
                     {"語 = 'x'", 7, "goes in quotes"},
                     {"a = 'w'", 7, "give each key once"},
                     {"[model]\nlearner = 'svm'\n[model]", 9, "[[model]] to have several"},
                     {"[[task]]\ntrain = \"C:\\data\\d.csv\"", 8, "write paths with /"},
                     {"[[model]]\nc = .5", 8, "as in 0.5"},
                     {"[[model]]\nc = 0,5", 8, "as in 0.5"},
                     {"[[model]]\nbias = False", 8, "true or false"},
                     {"[ablation]\nsets = {\n  m = ['a'] }", 8, "on one line"}});
}

BOOST_AUTO_TEST_CASE(an_unknown_name_suggests_the_nearest) {
  check_grid_errors(
      kThreeTypeGrid,
      {{"[[models]]", 7, "did you mean \"model\"?"},
       {"[Folds]", 7, "did you mean \"folds\"?"},
       {"[folds]\nrepeat = 2", 8, "did you mean \"repeats\"?"},
       {"[folds]\nseed = 2", 8, "at the top of the file"},
       {"[task.feature]", 7, "did you mean \"features\"?"},
       {"[ablation]\nk = 5", 8, "under [folds]"},
       {"[[model]]\nlearner = 'decision_list'", 8, "did you mean \"decision-list\"?"},
       {"[[model]]\nlearner = 'svm'\nC = 1", 9, "did you mean \"c\"?"},
       {"[[model]]\nlearner = 'svm'\nalpha = 1", 9, "in a [[model]] of svm"},
       {"[[model]]\nlearner = 'svm'\nloss = [\n'hinge',\n'hing']", 11, "did you mean \"hinge\"?"},
       {"[ablation]\nmode = 'drop_one'", 8, "did you mean \"drop-one\"?"},
       {"[ablation]\nsets.m = ['A']", 8, "did you mean \"a\"?"},
       {"[ablation]\nsets.m = ['w_*']", 8, "unknown feature type \"w_*\""}});
}

BOOST_AUTO_TEST_CASE(invalid_value_error_describes_the_expected_value) {
  check_grid_errors(
      kThreeTypeGrid + "[[model]]\n",
      {{"c = 1", 7, "add learner"},
       {"learner = 'constant'", 7, "needs the key \"label\""},
       {"learner = 'svm'\nc = '1'", 9, "without quotes"},
       {"learner = 'svm'\nc = 0", 9, "positive number"},
       {"learner = 'svm'\nc = nan", 9, "finite"},
       {"learner = 'svm'\nc = []", 9, "has no value"},
       {"learner = 'svm'\nc = { from = 1, to = 2 }", 9, "lacks \"points\""},
       {"learner = 'svm'\nc = { from = 1, to = 2, points = 1 }", 9, "at least 2"},
       {"learner = 'svm'\ntrain_share = 50", 9, "to 1, not 50"},
       {"learner = 'decision-list'\nmin_count = 1.5", 9, "an integer"},
       {"learner = 'decision-list'\nwithin = 'probability'", 9, "or use ordering = \"type\""},
       {"learner = 'decision-list'\nordering = 'fixed'", 7, "needs the key \"type_order\""},
       {"learner = 'decision-list'\ntype_order = 'a > b'", 9, "must be named"},
       {"learner = 'decision-list'\ntype_order.p = 'a > a'", 9, "twice"},
       {"learner = 'decision-list'\ntype_weights.p.a = 0", 9, "above 0"}});
  check_grid_errors("", {{"folds = 5", 1, "[folds] with k = 5"},
                         {"[folds]\nk = 1", 2, "at least 2"},
                         {"seed = [1, 2]", 1, "an integer, not a list"},
                         {"name = 'a/b'", 1, "may not contain /"},
                         {"name = 2024-05-01", 1, "put it in quotes"},
                         {"[[task]]\nlabel = 'y'", 1, "add train"},
                         {"[[task]]\ntrain = \"data\\train.csv\"", 2, "write paths with /"},
                         {"[[task]]\ntrain = '${FOLDGRID_UNSET}/d'", 2, "export FOLDGRID_UNSET="}});
  check_grid_errors(kThreeTypeGrid, {{"seed = 7", 7, "a template in quotes"},
                                     {"e.pos = 'x'", 7, "contains a dot must be quoted"},
                                     {"d = [\n'x',\n'y[']", 9, "template \"y[\""}});
  BOOST_TEST(contains_substrings(get_grid_error(""), {"g.toml: ", "no [[task]]", "foldgrid init"}));
}

BOOST_AUTO_TEST_CASE(ambiguous_names_are_rejected) {
  check_grid_errors(kThreeTypeGrid,
                    {{"'d,e' = 'x'", 7, "cannot name a feature type"},
                     {"'d|e' = 'x'", 7, "cannot name a feature type"},
                     {"'d=e' = 'x'", 7, "cannot name a feature type"},
                     {"-d = 'x'", 7, "cannot name a feature type"},
                     {"[ablation]\nsets.all = 'a'", 8, "is reserved"},
                     {"[ablation]\nsets.m = 'a'\nsets.no-m = 'b'\n[[model]]\nlearner = 'svm'", 9,
                      "two different sets"},
                     {"[[task]]\ntrain = 'e.csv'", 1, "needs a name"}});
  check_grid_errors("[[task]]\nname = 'p'\ntrain = 'd.csv'\n",
                    {{"[[task]]\nname = 'p'\ntrain = 'e.csv'", 5, "two tasks"}});
}

BOOST_AUTO_TEST_CASE(identical_warnings_of_tasks_are_merged) {
  const ScratchDirectory scratch;
  const auto data = scratch.write_file("d.csv", "label,x\na,1\na,2\nb,1\nb\n");
  const Grid grid = parse_grid(
      "task = [{ name = 'p', train = 'd.csv' }, { name = 'q', train = 'd.csv' }]\n"
      "features.x = 'x'\nfolds.k = 2",
      data.parent_path() / "g.toml");
  Notices notices;
  for (const GridTask& task : grid.tasks) prepare_task(grid, task, notices);
  BOOST_TEST_REQUIRE(notices.format_lines().size() == 1U);
  BOOST_TEST(notices.format_lines().front().starts_with(R"(task "p", task "q": short rows)"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
