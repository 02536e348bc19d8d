#include <atomic>
#include <thread>

#include "core/random.hpp"
#include "core/stop.hpp"
#include "store/status.hpp"
#include "tests/store/sweep.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/scratch.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(writer_test)

struct ResultsFixture {
  ScratchDirectory scratch;
  std::filesystem::path file = scratch.get_path() / "r.h5";
  Sweep sweep;
};

BOOST_AUTO_TEST_CASE(cells_read_back_from_logs_from_the_file_and_from_both) {
  Random random{7};
  for (const std::uint32_t label_count : {2U, 17U, 255U, 256U, 257U, 3000U}) {
    const auto draw_index = [&](std::uint32_t bound) {
      return narrow<std::uint32_t>(random.draw_index(bound));
    };
    const Sweep sweep({.instance_count = 400 + draw_index(3000),
                       .label_count = label_count,
                       .fold_count = 1 + draw_index(6),
                       .repeat_count = 1 + draw_index(3),
                       .config_count = 2 + draw_index(40),
                       .group_size = label_count % 2 == 0 ? 1U : 37U,
                       .seed = label_count});
    const ScratchDirectory scratch;
    const auto file = scratch.get_path() / "r.h5";
    const std::size_t step_cell_count = sweep.cell_count / 3;
    sweep.run_partially(file, step_cell_count);
    BOOST_TEST(sweep.verify_results(Results(file)) == step_cell_count);
    sweep.run_partially(file, step_cell_count);
    BOOST_TEST(sweep.verify_results(Results(file)) == 2 * step_cell_count);
    sweep.run_to_completion(file);
    BOOST_TEST(sweep.verify_results(Results(file)) == sweep.cell_count);
    BOOST_TEST(list_file_names(scratch.get_path()) == "r.h5 ");
  }
}

BOOST_FIXTURE_TEST_CASE(rerun_without_missing_cells_does_not_modify_file, ResultsFixture) {
  sweep.run_to_completion(file);
  const std::string original_bytes = scratch.read_text("r.h5");
  sweep.run_to_completion(file);
  BOOST_TEST((scratch.read_text("r.h5") == original_bytes));
  BOOST_TEST(list_file_names(scratch.get_path()) == "r.h5 ");
}

BOOST_FIXTURE_TEST_CASE(failed_cells_are_retried_only_on_request, ResultsFixture) {
  sweep.run_to_completion(file);
  {
    Writer writer(file);
    const RunPlan plan = sweep.begin(writer);
    BOOST_TEST(plan.missing_count == 0U);
    BOOST_TEST(plan.failed_count == 4U);
    BOOST_TEST(plan.done_count == 20U);
  }
  Writer writer(file);
  const RunPlan plan = sweep.begin(writer, true);
  BOOST_TEST_REQUIRE(plan.missing_count == 4U);
  const CellRef unconverged_cell = sweep.list_missing_cells(plan)[1];
  CellLog log(plan.log_descriptor, 0);
  log.append(unconverged_cell, 0, {Outcome::kFailed, "worse"});
  log.close();
  writer.finish(1);

  const Results results(file);
  BOOST_TEST(results.get_reason(unconverged_cell.config, unconverged_cell.split) == "worse");
  for (const std::uint32_t i : get_test_indices(sweep.get_task().folds, unconverged_cell.split)) {
    BOOST_TEST((results.read_predictions(unconverged_cell.config, 0)[i] == kNoLabel));
  }
}

BOOST_FIXTURE_TEST_CASE(predictions_are_read_after_reason_of_any_length, ResultsFixture) {
  Writer writer(file);
  const RunPlan plan = sweep.begin(writer);
  const std::vector<CellRef> cells = sweep.list_missing_cells(plan, 6);
  CellLog log(plan.log_descriptor, 0);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    log.append(cells[i], 0,
               {Outcome::kUnconverged, std::string(200 * i, 'x'),
                sweep.make_result(cells[i]).predictions});
  }
  log.close();

  const Results results(file);
  for (const CellRef& cell : cells) {
    const std::vector<LabelId> predictions =
        results.read_predictions(cell.config, cell.split.repeat);
    std::vector<LabelId> fold_predictions;
    for (const std::uint32_t i : get_test_indices(sweep.get_task().folds, cell.split))
      fold_predictions.push_back(predictions[i]);
    BOOST_TEST((fold_predictions == sweep.make_result(cell).predictions));
  }
}

BOOST_FIXTURE_TEST_CASE(backup_of_stale_cells_includes_logged_cells, ResultsFixture) {
  sweep.run_partially(file, 5);
  sweep.run_partially(file, 5);
  Writer writer(file);
  const RunPlan plan = Sweep({.seed = 2}).begin(writer);
  BOOST_TEST(plan.missing_count == sweep.cell_count);
  BOOST_TEST(contains_substrings(plan.changes.back(), {"10", "r.1.h5"}));
  BOOST_TEST(sweep.verify_results(Results(scratch.get_path() / "r.1.h5")) == 10U);
}

BOOST_FIXTURE_TEST_CASE(symlink_and_permissions_are_preserved, ResultsFixture) {
  using std::filesystem::perms;
  sweep.run_partially(file, 5);
  permissions(file, perms::owner_read | perms::owner_write);
  create_symlink(file, scratch.get_path() / "link.h5");
  BOOST_TEST(sweep.verify_results(Results(scratch.get_path() / "link.h5")) == 5U);
  sweep.run_to_completion(scratch.get_path() / "link.h5");
  BOOST_TEST(is_symlink(scratch.get_path() / "link.h5"));
  BOOST_TEST(sweep.verify_results(Results(file)) == sweep.cell_count);
  BOOST_TEST((status(file).permissions() == (perms::owner_read | perms::owner_write)));
}

BOOST_AUTO_TEST_CASE(padding_for_one_long_id_is_compressed) {
  Sweep sweep({.instance_count = 2000});
  sweep.tasks[0].task->instances.ids[5] = std::string(5000, 'x');
  const ScratchDirectory scratch;
  sweep.run_to_completion(scratch.get_path() / "r.h5");
  BOOST_TEST(sweep.verify_results(Results(scratch.get_path() / "r.h5")) == sweep.cell_count);
  BOOST_TEST(file_size(scratch.get_path() / "r.h5") < 500'000U);
}

BOOST_FIXTURE_TEST_CASE(snapshot_is_unaffected_by_merge, ResultsFixture) {
  sweep.run_partially(file, 7);
  const Results old_results(file);
  sweep.run_to_completion(file);
  BOOST_TEST(sweep.verify_results(old_results) == 7U);
}

BOOST_FIXTURE_TEST_CASE(readers_that_race_with_merges_never_lose_a_cell, ResultsFixture) {
  sweep.run_partially(file, 1);
  std::atomic<bool> is_finished = false;
  const std::jthread writer([&] {
    for (std::size_t i = 1; i < sweep.cell_count; ++i) sweep.run_partially(file, 1);
    sweep.run_to_completion(file);
    is_finished = true;
  });
  for (std::size_t previous_count = 1; !is_finished;) {
    const std::size_t cell_count = sweep.verify_results(Results(file));
    BOOST_TEST(cell_count >= previous_count);
    previous_count = cell_count;
  }
}

BOOST_FIXTURE_TEST_CASE(status_counts_cells_and_names_the_writer, ResultsFixture) {
  {
    Writer writer(file);
    BOOST_TEST(read_status(file).writer.has_value());
    const RunPlan plan = sweep.begin(writer);
    sweep.log_cells(plan, sweep.list_missing_cells(plan, 10));
    BOOST_TEST(contains_substrings(read_status(file).writer.value(), {std::to_string(getpid())}));
  }
  const Status status = read_status(file);
  BOOST_TEST(!status.writer);
  BOOST_TEST(status.cell_counts.done_count == 7U);
  BOOST_TEST(status.cell_counts.failed_count == 2U);
  BOOST_TEST(status.cell_counts.unconverged_count == 1U);
  BOOST_TEST(status.cell_counts.missing_count == 14U);
  BOOST_TEST(status.tasks.at(0).complete_config_count == 1U);
  BOOST_TEST(status.failure_groups.at(0).reason == "out of luck");
  BOOST_TEST(contains_substrings(status.failure_groups.at(0).example, {"svm,c=2,", "fold 0"}));
}

BOOST_FIXTURE_TEST_CASE(warnings_and_copy_sets_are_stored_and_refreshed, ResultsFixture) {
  RaggedArray<std::uint32_t>& copy_sets = sweep.tasks[0].task->instances.copy_sets;
  std::vector<std::string>& warnings = sweep.tasks[0].warnings;
  const auto check_rerun = [&] {
    sweep.run_to_completion(file);
    const Results results(file);
    BOOST_TEST((results.get_instances(0).copy_sets == copy_sets));
    BOOST_TEST((results.get_tasks()[0].warnings == warnings));
    BOOST_TEST(sweep.verify_results(results) == sweep.cell_count);
  };
  copy_sets.add_row(std::array{0U, 5U, 39U});
  check_rerun();
  copy_sets.add_row(std::array{1U, 2U});
  check_rerun();
  warnings = {"first", "zweite Warnung: ä\nwith two lines"};
  check_rerun();
  copy_sets = {};
  warnings.clear();
  check_rerun();
}

// These files are never regenerated. Their keys match no learner, so a run recomputes their cells,
// and must back up the stored ones.
BOOST_FIXTURE_TEST_CASE(version_1_files_are_read_and_resumed, ResultsFixture) {
  const std::filesystem::path& directory = scratch.get_path();
  copy(get_source_directory() / "tests/data/results-v1", directory,
       std::filesystem::copy_options::recursive);
  using enum StoredParameters;
  BOOST_TEST(sweep.verify_results(Results(directory / "finished.h5"), kBiasAndC) ==
             sweep.cell_count);

  const Sweep wide_sweep({.label_count = 300});
  BOOST_TEST(wide_sweep.verify_results(Results(directory / "stopped.h5"), kBiasAndC) == 16U);
  wide_sweep.run_partially(directory / "stopped.h5", 0);
  BOOST_TEST(wide_sweep.verify_results(Results(directory / "stopped.1.h5"), kBiasAndC) == 16U);
  wide_sweep.run_to_completion(directory / "stopped.h5");
  BOOST_TEST(wide_sweep.verify_results(Results(directory / "stopped.h5")) == wide_sweep.cell_count);
}

BOOST_FIXTURE_TEST_CASE(stop_request_aborts_large_merge, ResultsFixture) {
  const Sweep large_sweep({.instance_count = 50'000, .config_count = 50});
  {
    Writer writer(file);
    const RunPlan plan = large_sweep.begin(writer);
    large_sweep.log_cells(plan, large_sweep.list_missing_cells(plan));
    request_stop();
    BOOST_CHECK_THROW(writer.finish(plan.missing_count), StopException);
    clear_stop_request();
  }
  BOOST_TEST(large_sweep.verify_results(Results(file)) == large_sweep.cell_count);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
