#include "tests/cluster/scenario.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(interruption_test)

BOOST_AUTO_TEST_CASE(a_signal_to_any_rank_stops_the_run_and_saves_its_cells) {
  const ScratchDirectory scratch;
  run_scenario(scratch, R"sh(
    write_sweep
    write_reference
    for parameters in "0 INT" "0 TERM" "2 USR1"; do
      read -r rank_count signal <<<"$parameters"
      start_ranks "$rank_count" sweep.toml -o "$signal.h5" --threads 1
      suspend_after_first_cell "$signal.h5"
      kill "-$signal" "${rank_pids[-1]}"
      resume_ranks
      kill "-$signal" "${rank_pids[-1]}" || true
      expect_status 75 wait "$launcher_pid"
      remaining=$(sed -n 's/.* computed and \([0-9]*\) left.*/\1/p' run.log)
      ((remaining > 0 && remaining < 260)) || fail "$remaining cells remain, expected 1 to 259"
      foldgrid run sweep.toml -o "$signal.h5" >again.log 2>&1
      grep -q "computed $remaining cell" again.log || fail "expected $remaining computed cells"
      expect_reference_predictions "$signal.h5"
    done)sh");
  BOOST_TEST(contains_substrings(scratch.read_text("run.log"), {"run the same command again"}));
}

BOOST_AUTO_TEST_CASE(a_signal_does_not_wait_for_input_to_be_read) {
  const ScratchDirectory scratch;
  const std::string log = run_scenario(scratch, R"sh(
    for rank_count in 0 2; do
      start_ranks_on_fifo "$rank_count"
      kill -TERM "${rank_pids[-1]}"
      expect_status 75 wait "$launcher_pid"
      cat run.log
    done)sh");
  BOOST_TEST(count_occurrences(log, "before any cell was computed") == 2U);
}

BOOST_AUTO_TEST_CASE(status_and_report_flag_incomplete_results_during_a_run_and_after_a_stop) {
  const ScratchDirectory scratch;
  run_scenario(scratch, R"sh(
    write_sweep
    start_ranks 0 sweep.toml -o out.h5 --threads 1
    suspend_after_first_cell out.h5
    capture_reports() {
      foldgrid status out.h5 >"status.$1" && foldgrid report out.h5 >"report.$1" 2>&1
    }
    capture_reports during
    kill -USR1 "$launcher_pid"
    resume_ranks
    expect_status 75 wait "$launcher_pid"
    capture_reports after)sh");
  BOOST_TEST(contains_substrings(scratch.read_text("status.during"),
                                 {"running", "left, of 260", "time left"}));
  BOOST_TEST(
      contains_substrings(scratch.read_text("status.after"), {"incomplete", "left, of 260"}));
  BOOST_TEST(contains_substrings(scratch.read_text("report.during"), {"ncomplete"}));
  BOOST_TEST(contains_substrings(scratch.read_text("report.after"), {"ncomplete"}));
}

BOOST_AUTO_TEST_CASE(a_run_resumes_correctly_after_sigkill_to_a_single_process) {
  BOOST_TEST(contains_substrings(
      ScratchDirectory().capture_output("$SOURCE/tests/cluster/kills.sh 8 0 1"), {"8 kills"}));
}

BOOST_AUTO_TEST_CASE(a_run_resumes_correctly_after_sigkill_to_one_rank) {
  BOOST_TEST(contains_substrings(
      ScratchDirectory().capture_output("$SOURCE/tests/cluster/kills.sh 3 2 1"), {"3 kills"}));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
