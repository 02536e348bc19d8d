
#include <format>
#include <ranges>

#include "tests/e2e/report_support.hpp"
#include "tests/support/checks.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(report_test)

/// The example has 6 settings with 7 sets of features each, and the majority baseline.
constexpr int kExampleConfigCount = 43;
constexpr int kExamplePairCount = kExampleConfigCount * (kExampleConfigCount - 1) / 2;

double get_number(const nlohmann::json& object, const std::string& key) { return object.at(key); }

BOOST_FIXTURE_TEST_CASE(the_best_is_corrected_over_all_pairs, ExampleResults) {
  const nlohmann::json table = find_table(run_for_json(*this, "report r.h5"), "leaderboard");
  const nlohmann::json& rows = table.at("rows");
  BOOST_REQUIRE(rows.size() == kExampleConfigCount);
  BOOST_TEST(
      contains_substrings(table.at("caption").get<std::string>(), {"Holm", "903 comparisons"}));
  BOOST_TEST(get_number(rows[0], "bias_corrected") < get_number(rows[0], "accuracy"));

  const auto min_p_row = std::min_element(rows.begin() + 1, rows.end(), [](auto& a, auto& b) {
    return get_number(a, "p") < get_number(b, "p");
  });
  BOOST_CHECK_CLOSE(get_number(*min_p_row, "p_adjusted"),
                    get_number(*min_p_row, "p") * get_number(*min_p_row, "family_size"), 1e-6);
  for (const nlohmann::json& row : rows | std::views::drop(1)) {
    const bool is_baseline = row.at("config") == "majority";
    BOOST_TEST(row.at("family_size") ==
               (is_baseline ? kExampleConfigCount - 1 : kExamplePairCount));
  }

  std::map<std::string, double> exported_accuracies;
  for (const TsvRow& row : parse_tsv(capture_output("foldgrid export r.h5 metrics"))) {
    exported_accuracies[row.at("config")] = std::stod(row.at("accuracy"));
  }
  for (const nlohmann::json& row : rows) {
    BOOST_CHECK_SMALL(get_number(row, "accuracy") - exported_accuracies.at(row.at("config")), 1e-6);
  }
}

BOOST_FIXTURE_TEST_CASE(a_truncated_table_counts_its_entire_family, ExampleResults) {
  const nlohmann::json full_table = find_table(run_for_json(*this, "report r.h5"), "ablations");
  const nlohmann::json truncated_table =
      find_table(run_for_json(*this, "report r.h5 --top 8"), "ablations");
  BOOST_TEST(full_table.at("rows").size() == 36U);
  BOOST_REQUIRE(truncated_table.at("rows").size() == 6U);
  for (std::size_t i = 0; i < 6; ++i)
    BOOST_TEST(truncated_table["rows"][i] == full_table["rows"][i]);
  BOOST_TEST(contains_substrings(truncated_table.dump(), {"6 of 36 ablations", "--top 0"}));
}

BOOST_FIXTURE_TEST_CASE(an_ablation_is_tested_as_compare_tests_it, ExampleResults) {
  const nlohmann::json row = find_table(run_for_json(*this, "report r.h5"), "ablations")["rows"][0];
  const nlohmann::json comparison = run_for_json(
      *this, std::format("compare r.h5 {} {}", row["config"].dump(), row["against"].dump()));
  for (const char* key : {"a_only", "b_only", "difference", "ci_low", "ci_high", "test", "p"}) {
    BOOST_TEST(row.at(key) == comparison.at(key), key);
  }
}

BOOST_FIXTURE_TEST_CASE(options_choose_the_family, ExampleResults) {
  const nlohmann::json table = find_table(
      run_for_json(*this, "report r.h5 --select svm --baseline majority --correction bh"),
      "leaderboard");
  BOOST_TEST(contains_substrings(table.at("caption").get<std::string>(),
                                 {"Benjamini-Hochberg", "over 14 comparisons", "majority"}));
  BOOST_TEST(table["rows"][0].at("against") == "majority");
  for (const char* invalid_options :
       {"--select nothing", "--baseline svm", "--task x", "--metric mixed", "--table x", "--rows x",
        "--rows c --columns alpha", "--rows c --columns c"}) {
    BOOST_TEST(run_script(std::string("foldgrid report r.h5 ") + invalid_options).status == 2,
               invalid_options);
  }
}

BOOST_FIXTURE_TEST_CASE(threads_change_nothing, ExampleResults) {
  for (const std::string metric : {"accuracy", "macro-f1 --select svm,c=1"}) {
    const std::string command = "foldgrid report r.h5 --format json --metric " + metric;
    BOOST_TEST((capture_output("OMP_NUM_THREADS=1 " + command) ==
                capture_output("OMP_NUM_THREADS=3 " + command)));
  }
}

BOOST_FIXTURE_TEST_CASE(a_table_for_a_paper_keeps_one_setting_per_column, ExampleResults) {
  const nlohmann::json rows = find_table(
      run_for_json(*this, "report r.h5 --rows features --columns ordering"), "paper")["rows"];
  BOOST_REQUIRE(rows.size() == 7U);
  BOOST_TEST(rows[0].at("features") == "all");
  for (std::size_t i = 1; i < rows.size(); ++i) {
    BOOST_CHECK_SMALL(get_number(rows[i], "type") - get_number(rows[0], "type") -
                          get_number(rows[i], "type_difference"),
                      1e-12);
  }
}

BOOST_FIXTURE_TEST_CASE(the_tables_of_the_papers_add_up, ExampleResults) {
  const nlohmann::json report = run_for_json(*this, "report r.h5");
  const auto sum_column = [&](const std::string& id, const std::string& key) {
    const nlohmann::json table = find_table(report, id);
    double total = 0;
    for (const nlohmann::json& row : table.at("rows")) total += get_number(row, key);
    return total;
  };
  const double instance_count = get_number(find_table(report, "overview")["rows"][0], "n");
  BOOST_TEST(sum_column("folds", "n") == instance_count);
  BOOST_TEST(sum_column("labels", "n_gold") == instance_count);
  BOOST_TEST(sum_column("confusion", "count") == instance_count);
  // The leader is a lucky ablation, which no paper would describe label by label.
  BOOST_TEST(find_table(report, "labels")["rows"][0].at("config") ==
             find_table(report, "overview")["rows"][0].at("config"));
  BOOST_TEST(find_table(report, "type-precisions")["rows"].size() == 6U);
  BOOST_TEST(
      contains_substrings(find_table(report, "methods").dump(),
                          {"majority", "decision-list likelihood", "decision-list type", "svm"}));
}

BOOST_FIXTURE_TEST_CASE(tables_of_leaders_omit_configs_with_equal_predictions, ExampleResults) {
  // Ordered by type, the example's lists make the same predictions with either alpha.
  const std::string pairs_json = find_table(run_for_json(*this, "report r.h5"), "pairs").dump();
  BOOST_TEST(contains_substrings(pairs_json, {"alpha=0.1,ordering=type", "svm"}));
  BOOST_TEST(!pairs_json.contains("alpha=0.5,ordering=type"));
  const nlohmann::json truncated_table =
      find_table(run_for_json(*this, "report r.h5 --top 3"), "leaderboard");
  BOOST_TEST(truncated_table["rows"][1].at("rank") == 3);
  BOOST_TEST(truncated_table["rows"][3].at("config") == "majority");
  BOOST_TEST(truncated_table["rows"][2].at("family_size") == kExamplePairCount);
}

BOOST_FIXTURE_TEST_CASE(a_run_ends_in_the_leaders_and_their_ablations, ScratchDirectory) {
  const std::string summary = capture_output("foldgrid run $SOURCE/grids/example.toml -o r.h5");
  BOOST_TEST(contains_substrings(
      summary, {"Leading configs", "majority", "Exact McNemar", "over 36", "-n1"}));
  BOOST_TEST(std::ranges::count(summary, '\n') < 45);
}

/// A directory with a table of 200 rows, whose label mostly follows from `x`, and a grid on it.
struct SmallGrid : ScratchDirectory {
  explicit SmallGrid(const std::string& models) {
    std::string table = "x\ty\tpart\tlabel\n";
    for (int i = 0; i < 200; ++i) {
      table += std::format("{}\ty{}\tp{}\t{}\n", i % 20, i % 7, i % 3,
                           (i % 20 < 12) != (i % 23 == 0) ? "yes" : "no");
    }
    write_file("t.tsv", table);
    write_file("g.toml", "[features]\nx = 'x'\ny = 'y'\n" + models +
                             "\n[[task]]\nname = 't'\ntrain = 't.tsv'\nlabel = 'label'\n");
  }
  nlohmann::json make_report() const {
    capture_output("foldgrid run g.toml -o r.h5");
    return run_for_json(*this, "report r.h5");
  }
};

BOOST_AUTO_TEST_CASE(a_best_value_at_the_edge_is_warned_of) {
  const std::string model = "[[model]]\nlearner = 'decision-list'\nmin_count = ";
  BOOST_TEST(
      contains_substrings(SmallGrid(model + "[5, 50, 99]").make_report().at("warnings").dump(),
                          {"min_count=5", "edge", "smaller"}));
  BOOST_TEST(SmallGrid(model + "[2, 3, 99]").make_report().at("warnings").empty());
}

BOOST_AUTO_TEST_CASE(train_share_gives_a_learning_curve) {
  const SmallGrid grid("[[model]]\nlearner = 'decision-list'\ntrain_share = [0.05, 0.5, 1]");
  const nlohmann::json report = grid.make_report();
  const nlohmann::json rows = find_table(report, "learning-curve").at("rows");
  BOOST_REQUIRE(rows.size() == 3U);
  BOOST_TEST(get_number(rows[0], "score") < get_number(rows[2], "score"));
  BOOST_TEST(report.at("warnings").empty());
  BOOST_TEST(contains_substrings(grid.capture_output("foldgrid report r.h5 --format html"),
                                 {"Learning curve", "<polyline"}));
}

BOOST_FIXTURE_TEST_CASE(a_point_of_a_curve_names_its_axis, ExampleResults) {
  const std::vector<TsvRow> rows = parse_tsv(capture_output(
      "foldgrid report r.h5 --table curves --format csv | tr -d '\\r' | tr , '\\t'"));
  BOOST_TEST(rows.front().at("axis") == "alpha");
  BOOST_TEST(rows.back().at("axis") == "c");
}

BOOST_AUTO_TEST_CASE(a_renamed_task_counts_once_across_tasks) {
  const SmallGrid grid(
      "[[model]]\nlearner = 'decision-list'\n"
      "[[task]]\nname = 'old'\ntrain = 't.tsv'\nlabel = 'part'");
  const nlohmann::json old_table = find_table(grid.make_report(), "across-tasks");
  BOOST_TEST(grid.capture_output("foldgrid run g.toml -o r.h5").contains("Task old\n"));
  const std::string summary =
      grid.capture_output("sed -i s/old/new/ g.toml; foldgrid run g.toml -o r.h5");
  BOOST_TEST(contains_substrings(summary, {"Task new"}));
  BOOST_TEST(!summary.contains("old\n"));
  const nlohmann::json new_table = find_table(grid.make_report(), "across-tasks");
  BOOST_TEST(new_table.at("rows") == old_table.at("rows"));
  BOOST_TEST(contains_substrings(new_table.at("notes").dump(), {"no longer in the grid"}));
  BOOST_TEST(contains_substrings(grid.capture_output("foldgrid report r.h5 --task old"),
                                 {"no longer in the grid"}));
}

BOOST_AUTO_TEST_CASE(the_summary_marks_a_leader_that_has_left_the_grid) {
  const SmallGrid grid("[[model]]\nlearner = 'decision-list'\nmin_count = 2");
  const std::string run_command = "foldgrid run g.toml -o r.h5";
  BOOST_TEST(!grid.capture_output(run_command).contains("Origin"));
  BOOST_TEST(contains_substrings(
      grid.capture_output("sed -i 's/= 2/= 999/' g.toml; " + run_command), {"earlier grid"}));
}

BOOST_FIXTURE_TEST_CASE(a_label_that_is_only_predicted_is_not_one_of_the_task, ScratchDirectory) {
  write_file("p.csv", "config,id,gold,predicted\nm,1,b,b\nm,2,c,a\n");
  BOOST_TEST(contains_substrings(capture_output("foldgrid import r.h5 p.csv; foldgrid report r.h5"),
                                 {" 2 labels"}));
}

BOOST_AUTO_TEST_CASE(repeats_parts_and_tasks_get_their_tests) {
  const nlohmann::json report =
      SmallGrid(
          "[folds]\nrepeats = 3\n[[model]]\nlearner = 'decision-list'\n"
          "[[task]]\nname = 's'\ntrain = 't.tsv'\nlabel = 'label'\nsplit_by = 'part'")
          .make_report();
  const nlohmann::json second_row = find_table(report, "leaderboard")["rows"][1];
  BOOST_TEST(second_row.at("test") == "nadeau-bengio");
  BOOST_CHECK_CLOSE(get_number(second_row, "p_wilcoxon"), 0.25, 1e-9);
  const nlohmann::json across_tasks_row = find_table(report, "across-tasks")["rows"][1];
  BOOST_TEST(across_tasks_row.at("test") == "wilcoxon");
  BOOST_CHECK_CLOSE(get_number(across_tasks_row, "p_wilcoxon"), 0.5, 1e-9);
}

BOOST_FIXTURE_TEST_CASE(a_config_that_is_incomplete_is_not_ranked, ScratchDirectory) {
  // Of its four configs one is complete; the others have failed, unconverged or missing cells.
  const std::string file = "\"$SOURCE/tests/data/results-v1/stopped.h5\"";
  const nlohmann::json report = run_for_json(*this, "report " + file);
  const nlohmann::json ranked_rows = find_table(report, "leaderboard").at("rows");
  const nlohmann::json unranked_rows = find_table(report, "unranked").at("rows");
  BOOST_REQUIRE(ranked_rows.size() == 1U);
  BOOST_REQUIRE(unranked_rows.size() == 3U);
  BOOST_TEST(contains_substrings(unranked_rows.dump(), {"out of luck"}));
  BOOST_TEST(contains_substrings(
      report.at("warnings").dump(),
      {"incomplete", "8 missing", "2 failed", "2 unconverged", "3 of 4 configs"}));
  BOOST_TEST(
      contains_substrings(run_script("foldgrid report --format csv " + file).err, {"incomplete"}));
  for (const nlohmann::json& row : unranked_rows) {
    const CommandResult command_result = run_script(std::format(
        "foldgrid compare {} {} {}", file, row["config"].dump(), ranked_rows[0]["config"].dump()));
    BOOST_TEST(command_result.status == 2);
    BOOST_TEST(contains_substrings(command_result.err, {"incomplete"}));
  }
}

/// Imports systems `a` and `b` with this 2 x 2 table.
void import_table(const ScratchDirectory& scratch, int both_count, int a_only_count,
                  int b_only_count, int neither_count) {
  std::string table = "config\tid\tgold\tpredicted\n";
  for (int i = 0; i < both_count + a_only_count + b_only_count + neither_count; ++i) {
    const bool is_b_correct = i < both_count || (i >= both_count + a_only_count &&
                                                 i < both_count + a_only_count + b_only_count);
    table += std::format("a\t{0}\tyes\t{1}\nb\t{0}\tyes\t{2}\n", i,
                         i < both_count + a_only_count ? "yes" : "no", is_b_correct ? "yes" : "no");
  }
  scratch.write_file("p.tsv", table);
  scratch.capture_output("foldgrid import r.h5 p.tsv");
}

BOOST_FIXTURE_TEST_CASE(compare_gives_the_table_its_tests_and_its_instances, ScratchDirectory) {
  import_table(*this, 59, 6, 16, 80);
  const nlohmann::json result = run_for_json(*this, "compare r.h5 a b");
  BOOST_TEST(result.at("n") == 161);
  BOOST_TEST(result.at("a_only") == 6);
  BOOST_TEST(result.at("b_only") == 16);
  BOOST_CHECK_SMALL(get_number(result, "difference") + 10.0 / 161, 1e-12);
  BOOST_CHECK_SMALL(get_number(result, "ci_low") + 0.1240, 5e-5);
  BOOST_CHECK_SMALL(get_number(result, "p") - 0.052479, 5e-7);
  BOOST_TEST(result.at("p_mcnemar") == result.at("p"));
  BOOST_TEST(find_table(result, "instances").at("rows").size() == 22U);
  BOOST_CHECK_SMALL(
      get_number(run_for_json(*this, "compare r.h5 a b --test mid-p"), "p") - 0.034690, 5e-7);
  BOOST_TEST(contains_substrings(capture_output("foldgrid compare r.h5 a b"),
                                 {"not significantly", "[-12.40, -0.54]", "Chi-square", "0.033"}));
}

BOOST_FIXTURE_TEST_CASE(a_p_value_is_never_printed_as_zero, ScratchDirectory) {
  import_table(*this, 0, 0, 2000, 0);
  const nlohmann::json result = run_for_json(*this, "compare r.h5 a b");
  BOOST_TEST(get_number(result, "p") > 0);
  BOOST_CHECK_SMALL(get_number(result, "log10_p") + 601.759, 5e-4);
  BOOST_TEST(contains_substrings(capture_output("foldgrid report r.h5"), {"1.7e-602"}));
  BOOST_TEST(
      contains_substrings(capture_output("foldgrid report r.h5 --format csv"), {"1.74196e-602"}));
  BOOST_TEST(contains_substrings(capture_output("foldgrid report r.h5 --format latex"),
                                 {R"(1.7\times10^{-602})"}));
}

BOOST_FIXTURE_TEST_CASE(every_repeat_on_one_test_set_is_tested, ScratchDirectory) {
  // `a` loses 20 instances in the first repeat, and wins 11 others in each of the next two.
  std::string table = "config\trepeat\tid\tgold\tpredicted\n";
  for (int repeat = 0; repeat < 3; ++repeat) {
    for (int i = 0; i < 100; ++i) {
      const bool is_a_incorrect = repeat == 0 && i < 20;
      const bool is_b_incorrect = repeat > 0 && i / 20 == repeat && i % 20 < 11;
      table += std::format("a\t{0}\t{1}\ty\t{2}\nb\t{0}\t{1}\ty\t{3}\n", repeat, i,
                           is_a_incorrect ? "n" : "y", is_b_incorrect ? "n" : "y");
    }
  }
  write_file("p.tsv", table);
  capture_output("foldgrid import r.h5 p.tsv");
  const nlohmann::json result = run_for_json(*this, "compare r.h5 a b");
  BOOST_TEST(result.at("test") == "sign-flip");
  // The two-sided binomial tail of 20 in 42.
  BOOST_CHECK_SMALL(get_number(result, "p") - 0.877614, 5e-7);
  BOOST_TEST(get_number(result, "ci_low") < get_number(result, "difference"));
  BOOST_TEST(get_number(result, "difference") < get_number(result, "ci_high"));
}

BOOST_AUTO_TEST_CASE(a_table_for_a_paper_never_mixes_settings_along_features) {
  // The best setting has no ablations, and the other is no better than the majority baseline.
  const SmallGrid grid(
      "[[model]]\nlearner = 'decision-list'\n"
      "[[model]]\nlearner = 'decision-list'\nmin_count = 99\nablation = { mode = ['drop-one'] }");
  grid.capture_output("foldgrid run g.toml -o r.h5");
  const nlohmann::json rows =
      find_table(run_for_json(grid, "report r.h5 --rows features"), "paper")["rows"];
  BOOST_REQUIRE(rows.size() == 3U);
  BOOST_CHECK_SMALL(get_number(rows[1], "accuracy") - get_number(rows[0], "accuracy") -
                        get_number(rows[1], "accuracy_difference"),
                    1e-12);
}

BOOST_AUTO_TEST_CASE(nothing_substitutes_for_the_baseline_of_a_table_for_a_paper) {
  const SmallGrid grid(
      "[[model]]\nlearner = 'decision-list'\nablation = { mode = ['drop-one'] }\n"
      "[[task]]\nname = 's'\ntrain = 't.tsv'\nlabel = 'label'\nfeatures = { z = 'part' }");
  grid.capture_output("foldgrid run g.toml -o r.h5");
  const nlohmann::json rows = find_table(
      run_for_json(grid, "report r.h5 --rows task --baseline features=-z"), "paper")["rows"];
  BOOST_REQUIRE(rows.size() == 2U);
  BOOST_TEST(rows[0].contains("accuracy_difference"));
  BOOST_TEST(!rows[1].contains("accuracy_difference"));
}

BOOST_FIXTURE_TEST_CASE(a_baseline_outside_the_selection_has_no_rank, ExampleResults) {
  const nlohmann::json rows = find_table(
      run_for_json(*this,
                   "report r.h5 --select svm --baseline alpha=0.1,ordering=type,features=all"),
      "leaderboard")["rows"];
  BOOST_TEST(rows.back().at("verdict") == "baseline");
  BOOST_TEST(!rows.back().contains("rank"));
}

BOOST_FIXTURE_TEST_CASE(a_report_that_does_not_fit_on_the_disk_is_not_left_half_written,
                        ExampleResults) {
  BOOST_TEST(run_script("ulimit -f 4; foldgrid report r.h5 -o all.csv").status == 1);
  BOOST_TEST(!exists(get_path() / "all.csv"));
}

BOOST_FIXTURE_TEST_CASE(csv_warns_of_the_rows_that_it_leaves_out, ExampleResults) {
  const std::string command = "foldgrid report r.h5 --table leaderboard --format csv";
  BOOST_TEST(contains_substrings(run_script(command + " --top 3").err, {"leaderboard", "--top"}));
  BOOST_TEST(!run_script(command).err.contains("--top"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
