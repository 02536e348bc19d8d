#include <algorithm>

#include "tests/e2e/small_sweep.hpp"
#include "tests/support/checks.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(edited_grid_test)

struct CompletedSweep : SmallSweep {
  CompletedSweep() {
    BOOST_TEST_REQUIRE(contains_substrings(run_grid(), {" 27 cells to compute"}));
    first_predictions = export_predictions();
  }

  [[nodiscard]] bool matches_clean_run() const {
    scratch.capture_output("rm -f fresh.h5");
    run_grid("fresh.h5");
    return export_predictions() == export_predictions("fresh.h5");
  }

  [[nodiscard]] long count_earlier_configs() const {
    return std::ranges::count_if(
        export_metrics(), [](const TsvRow& row) { return row.at("origin") == "earlier-grid"; });
  }

  std::string first_predictions;
};

BOOST_FIXTURE_TEST_CASE(an_unchanged_grid_leaves_the_file_untouched, CompletedSweep) {
  const std::string original_bytes = scratch.read_text("r.h5");
  BOOST_TEST(contains_substrings(run_grid(), {" 0 cells to compute"}));
  BOOST_TEST((scratch.read_text("r.h5") == original_bytes));
  BOOST_TEST(list_results_files() == "r.h5");
}

// If the predictions differ, a change to a learner has not raised its `version`.
BOOST_FIXTURE_TEST_CASE(released_cells_are_reused_only_while_they_are_valid, ScratchDirectory) {
  capture_output(R"(cp "$SOURCE"/tests/data/results-v1/{learners,unfitted,fitted,binned}* .)");
  // Every SVM has a new version: 36 of the first two grids' 66 configs, and all of fitted.toml.
  // That release also fitted bins on test rows: in 28 decision lists of learners.toml, and in 12 of
  // the 14 per task of binned.toml. On its fixed test set, only the 6 that train on half are stale.
  for (const auto& [name, expected] : {std::pair{"learners", " 192 cells to compute, 6 stored"},
                                       {"unfitted", " 108 cells to compute, 90 stored"},
                                       {"fitted", " 56 cells to compute, 4 stored"},
                                       {"binned", " 42 cells to compute, 18 stored"}}) {
    const std::string grid = name;
    const std::string command = "foldgrid run " + grid + ".toml -o ";
    BOOST_TEST(contains_substrings(capture_output(command + grid + ".h5 2>&1"), {expected}));
    capture_output("rm -f fresh.h5; " + command + "fresh.h5");
    BOOST_TEST((capture_output("foldgrid export " + grid + ".h5 predictions") ==
                capture_output("foldgrid export fresh.h5 predictions")));
  }
}

BOOST_FIXTURE_TEST_CASE(one_more_alpha_runs_only_its_cells, CompletedSweep) {
  model = "alpha = [0.1, 0.2, 0.5]\n";
  BOOST_TEST(contains_substrings(run_grid(), {" 12 cells to compute", "4 configs added"}));
  BOOST_TEST(matches_clean_run());
  BOOST_TEST(list_results_files() == "r.h5");
}

BOOST_FIXTURE_TEST_CASE(an_edited_feature_reruns_only_the_cells_that_use_it, CompletedSweep) {
  features = "a = 'prefix(x, 2)'\nb = 'y'\nc = 'z'\n";
  BOOST_TEST(contains_substrings(run_grid(), {" 18 cells to compute", "\"a\" changed", "r.1.h5"}));
  BOOST_TEST(matches_clean_run());
  BOOST_TEST((export_predictions() != first_predictions));
  BOOST_TEST((export_predictions("r.1.h5") == first_predictions));

  features = "a = 'x'\nb = 'y'\nc = 'z'\n";
  BOOST_TEST(contains_substrings(run_grid(), {"r.2.h5"}));
  BOOST_TEST((export_predictions("r.1.h5") == first_predictions));
}

BOOST_FIXTURE_TEST_CASE(edited_data_or_another_seed_reruns_everything, CompletedSweep) {
  scratch.capture_output("sed -i '2s/L.$/L9/' data.csv");
  BOOST_TEST(contains_substrings(run_grid(), {" 27 cells to compute", "labels", "r.1.h5"}));
  tasks = "seed = 2\n" + tasks;
  BOOST_TEST(contains_substrings(run_grid(), {" 27 cells to compute", "seed", "r.2.h5"}));
  BOOST_TEST(matches_clean_run());
}

BOOST_FIXTURE_TEST_CASE(a_new_type_reuses_the_full_set_as_its_ablation, CompletedSweep) {
  features += "d = 'x & y'\n";
  BOOST_TEST(contains_substrings(run_grid(), {" 24 cells to compute", "\"d\" is new"}));
  BOOST_TEST(matches_clean_run());
}

BOOST_FIXTURE_TEST_CASE(more_repeats_run_alone_and_fewer_keep_a_copy, CompletedSweep) {
  folds = "repeats = 2\n";
  BOOST_TEST(contains_substrings(run_grid(), {" 27 cells to compute, 27 stored"}));
  BOOST_TEST(matches_clean_run());
  BOOST_TEST(list_results_files() == "r.h5");
  folds = "";
  BOOST_TEST(contains_substrings(run_grid(), {" 0 cells to compute", "r.1.h5"}));
  BOOST_TEST((export_predictions() == first_predictions));
}

BOOST_FIXTURE_TEST_CASE(a_renamed_set_or_type_reruns_nothing, CompletedSweep) {
  ablation = "sets = { one = ['a'] }\n";
  run_grid();
  ablation = "sets = { uno = ['a'] }\n";
  BOOST_TEST(contains_substrings(run_grid(), {" 0 cells to compute", "renamed"}));
  BOOST_TEST(export_metrics("--select features=uno").size() == 2U);
  BOOST_TEST(list_results_files() == "r.h5");
  features = "a = 'x'\nb = 'y'\ncc = 'z'\n";
  BOOST_TEST(contains_substrings(run_grid(), {" 0 cells to compute"}));
}

BOOST_FIXTURE_TEST_CASE(configs_that_leave_stay_and_come_back, CompletedSweep) {
  model = "alpha = 0.1\n";
  BOOST_TEST(
      contains_substrings(run_grid(), {" 0 cells to compute", "4 configs no longer in the grid"}));
  BOOST_TEST(count_earlier_configs() == 4);
  model = "alpha = [0.1, 0.5]\n";
  BOOST_TEST(contains_substrings(run_grid(), {" 0 cells to compute"}));
  BOOST_TEST((export_predictions() == first_predictions));
  BOOST_TEST(list_results_files() == "r.h5");
}

BOOST_FIXTURE_TEST_CASE(a_config_that_left_is_dropped_once_its_name_is_stale, CompletedSweep) {
  model = "alpha = 0.1\n";
  features = "a = 'prefix(x, 2)'\nb = 'y'\nc = 'z'\n";
  run_grid();
  BOOST_TEST(count_earlier_configs() == 1);
  BOOST_TEST(export_metrics("--select alpha=0.5").at(0).at("features") == "-a");

  features += "d = 'x & y'\n";
  BOOST_TEST(contains_substrings(run_grid(), {"r.2.h5"}));
  BOOST_TEST(count_earlier_configs() == 0);
}

BOOST_FIXTURE_TEST_CASE(a_redefined_order_is_not_mixed_with_the_earlier_one_of_that_name,
                        CompletedSweep) {
  ablation = "";
  model = "ordering = 'fixed'\nalpha = [0.1, 0.5]\ntype_order = { mine = 'a > b > c' }\n";
  run_grid();
  model = "ordering = 'fixed'\nalpha = 0.1\ntype_order = { mine = 'c > b > a' }\n";
  BOOST_TEST(contains_substrings(run_grid(),
                                 {" 3 cells to compute", "type_order=mine changed", "r.1.h5"}));
  BOOST_TEST(export_metrics("--select ordering=fixed").size() == 1U);
}

BOOST_FIXTURE_TEST_CASE(tasks_come_go_and_are_renamed, CompletedSweep) {
  tasks += make_task_block("a");
  BOOST_TEST(contains_substrings(run_grid(), {" 27 cells to compute, 27 stored", "\"a\" is new"}));
  BOOST_TEST(matches_clean_run());

  tasks = make_task_block("u");
  model = "alpha = [0.1, 0.5, 1]\n";
  BOOST_TEST(
      contains_substrings(run_grid(), {" 12 cells to compute", "\"t\" is no longer in the grid"}));
  BOOST_TEST(count_earlier_configs() == 18);
  BOOST_TEST(
      (scratch.capture_output("foldgrid export r.h5 predictions --task t") == first_predictions));
  run_grid("u.h5");
  BOOST_TEST((scratch.capture_output("foldgrid export r.h5 predictions --task u") ==
              export_predictions("u.h5")));
  BOOST_TEST(list_results_files() == "r.h5");
}

BOOST_FIXTURE_TEST_CASE(compare_names_what_would_complete_an_import, CompletedSweep) {
  scratch.capture_output(
      R"(foldgrid export r.h5 predictions --select majority | sed s/majority/mine/ >p.tsv
                    foldgrid import r.h5 p.tsv)");
  folds = "repeats = 2\n";
  run_grid();
  BOOST_TEST(contains_substrings(scratch.run_script("foldgrid compare r.h5 mine majority").err,
                                 {"import its"}));
}

BOOST_FIXTURE_TEST_CASE(a_full_disk_is_named_and_loses_nothing, CompletedSweep) {
  const CommandResult run_result = scratch.run_script(
      "sed -i 's/0.5]/0.5, 1]/' g.toml; ulimit -f 8; foldgrid run g.toml -o r.h5");
  BOOST_TEST(run_result.status == 1);
  BOOST_TEST(contains_substrings(run_result.err, {"cannot write r.h5", "free disk space"}));
  BOOST_TEST((export_predictions() == first_predictions));
  BOOST_TEST(list_results_files() == "r.h5");
}

BOOST_FIXTURE_TEST_CASE(an_unwritable_path_is_named, CompletedSweep) {
  const CommandResult run_result = scratch.run_script("foldgrid run g.toml -o data.csv/r.h5");
  BOOST_TEST(run_result.status == 1);
  BOOST_TEST(
      contains_substrings(run_result.err, {"cannot write data.csv/r.h5", "writable directory"}));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
