
#include <format>
#include <functional>
#include <ranges>

#include "core/random.hpp"
#include "tests/e2e/report_support.hpp"
#include "tests/support/checks.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(verdicts_test)
using Json = nlohmann::json;

double get_number(const Json& object, const std::string& key) { return object.at(key); }

Json find_row(const Json& report, const std::string& table_id, const std::string& config) {
  const Json table = find_table(report, table_id);
  for (const Json& row : table.at("rows")) {
    if (row.at("config") == config) return row;
  }
  throw std::runtime_error(std::format("table {} has no config {}", table_id, config));
}

/// The number of rows in all tables whose verdict is `verdict`.
std::size_t count_verdicts(const Json& report, const std::string& verdict) {
  std::size_t count = 0;
  for (const Json& table : report.at("tables")) {
    for (const Json& row : table.at("rows")) count += row.value("verdict", "") == verdict ? 1 : 0;
  }
  return count;
}

/// Imported predictions of the systems `a` and `b`, for alternating gold labels.
struct ImportedTask {
  std::string name = "t";
  int row_count = 100;
  /// The first rows are correct for `a` alone, the next for `b` alone, and the rest for both.
  int a_only_count = 0;
  int b_only_count = 0;
  int fold_count = 1;
};

void import_tasks(const ScratchDirectory& scratch, const std::vector<ImportedTask>& tasks) {
  std::string table = "task\tconfig\tfold\tid\tgold\tpredicted\n";
  for (const ImportedTask& task : tasks) {
    for (int i = 0; i < task.row_count; ++i) {
      const auto add_row = [&](const char* config, bool is_incorrect) {
        table += std::format("{}\t{}\t{}\t{}\ty{}\ty{}\n", task.name, config, i % task.fold_count,
                             i, i % 2, (i + (is_incorrect ? 1 : 0)) % 2);
      };
      add_row("a", i >= task.a_only_count && i < task.a_only_count + task.b_only_count);
      add_row("b", i < task.a_only_count);
    }
  }
  scratch.write_file("p.tsv", table);
  scratch.capture_output("rm -f r.h5; foldgrid import r.h5 p.tsv");
}

BOOST_FIXTURE_TEST_CASE(the_variance_factor_follows_the_number_of_imported_folds,
                        ScratchDirectory) {
  for (const auto& [fold_count, factor] : {std::pair(1, 1), {2, 2}, {20, 2}, {21, 3}}) {
    import_tasks(*this, {{.a_only_count = 15, .b_only_count = 4, .fold_count = fold_count}});
    const Json corrected_result = run_for_json(*this, "compare r.h5 a b");
    const Json unadjusted_result = run_for_json(*this, "compare r.h5 a b --cv-correction none");
    BOOST_TEST(corrected_result.at("variance_factor") == factor);
    BOOST_TEST(corrected_result.at("verdict") == (factor == 1 ? "better" : "not significant"));
    BOOST_TEST(corrected_result.at("p_unadjusted") == unadjusted_result.at("p"));
    BOOST_TEST(unadjusted_result.at("variance_factor") == 1);
    BOOST_TEST(unadjusted_result.at("verdict") == "better");
    for (const char* bound_key : {"ci_low", "ci_high"}) {
      BOOST_CHECK_CLOSE(get_number(corrected_result, bound_key) - 0.11,
                        std::sqrt(factor) * (get_number(unadjusted_result, bound_key) - 0.11),
                        1e-9);
    }
    BOOST_TEST(contains_substrings(
        corrected_result.at("findings").dump(),
        {factor == 1 ? "these trained models" : "models trained on this corpus"}));
  }
}

/// Imports 5-fold repeats of 200 instances. In repeat r, only `a` is correct on `a_only_counts[r]`
/// instances, and only `b` on 10 others. A `group_size` of 1 gives no groups.
void import_repeats(const ScratchDirectory& scratch, const std::vector<int>& a_only_counts,
                    int group_size) {
  std::string table = "config\trepeat\tfold\tid\tgroup\tgold\tpredicted\n";
  for (const auto [repeat, a_only_count] : std::views::enumerate(a_only_counts)) {
    for (int i = 0; i < 200; ++i) {
      for (const auto& [config, is_incorrect] :
           {std::pair('a', i >= 190), {'b', i < a_only_count}}) {
        table += std::format("{}\t{}\t{}\t{}\tg{}\ty{}\ty{}\n", config, repeat, i / group_size % 5,
                             i, i / group_size, i % 2, (i + (is_incorrect ? 1 : 0)) % 2);
      }
    }
  }
  scratch.write_file("p.tsv", table);
  scratch.capture_output("rm -f r.h5; foldgrid import r.h5 p.tsv");
}

BOOST_FIXTURE_TEST_CASE(identical_repeats_get_the_verdict_of_a_single_run, ScratchDirectory) {
  for (const int group_size : {1, 2}) {
    for (const char* metric : {"accuracy", "macro-f1"}) {
      const std::string command = std::format("compare r.h5 a b --metric {}", metric);
      import_repeats(*this, {42}, group_size);
      const Json single_run = run_for_json(*this, command);
      import_repeats(*this, {42, 42, 42}, group_size);
      const Json repeats = run_for_json(*this, command);
      BOOST_TEST(repeats.at("verdict") == "better");
      for (const char* key : {"p", "ci_low", "ci_high", "variance_factor"}) {
        BOOST_CHECK_CLOSE(get_number(repeats, key), get_number(single_run, key), 1e-6);
      }
      BOOST_TEST(!single_run.contains("p_repeats"));
      const Json uncorrected = run_for_json(*this, command + " --cv-correction none");
      BOOST_TEST(repeats.at("test") == uncorrected.at("test"));
      BOOST_TEST(repeats.at("p_unadjusted") == uncorrected.at("p"));
    }
  }
}

BOOST_FIXTURE_TEST_CASE(repeats_are_averaged_by_their_signed_z, ScratchDirectory) {
  // The chi-square form has z = (b - c) / sqrt(b + c).
  import_repeats(*this, {54, 6, 26}, 1);
  const double mean_z = (44.0 / 8 - 4.0 / 4 + 16.0 / 6) / 3;
  const Json result = run_for_json(*this, "compare r.h5 a b --test chi-square");
  BOOST_CHECK_CLOSE(get_number(result, "p_repeats"), std::erfc(mean_z / std::sqrt(2.0)), 1e-6);
  BOOST_CHECK_CLOSE(get_number(result, "p"), std::erfc(mean_z / 2), 1e-6);
  BOOST_TEST(contains_substrings(find_table(result, "tests").dump(),
                                 {"averaged over 3 repeats", "Nadeau-Bengio"}));
}

BOOST_FIXTURE_TEST_CASE(every_table_and_mark_is_corrected, ExampleResults) {
  for (const auto& [option, factor] : {std::pair("", 2), {" --cv-correction none", 1}}) {
    for (const char* layout : {"", " --rows features --table paper-tests"}) {
      const Json report = run_for_json(*this, std::format("report r.h5{}{}", option, layout));
      std::size_t tested_count = 0;
      for (const Json& table : report.at("tables")) {
        for (const Json& row : table.at("rows")) {
          if (!row.contains("p_adjusted")) continue;
          ++tested_count;
          BOOST_TEST(row.at("variance_factor") == factor);
          BOOST_TEST(get_number(row, "p_unadjusted") <= get_number(row, "p_adjusted"));
          BOOST_TEST(
              contains_substrings(table.at("caption").get<std::string>(), {"The claim is about"}));
        }
      }
      BOOST_TEST(tested_count >= 6U);
    }
  }
  BOOST_TEST(
      contains_substrings(capture_output("foldgrid report r.h5 --rows features --format csv"),
                          {"accuracy_p_unadjusted", "accuracy_variance_factor"}));
  BOOST_TEST(contains_substrings(
      capture_output("foldgrid report r.h5 --rows features --table paper --cv-correction none"),
      {"--cv-correction none"}));
}

BOOST_FIXTURE_TEST_CASE(permutations_go_on_until_the_corrected_level_is_resolved,
                        ScratchDirectory) {
  // At three times the variance p must be below 0.00069, which the first 2,000 draws cannot show.
  import_tasks(*this, {{.a_only_count = 30, .b_only_count = 2, .fold_count = 25}});
  const Json result = run_for_json(*this, "compare r.h5 a b --metric macro-f1");
  BOOST_TEST(result.at("test") == "permutation");
  BOOST_TEST(result.at("verdict") == "better");
  BOOST_TEST(get_number(result, "p_unadjusted") < 1e-4);
}

/// Writes `row_count` rows from `make_row` below `header`, and runs `grid` on them.
void run_table(const ScratchDirectory& scratch, const std::string& header, int row_count,
               const std::function<std::string(int)>& make_row, const std::string& grid) {
  std::string table = header + '\n';
  for (int i = 0; i < row_count; ++i) table += make_row(i) + '\n';
  scratch.write_file("t.csv", table);
  scratch.write_file("g.toml", "[[task]]\ntrain = 't.csv'\nlabel = 'label'\n" + grid);
  scratch.capture_output("rm -f r.h5; foldgrid run g.toml -o r.h5");
}

BOOST_FIXTURE_TEST_CASE(noise_does_not_beat_the_baseline_in_leave_one_out, ScratchDirectory) {
  for (const auto& [label_count, keys] :
       {std::pair(2, "[folds]\nk = 120\n"),
        {2, "[folds]\nk = 120\nrebalance = false\n"},
        {3, "[folds]\nk = 120\nrebalance = false\n"},
        {2, "split_by = 'part'\n[folds]\nk = 120\nrebalance = false\n"}}) {
    Random random{1};
    run_table(
        *this, "u,v,part,label", 120,
        [&](int i) {
          const std::size_t u = random.draw_index(20);
          return std::format("u{},v{},p{},y{}", u, random.draw_index(20), i / 40, i % label_count);
        },
        std::string(keys) + "[features]\nu = 'u'\nv = 'v'\n[[model]]\nlearner = 'svm'\n");
    for (const char* options : {"", " --baseline majority", " --cv-correction none"}) {
      const Json report = run_for_json(*this, std::string("report r.h5") + options);
      BOOST_TEST(count_verdicts(report, "better") + count_verdicts(report, "worse") == 0U, keys);
      BOOST_TEST(count_verdicts(report, "not significant") > 0U);
    }
    if (!std::string_view(keys).contains("rebalance")) continue;
    const Json comparison = run_for_json(*this, "compare r.h5 svm majority");
    BOOST_TEST(comparison.at("b_score") == 0);
    BOOST_CHECK_CLOSE(get_number(comparison, "constant_score"), 1.0 / label_count, 1e-9);
    BOOST_CHECK_SMALL(get_number(comparison, "a_score") - 1.0 / label_count -
                          get_number(comparison, "difference"),
                      1e-12);
    BOOST_TEST(contains_substrings(run_for_json(*this, "report r.h5").at("findings").dump(),
                                   {"constant label"}));
    BOOST_TEST(contains_substrings(capture_output("foldgrid report r.h5 --rows task --table paper"),
                                   {"constant"}));
  }
}

BOOST_FIXTURE_TEST_CASE(noise_is_not_worse_than_constants_chosen_on_many_small_parts,
                        ScratchDirectory) {
  Random random{2};
  run_table(
      *this, "u,part,label", 2000,
      [&](int i) {
        const std::size_t u = random.draw_index(5);
        return std::format("u{},p{},y{}", u, i / 8, random.draw_index(2));
      },
      "split_by = 'part'\n[features]\nu = 'u'\n[[model]]\nlearner = 'decision-list'\n");
  const Json comparison = run_for_json(*this, "compare r.h5 decision-list majority");
  BOOST_TEST(get_number(comparison, "difference") < -0.1);
  BOOST_TEST(comparison.at("verdict") == "not significant");
}

constexpr std::string_view kGroupedGrid = R"(group = 'ward'
[features]
x = 'x'
z = 'z'
w = 'w'
[[model]]
learner = 'decision-list'
alpha = [0.1, 0.5, 1]
[[model]]
learner = 'svm'
c = [0.01, 0.1, 1]
[ablation]
mode = ['drop-one']
[folds]
)";

/// `x` gives the label in 95% of the rows of each group.
void run_groups(const ScratchDirectory& scratch, int group_count, int group_size,
                bool has_one_label_per_group, int repeat_count = 1) {
  Random random{3};
  run_table(
      scratch, "ward,x,z,w,label", group_count * group_size,
      [&](int i) {
        const int group = i % group_count;
        const std::size_t label = has_one_label_per_group ? group % 2 : random.draw_index(2);
        const std::size_t x = random.draw_uniform() < 0.95 ? label : 1 - label;
        const std::size_t z = random.draw_index(5);
        return std::format("g{},x{},z{},w{},y{}", group, x, z, random.draw_index(5), label);
      },
      std::format("{}k = {}\nrepeats = {}\n", kGroupedGrid, std::min(group_count, 10),
                  repeat_count));
}

BOOST_FIXTURE_TEST_CASE(a_clear_lead_in_each_of_twelve_large_groups_is_a_finding,
                        ScratchDirectory) {
  for (const int repeat_count : {1, 2}) {
    run_groups(*this, 12, 200, false, repeat_count);
    for (const char* metric : {"accuracy", "macro-f1"}) {
      const Json report = run_for_json(*this, std::string("report r.h5 --metric ") + metric);
      const Json baseline = find_row(report, "leaderboard", "majority");
      BOOST_TEST(baseline.at("verdict") == "worse");
      BOOST_TEST(baseline.at("family_size") == 24);
      BOOST_TEST(find_table(report, "overview")["rows"][0].at("verdict") == "better");
      BOOST_TEST(find_table(report, "overview")["rows"][0].at("family_size") == 6);
      BOOST_TEST(!find_table(report, "leaderboard").dump().contains("not significant"));
      BOOST_TEST(!find_table(report, "ablations").dump().contains("not significant"));
    }
  }
}

BOOST_FIXTURE_TEST_CASE(a_test_that_could_not_pass_is_never_not_significant, ScratchDirectory) {
  for (const auto& [group_count, group_size, has_one_label_per_group, repeat_count] :
       {std::tuple(2, 100, false, 1),
        {5, 100, false, 1},
        {5, 100, false, 3},
        {8, 4, false, 1},
        {12, 50, true, 1}}) {
    run_groups(*this, group_count, group_size, has_one_label_per_group, repeat_count);
    for (const char* options : {"", " --metric macro-f1", " --correction bh", " --rows features"}) {
      const std::string text = capture_output(std::string("foldgrid report r.h5") + options);
      BOOST_TEST(contains_substrings(text, {"too few groups to test", "takes at least"}));
      for (const char* phrase : {"not significant", "none of", "none makes"}) {
        BOOST_TEST(!text.contains(phrase),
                   std::format("{} groups{}: {}", group_count, options, phrase));
      }
    }
    BOOST_TEST(run_for_json(*this, "compare r.h5 c=1,features=all majority").at("verdict") ==
               "too few groups to test");
  }
}

BOOST_FIXTURE_TEST_CASE(five_instances_are_too_few_and_six_are_not, ScratchDirectory) {
  import_tasks(*this, {{.row_count = 5, .a_only_count = 5}});
  BOOST_TEST(run_for_json(*this, "compare r.h5 a b").at("verdict") == "too few instances to test");
  import_tasks(*this, {{.row_count = 6, .a_only_count = 5}});
  BOOST_TEST(run_for_json(*this, "compare r.h5 a b").at("verdict") == "not significant");
}

/// `a` wins `win_count` small tasks, and loses one large task by more than all their instances.
std::vector<ImportedTask> make_tasks_with_large_loss(int win_count) {
  std::vector<ImportedTask> tasks{{.name = "large", .row_count = 2000, .b_only_count = 1900}};
  for (int task = 0; task < win_count; ++task) {
    tasks.push_back({.name = std::format("small{}", task), .a_only_count = 3 + task % 3});
  }
  return tasks;
}

BOOST_FIXTURE_TEST_CASE(each_task_counts_once, ScratchDirectory) {
  import_tasks(*this, make_tasks_with_large_loss(9));
  Json table = find_table(run_for_json(*this, "report r.h5"), "across-tasks");
  BOOST_TEST(table["rows"][0].at("config") == "a");
  BOOST_TEST(table["rows"][1].at("tasks_lost") == 9);
  BOOST_TEST(table["rows"][1].at("verdict") == "not significant");
  BOOST_TEST(get_number(table["rows"][1], "p_pooled") < 1e-100);
  // The tasks have the same ids, which make no groups.
  BOOST_CHECK_CLOSE(get_number(table["rows"][1], "log10_p_pooled"),
                    get_number(table["rows"][1], "log10_p_mcnemar"), 1e-9);
  BOOST_TEST(!table.dump().contains("group"));

  // The verdict follows the ranks even where the mean has the other sign.
  import_tasks(*this, make_tasks_with_large_loss(15));
  table = find_table(run_for_json(*this, "report r.h5"), "across-tasks");
  BOOST_TEST(get_number(table["rows"][1], "difference") > 0);
  BOOST_TEST(table["rows"][1].at("verdict") == "worse");
  BOOST_TEST(table["rows"][1].at("claim") == "tasks like these");
  BOOST_TEST(find_row(run_for_json(*this, "report r.h5 --baseline b"), "across-tasks", "a")
                 .at("verdict") == "better");
}

BOOST_FIXTURE_TEST_CASE(too_few_tasks_say_how_many_it_takes, ScratchDirectory) {
  import_tasks(*this, {{.name = "s", .a_only_count = 30}, {.name = "t", .a_only_count = 41}});
  const Json report = run_for_json(*this, "report r.h5 --metric macro-f1");
  const Json table = find_table(report, "across-tasks");
  BOOST_TEST(table["rows"][1].at("verdict") == "too few tasks to test");
  BOOST_TEST(contains_substrings(table.at("notes").dump(), {"at least 6 tasks"}));

  double mean_score = 0;
  for (const char* task : {"s", "t"}) {
    const std::string command = std::string("compare r.h5 a b --metric macro-f1 --task ") + task;
    mean_score += get_number(run_for_json(*this, command), "b_score") / 2;
  }
  BOOST_CHECK_CLOSE(get_number(table["rows"][1], "mean_macro_f1"), mean_score, 1e-9);
  BOOST_TEST(!table["rows"][1].contains("accuracy"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
