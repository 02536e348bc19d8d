#include "tests/cluster/scenario.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(ranks_test)

BOOST_AUTO_TEST_CASE(ranks_divide_the_cells_and_only_rank_0_prints) {
  const ScratchDirectory scratch;
  run_scenario(scratch, R"(
    write_sweep 400 3
    write_reference
    mpirun -np 3 foldgrid run sweep.toml --threads 2 >first.log 2>&1
    expect_reference_predictions results/sweep.h5
    mpirun -np 2 foldgrid run sweep.toml >again.log 2>&1)");
  const std::string log = scratch.read_text("first.log");
  BOOST_TEST(contains_substrings(log, {"78 cells to compute, 0 stored; 3 ranks, 6 threads"}));
  BOOST_TEST(count_occurrences(log, "computed 78 cells") == 1U);
  BOOST_TEST(
      contains_substrings(scratch.read_text("again.log"), {"0 cells to compute, 78 stored"}));
}

BOOST_AUTO_TEST_CASE(
    memory_growth_is_bounded_for_ten_times_the_cells,
    *needs_tool("GNU time and a build without sanitizers",
                "env time -f %M true && ! ldd \"$(command -v foldgrid)\" | grep asan")) {
  const std::vector<TsvRow> rows =
      parse_tsv(ScratchDirectory().capture_output("\"$SOURCE/tests/cluster/growth.sh\" 3"));
  BOOST_TEST_REQUIRE(rows.size() == 4U);
  const auto compute_increase = [&](std::size_t run_index, const std::string& column) {
    return std::stod(rows[2 + run_index].at(column)) - std::stod(rows[run_index].at(column));
  };
  BOOST_TEST(compute_increase(0, "rank_0_mb") < 6);
  BOOST_TEST(compute_increase(0, "other_ranks_mb") < 3);
  BOOST_TEST(compute_increase(1, "rank_0_mb") < 10);
  BOOST_TEST(rows[2].at("files") == "1");
}

BOOST_AUTO_TEST_CASE(bad_input_is_reported_once_with_status_2) {
  const ScratchDirectory scratch;
  const std::string log = run_scenario(scratch, R"(
    write_sweep 40 2
    sed -i 's/label = "label"/label = "lable"/' sweep.toml
    expect_status 2 mpirun -np 3 foldgrid run sweep.toml 2>&1
    expect_status 2 mpirun -np 3 foldgrid run absent.toml 2>&1
    expect_status 2 mpirun -np 3 foldgrid run sweep.toml --rank-timeout 0 2>&1
    expect_status 2 mpirun -np 3 foldgrid run sweep.toml --thread 2 2>&1
    expect_status 2 env PMIX_RANK=1 foldgrid export 2>/dev/null)");
  BOOST_TEST(
      contains_substrings(log, {"sweep.toml:4", "lable", "absent.toml",
                                "--rank-timeout is 0, expected", "unknown option --thread"}));
  BOOST_TEST(count_occurrences(log, "error: ") == 4U);
}

BOOST_AUTO_TEST_CASE(the_launcher_of_another_mpi_is_rejected_by_rank_0) {
  const ScratchDirectory scratch;
  const std::string log = run_scenario(scratch, R"(
    write_sweep 40 2
    expect_status 2 env PMI_RANK=0 PMI_SIZE=2 foldgrid run sweep.toml 2>&1
    PMI_RANK=1 PMI_SIZE=2 foldgrid run sweep.toml 2>&1
    test ! -e results)");
  BOOST_TEST(count_occurrences(log, "another MPI") == 1U);
}

BOOST_AUTO_TEST_CASE(threads_pinned_to_one_core_get_a_warning,
                     *needs_tool("two cores",
                                 "(($(nproc) > 1)) && test -z \"${SLURM_JOB_ID:-}\"")) {
  const ScratchDirectory scratch;
  const std::string log = run_scenario(scratch, R"(
    write_sweep 40 2
    mpirun -np 1 --bind-to hwthread foldgrid run sweep.toml --threads 2 2>&1)");
  BOOST_TEST(contains_substrings(log, {"warning:", "pinned to 1 of", "--bind-to none"}));
}

BOOST_AUTO_TEST_CASE(a_job_that_leaves_nodes_idle_gets_a_warning) {
  const std::string log = run_scenario(ScratchDirectory(), R"(
    write_sweep 40 2
    SLURM_JOB_NUM_NODES=3 env -u SLURM_STEP_ID foldgrid run sweep.toml 2>&1)");
  BOOST_TEST(contains_substrings(log, {"warning: this job has 3 nodes", "srun --mpi=pmix"}));
}

BOOST_AUTO_TEST_CASE(a_write_error_on_a_worker_fails_the_run_which_can_be_resumed) {
  const ScratchDirectory scratch;
  const std::string log = run_scenario(scratch, R"(
    write_sweep 400 3
    write_reference
    start_ranks_on_fifo 2 -o out.h5 --threads 1
    prlimit --pid "${rank_pids[1]}" --fsize=100
    write_grid_to_fifo
    expect_status 1 wait "$launcher_pid"
    foldgrid run sweep.toml -o out.h5 >/dev/null
    expect_reference_predictions out.h5
    cat run.log)");
  BOOST_TEST(contains_substrings(log, {"error: rank 1 on ", "out.h5.logs"}));
  BOOST_TEST(count_occurrences(log, "error: ") == 1U);
}

BOOST_AUTO_TEST_CASE(a_heartbeat_timeout_reports_the_rank) {
  const ScratchDirectory scratch;
  const std::string log = run_scenario(scratch, R"(
    write_sweep 400 3
    for rank in 0 1; do
      start_ranks_on_fifo 2 -o out.h5 --threads 1 --rank-timeout 2
      kill -STOP "${rank_pids[rank]}"
      write_grid_to_fifo
      wait_until grep -q "timed out: no message" run.log
      kill -KILL "${rank_pids[rank]}" || true
      if wait "$launcher_pid"; then fail "expected a nonzero exit status"; fi
      cat run.log
    done)");
  BOOST_TEST(contains_substrings(
      log, {"error: rank 0 timed out: no message for 2 s", "error: rank 1 on "}));
}

BOOST_AUTO_TEST_CASE(a_waiting_rank_sleeps) {
  const ScratchDirectory scratch;
  const std::string cpu_percent = run_scenario(scratch, R"sh(
    write_sweep 40 2
    start_ranks_on_fifo 2 -o out.h5
    get_cpu_ticks() { awk '{ print $14 + $15 }' "/proc/${rank_pids[1]}/stat"; }
    start_ticks=$(get_cpu_ticks)
    sleep 2
    echo $((($(get_cpu_ticks) - start_ticks) * 100 / (2 * $(getconf CLK_TCK))))
    write_grid_to_fifo
    wait "$launcher_pid")sh");
  BOOST_TEST(std::stoi(cpu_percent) < 5);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
