#include "tests/cluster/slurm_scenario.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(scaling_test)

BOOST_AUTO_TEST_CASE(cells_that_are_split_by_label_do_not_depend_on_the_rank_count) {
  const std::string log = run_scenario(ScratchDirectory(), R"sh(
    write_label_sweep 6000 300 4
    sed -i 's/^c = 10/c = [0.1, 10]/' sweep.toml
    write_reference
    for rank_count in 2 7 32; do
      mpirun -np "$rank_count" --bind-to none \
        foldgrid run sweep.toml -o "$rank_count.h5" --threads 1 >run.log 2>&1
      expect_reference_predictions "$rank_count.h5"
      test ! -e "$rank_count.h5.logs"
      cat run.log
    done)sh");
  BOOST_TEST(count_occurrences(log, "split by label") == 3U);
  BOOST_TEST(count_occurrences(log, "computed 12 cells") == 3U);
}

BOOST_AUTO_TEST_CASE(an_unfinished_cell_resumes_on_any_number_of_ranks) {
  const ScratchDirectory scratch;
  const std::string log = run_scenario(scratch, R"sh(
    write_label_sweep 12000 800
    write_reference
    for parameters in "0 KILL 3" "3 USR1 0"; do
      read -r first_count signal second_count <<<"$parameters"
      start_ranks "$first_count" sweep.toml -o "$signal.h5" --threads 1
      suspend_when has_checkpoint "$signal.h5"
      kill "-$signal" "${rank_pids[@]}"
      resume_ranks
      if wait "$launcher_pid"; then fail "expected an interrupted run"; fi
      foldgrid status "$signal.h5"
      start_ranks "$second_count" sweep.toml -o "$signal.h5" --threads 2
      wait "$launcher_pid"
      cat run.log
      expect_reference_predictions "$signal.h5"
      test ! -e "$signal.h5.logs"
    done)sh");
  BOOST_TEST(count_occurrences(log, "resuming 1 cell from checkpoints") == 2U);
  BOOST_TEST(count_occurrences(log, "incomplete, and no run is active") == 2U);
}

BOOST_AUTO_TEST_CASE(the_checkpoint_of_an_edited_config_is_not_used) {
  const ScratchDirectory scratch;
  const std::string log = run_scenario(scratch, R"sh(
    write_label_sweep 12000 800
    start_ranks 0 sweep.toml -o out.h5 --threads 1
    suspend_when has_checkpoint out.h5
    kill -KILL "$launcher_pid"
    wait "$launcher_pid" || true
    sed -i 's/^c = 10/c = 0.01/' sweep.toml
    write_reference
    foldgrid run sweep.toml -o out.h5 2>&1
    expect_reference_predictions out.h5
    test ! -e out.h5.logs)sh");
  BOOST_TEST(count_occurrences(log, "from checkpoints") == 0U);
}

BOOST_AUTO_TEST_CASE(split_cells_resume_correctly_after_sigkill_to_one_rank) {
  BOOST_TEST(contains_substrings(
      ScratchDirectory().capture_output("$SOURCE/tests/cluster/kills.sh 3 2 1 300"), {"3 kills"}));
}

BOOST_AUTO_TEST_CASE(notices_and_errors_do_not_depend_on_the_reading_threads) {
  const ScratchDirectory scratch;
  run_scenario(scratch, R"sh(
    write_sweep 300 3
    for task in 1 2 3 4 5 6; do
      head -n $((task * 40)) data.tsv | awk '{ print } NR > 1 && NR < 9 { print }' >"$task.tsv"
      printf '[[task]]\nname = "t%s"\ntrain = "%s.tsv"\nlabel = "label"\n' "$task" "$task"
    done >>sweep.toml
    write_reference
    foldgrid run sweep.toml -o parallel.h5 --threads 4 >/dev/null 2>parallel.log
    expect_reference_predictions parallel.h5
    diff <(grep warning: reference.log | grep task) <(grep warning: parallel.log | grep task)
    rm 3.tsv 5.tsv
    expect_status 2 foldgrid run sweep.toml --threads 4 2>error.log)sh");
  BOOST_TEST(contains_substrings(scratch.read_text("parallel.log"), {"task \"t6\""}));
  BOOST_TEST(contains_substrings(scratch.read_text("error.log"), {"3.tsv"}));
}

BOOST_AUTO_TEST_CASE(check_advises_a_job_size_and_submit_warns_beyond_it) {
  const ScratchDirectory scratch;
  run_scenario(scratch, R"sh(
    write_sweep 40 2
    foldgrid check sweep.toml --threads 8 >small.txt
    write_label_sweep 20000 2000 16
    foldgrid check sweep.toml --threads 8 >large.txt
    mkdir bin
    printf '#!/bin/sh\necho 64; echo 32\n' >bin/sinfo
    printf '#!/bin/sh\n' >bin/squeue
    chmod +x bin/*
    submit() { PATH=$PWD/bin:$PATH foldgrid submit sweep.toml --dry-run "$@" 2>&1 >/dev/null; }
    submit --nodes 64 >exclusive.log
    submit --nodes 64 -- --cpus-per-task=2 >cores.log
    submit -- -N 5000 --cpus-per-task=2 >override.log)sh");
  BOOST_TEST(contains_substrings(scratch.read_text("small.txt"),
                                 {"about 1 thread busy, such as 1 rank of 1 thread"}));
  BOOST_TEST(contains_substrings(scratch.read_text("large.txt"), {"ranks of 8 threads"}));
  BOOST_TEST(contains_substrings(scratch.read_text("exclusive.log"),
                                 {"warning: --nodes is 64", "of 32 CPUs"}));
  BOOST_TEST(count_occurrences(scratch.read_text("cores.log"), "--nodes is") == 0U);
  BOOST_TEST(contains_substrings(scratch.read_text("override.log"), {"--nodes is 5000"}));
}

// The time limit is scaled down: the test sends Slurm's warning signal after a fifth of the CPU
// time that the cell takes.
BOOST_AUTO_TEST_CASE(a_cell_of_five_time_limits_completes_through_requeues, *needs_slurm()) {
  const ScratchDirectory scratch;
  const std::string log = run_slurm_scenario(scratch, R"sh(
    write_label_sweep 20000 1200
    TIMEFORMAT=%U
    cell_seconds=$({ time write_reference; } 2>&1)
    reference_checksum=$(get_prediction_checksum reference.h5)
    limit_ticks=$((10#${cell_seconds/[.,]/} * $(getconf CLK_TCK) / 5000))
    job=$(submit_job sweep.toml -- --cpus-per-task=1)

    has_job_ended_or_started() { find_ranks 1 || has_job_ended "$job"; }
    is_round_over() {
      [[ ! -e /proc/${rank_pids[0]} ]] ||
        (($(awk '{ print $14 }' "/proc/${rank_pids[0]}/stat") >= limit_ticks))
    }
    has_process_ended() { [[ ! -e /proc/$1 ]]; }
    for ((round = 1; round <= 30; round++)); do
      wait_until has_job_ended_or_started
      ((${#rank_pids[@]} == 1)) || break
      wait_until is_round_over 2>/dev/null
      scancel --batch --signal=USR1 "$job" || true
      wait_until has_process_ended "${rank_pids[0]}"
    done
    expect_job_end "$job" COMPLETED "$(get_job_field "$job" RestartCnt)"
    expect_reference_predictions results/sweep.h5
    cat results/sweep.jobs/1/job.log)sh");
  BOOST_TEST(count_occurrences(log, "resuming 1 cell from checkpoints") >= 2U);
  BOOST_TEST(contains_substrings(log, {"requeueing job 1", "the results are in"}));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
