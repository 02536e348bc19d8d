#include "tests/cluster/slurm_scenario.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(slurm_test)

BOOST_AUTO_TEST_CASE(a_job_runs_the_grid_as_it_was_submitted, *needs_slurm()) {
  const ScratchDirectory scratch;
  const std::string log = run_slurm_scenario(scratch, R"sh(
    directory="it's 100%j \$(false) é"
    mkdir "$directory" && cd "$directory"
    write_sweep 400 3
    write_reference
    sed -i 's/data.tsv/${TABLE}.tsv/' sweep.toml
    job=$(TABLE=data submit_job sweep.toml --nodes 2 --time 10 -- --hold --export=NONE)
    other_job=$(TABLE=data submit_job sweep.toml --nodes 2 -o other.h5 --launcher mpirun)
    single_job=$(TABLE=data submit_job sweep.toml -o alone.h5 -- --cpus-per-task=1)
    expect_status 1 env TABLE=data foldgrid submit sweep.toml -- --partition=absent
    test ! -e results/sweep.jobs/2
    echo "no longer a grid" >sweep.toml
    scontrol release "$job"
    for job_id in "$job" "$other_job" "$single_job"; do expect_job_end "$job_id" COMPLETED 0; done
    for path in results/sweep.h5 other.h5 alone.h5; do expect_reference_predictions "$path"; done
    cat results/sweep.jobs/1/job.log other.jobs/1/job.log alone.jobs/1/job.log)sh");
  BOOST_TEST(count_occurrences(log, "; 2 ranks") == 2U);
  BOOST_TEST(contains_substrings(log, {"1 rank, 1 thread"}));
}

BOOST_AUTO_TEST_CASE(each_script_gives_the_predictions_of_a_local_run, *needs_slurm()) {
  const ScratchDirectory scratch;
  run_slurm_scenario(scratch, R"sh(
    write_sweep 400 3
    write_reference
    for script in one-node hybrid requeue; do
      job=$(sbatch --parsable "$SOURCE/jobs/$script.sbatch" sweep.toml -o "$script.h5")
    done
    last_job=$(sbatch --parsable --dependency="afterany:$job" \
      "$SOURCE/jobs/report.sbatch" requeue.h5)
    for job in $(seq "$last_job"); do expect_job_end "$job" COMPLETED 0; done
    for script in one-node hybrid requeue; do expect_reference_predictions "$script.h5"; done)sh");
  BOOST_TEST(contains_substrings(scratch.read_text("requeue.html"), {"<html", "svm"}));
}

BOOST_AUTO_TEST_CASE(a_signalled_job_requeues_itself_and_finishes, *needs_slurm()) {
  const ScratchDirectory scratch;
  run_slurm_scenario(scratch, R"sh(
    write_sweep
    write_reference
    job=$(SQUEUE_NAMES=other submit_job sweep.toml --nodes 2 -- --cpus-per-task=1)
    signal_after_first_cell 2 results/sweep.h5 --batch --signal=TERM "$job"
    wait_until is_job_requeued "$job"
    wait_until find_ranks 0

    script_job=$(sbatch --parsable --cpus-per-task=1 \
      "$SOURCE/jobs/requeue.sbatch" sweep.toml -o own.h5)
    report_job=$(sbatch --parsable --dependency="afterany:$script_job" \
      "$SOURCE/jobs/report.sbatch" own.h5)
    signal_after_first_cell 2 own.h5 --batch --signal=USR1 "$script_job"

    expect_job_end "$job" COMPLETED 1
    expect_job_end "$script_job" COMPLETED 1
    expect_job_end "$report_job" COMPLETED 0
    expect_reference_predictions results/sweep.h5
    expect_reference_predictions own.h5
    if grep -i incomplete "slurm-$report_job.out"; then fail "the report ran too early"; fi)sh");
  BOOST_TEST(contains_substrings(scratch.read_text("results/sweep.jobs/1/job.log"),
                                 {"requeueing job 1", "the results are in"}));
}

BOOST_AUTO_TEST_CASE(a_second_job_on_a_file_waits_while_the_first_is_requeued, *needs_slurm()) {
  const ScratchDirectory scratch;
  const std::string log = run_slurm_scenario(scratch, R"sh(
    write_sweep
    first_job=$(submit_job sweep.toml -- --cpus-per-task=1 --hold)
    foldgrid status results/sweep.h5
    sed -i 's/^c = "c"/c = "c \& d"/' sweep.toml
    write_reference
    other_job=$(sbatch --parsable --wrap=true)
    second_job=$(SQUEUE_NAMES=other submit_job sweep.toml -- --cpus-per-task=1 \
      -d "afterok:$other_job" 2>second.log)
    expect_status 2 foldgrid submit sweep.toml -- --dependency="afterok:$other_job?singleton" 2>&1

    scontrol release "$first_job"
    signal_after_first_cell 1 results/sweep.h5 --batch --signal=USR1 "$first_job"
    wait_until is_job_requeued "$first_job"
    foldgrid status results/sweep.h5
    expect_job_end "$first_job" COMPLETED 1
    expect_job_end "$second_job" COMPLETED 0
    expect_reference_predictions results/sweep.h5
    submit_job sweep.toml -- --hold
    foldgrid status results/sweep.h5
    cat second.log results/sweep.jobs/*/job.log)sh");
  BOOST_TEST(contains_substrings(
      log, {"not started\nSlurm job:  1 is PENDING", "complete\nSlurm job:  4 is PENDING",
            "`scancel 1`", "cannot also wait"}));
  BOOST_TEST(count_occurrences(log, "no run is active") == 0U);
  BOOST_TEST(count_occurrences(log, "\"c\" changed") == 1U);
}

BOOST_AUTO_TEST_CASE(a_cancelled_job_or_one_without_progress_is_not_requeued, *needs_slurm()) {
  const ScratchDirectory scratch;
  run_slurm_scenario(scratch, R"sh(
    mkfifo fifo.toml
    job=$(sbatch --parsable --output=fifo.log "$SOURCE/jobs/requeue.sbatch" fifo.toml)
    exec 3>fifo.toml
    scancel --batch --signal=USR1 "$job"
    expect_job_end "$job" FAILED 0

    write_sweep
    job=$(submit_job sweep.toml --nodes 2 -- --cpus-per-task=1)
    wait_until find_ranks 2
    suspend_after_first_cell results/sweep.h5
    scancel "$job"
    expect_job_end "$job" CANCELLED 0)sh");
  BOOST_TEST(contains_substrings(scratch.read_text("fifo.log"), {"made no progress", "--time"}));
}

BOOST_AUTO_TEST_CASE(a_job_on_another_node_holds_the_lease_until_slurm_reports_its_end,
                     *needs_slurm()) {
  const ScratchDirectory scratch;
  const std::string log = run_slurm_scenario(scratch, R"sh(
    write_sweep
    write_reference
    job=$(submit_job sweep.toml -- --cpus-per-task=1)
    wait_until find_ranks 1
    suspend_after_first_cell results/sweep.h5
    expect_status 2 foldgrid run sweep.toml 2>&1
    foldgrid submit sweep.toml --dry-run 2>&1 >/dev/null
    mv results/sweep.jobs moved.jobs
    foldgrid submit sweep.toml --dry-run 2>&1 >/dev/null
    kill -KILL "${rank_pids[0]}"
    wait_until has_job_ended "$job"
    foldgrid run sweep.toml >/dev/null
    expect_reference_predictions results/sweep.h5)sh");
  BOOST_TEST(contains_substrings(
      log, {"another run is writing it", "on n1 (Slurm job 1);", "--dependency=afterany:1"}));
  BOOST_TEST(count_occurrences(log, "the job fails if it starts") == 1U);
}

BOOST_AUTO_TEST_CASE(an_invalid_launch_or_a_failed_rank_prints_one_error, *needs_slurm()) {
  const ScratchDirectory scratch;
  const std::string log = run_slurm_scenario(scratch, R"sh(
    write_sweep
    for mpi in none pmi2; do
      expect_status 2 srun --mpi="$mpi" --nodes=2 foldgrid run sweep.toml 2>&1
    done
    test ! -e results

    mkfifo fifo.toml
    srun --mpi=pmix --nodes=2 --kill-on-bad-exit=0 sh -c \
      'echo $$ >"$SLURM_PROCID.pid"; exec foldgrid run fifo.toml --rank-timeout 2' 2>&1 &
    exec {fifo_fd}>fifo.toml
    kill -KILL "$(<1.pid)"
    write_grid_to_fifo
    if wait $!; then fail "expected a nonzero exit status"; fi)sh");
  BOOST_TEST(count_occurrences(log, "without PMIx") == 2U);
  BOOST_TEST(contains_substrings(log, {"rank 1 on n2 timed out"}));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
