# shellcheck shell=bash
# Checks of foldgrid against Slurm's documented behaviour. slurm_rules_test.cpp runs them in
# tests/slurm-sandbox, after helpers.sh and slurm_helpers.sh.

# run_checks FUNCTION...: runs each in a new directory with a small sweep, and prints its name.
run_checks() {
  local check
  for check in "$@"; do
    mkdir "$check"
    (
      cd "$check" || exit
      write_sweep 40 2
      "$check" >&2
    )
    scancel --quiet --user="$(id -un)"
    echo "passed: $check"
  done
}

# expect_text FILE TEXT
expect_text() { grep -qF -e "$2" "$1" || fail "expected '$2' in $1"; }

# expect_job_property JOB KEY=VALUE
expect_job_property() {
  [[ $(scontrol --oneliner show job "$1") == *" $2 "* ]] || fail "expected $2 for job $1"
}

# write_long_sweep [REPEATS]: long.toml, which logs its first cells long before it ends.
write_long_sweep() {
  mkdir long
  (cd long && write_sweep)
  sed "s|data.tsv|long/data.tsv|; s/^k = .*/&\\nrepeats = ${1:-300}/" long/sweep.toml >long.toml
}

# write_wrapper COMMAND SCRIPT: bin/COMMAND, which runs SCRIPT with $program set to the real one.
write_wrapper() {
  mkdir -p bin
  printf '#!/bin/bash\nprogram=%q\n%s\n' "$(command -v "$1")" "$2" >"bin/$1"
  chmod +x "bin/$1"
}

# expect_clean_requeue JOB LOG
expect_clean_requeue() {
  wait_until grep -qF "requeueing job $1" "$2"
  wait_until is_job_requeued "$1"
  scancel "$1"
}

check_submit_inside_a_step_gets_its_own_ranks() {
  srun --ntasks=1 --mpi=none foldgrid submit sweep.toml --nodes 2 -- --parsable -c1 >job.id
  expect_job_end "$(<job.id)" COMPLETED 0
  expect_text results/sweep.jobs/1/job.log "; 2 ranks"
}

check_only_the_signalled_job_of_an_array_is_requeued() {
  write_long_sweep
  cat >array.sbatch <<'SCRIPT'
#!/bin/bash
((SLURM_ARRAY_TASK_ID == 0)) || exec foldgrid run long.toml -o element.h5 --requeue
sbatch --parsable -c1 -o child.log "$SOURCE/jobs/one-node.sbatch" long.toml --requeue >child.id
sleep 600
SCRIPT
  local array_job
  array_job=$(sbatch --parsable --array=0-1 --output=%a.log array.sbatch)
  wait_until has_logged_cells element.h5
  scancel --batch --signal=USR1 "${array_job}_1"
  wait_until has_logged_cells results/long.h5
  scancel --batch --signal=USR1 "$(<child.id)"
  expect_clean_requeue "$(<child.id)" child.log
  wait_until is_job_requeued "${array_job}_1"
  expect_job_property "${array_job}_0" Restarts=0
}

check_a_failed_squeue_is_not_an_empty_queue() {
  submit_job sweep.toml -- --hold
  sed '$a SlurmctldPort=1\nMessageTimeout=1' "$SLURM_CONF" >unreachable.conf
  # shellcheck disable=SC2016  # the wrapper expands these
  write_wrapper squeue 'SLURM_CONF=unreachable.conf exec "$program" "$@"'
  PATH=$PWD/bin:$PATH expect_status 1 foldgrid submit sweep.toml 2>submit.log
  expect_text submit.log "Unable to contact slurm controller"
  test ! -e results/sweep.jobs/2
  PATH=$PWD/bin:$PATH foldgrid submit sweep.toml --dry-run >/dev/null 2>dry.log
  expect_text dry.log "warning: cannot tell whether an earlier job"
  PATH=$PWD/bin:$PATH foldgrid status results/sweep.h5 >status.log
  expect_text status.log "unknown, as squeue exited with status 1"
}

# start_stopped_writer: sets `job` to a running job that holds the lease of r.h5, but is stopped.
start_stopped_writer() {
  write_long_sweep 5
  job=$(submit_job long.toml -o r.h5 -- -c1)
  wait_until find_ranks 1
  suspend_after_first_cell r.h5
}

check_a_hidden_job_of_another_user_keeps_its_lease() {
  local as_nobody=(setpriv --reuid=65534 --inh-caps=+dac_override --ambient-caps=+dac_override)
  start_stopped_writer
  expect_status 1 "${as_nobody[@]}" squeue --jobs="$job" 2>squeue.log
  expect_text squeue.log "Invalid job id"
  touch r.h5.logs/lease/*/owner
  expect_status 2 "${as_nobody[@]}" foldgrid run sweep.toml -o r.h5 2>held.log
  expect_text held.log "(Slurm job $job)"

  # The same answer about one's own job means that Slurm has purged it.
  mkdir own.h5.logs
  cp -r r.h5.logs/lease own.h5.logs
  sed -i 's/^slurm_job=.*/slurm_job=99999/' own.h5.logs/lease/*/owner
  foldgrid run sweep.toml -o own.h5

  touch -d '90 seconds ago' r.h5.logs/lease/*/owner
  "${as_nobody[@]}" foldgrid run sweep.toml -o r.h5 2>expired.log
  expect_text expired.log "took over the lease"
}

check_a_suspended_job_keeps_its_lease() {
  start_stopped_writer
  scontrol suspend "$job"
  touch -d '1 hour ago' r.h5.logs/lease/*/owner
  expect_status 2 foldgrid run sweep.toml -o r.h5 2>held.log
  expect_text held.log "its job is suspended"
  scancel "$job"
  wait_until has_job_ended "$job"
  foldgrid run sweep.toml -o r.h5 2>ended.log
  if grep "took over the lease" ended.log; then fail "Slurm had reported the job's end"; fi
}

# expect_requeue_on_preemption SUBMISSION...: the command prints the id of a job that fills n1.
expect_requeue_on_preemption() {
  local job
  write_long_sweep
  job=$("$@")
  wait_until has_logged_cells results/long.h5
  sbatch --partition=urgent --nodelist=n1 --exclusive --wrap=true
  expect_clean_requeue "$job" job.log
}

check_preemption_requeues_the_one_node_script() {
  expect_requeue_on_preemption sbatch --parsable -p preemptible -w n1 -c1 -o job.log \
    "$SOURCE/jobs/one-node.sbatch" long.toml --requeue
}

check_preemption_requeues_mpirun_on_one_node() {
  expect_requeue_on_preemption submit_job long.toml --launcher mpirun -- \
    -p preemptible -w n1 -c1 -o job.log
}

check_a_step_signal_requeues_mpirun_on_two_nodes() {
  local job
  write_long_sweep
  job=$(submit_job long.toml --nodes 2 --launcher mpirun -- -c1 -o job.log)
  wait_until has_logged_cells results/long.h5
  scancel --signal=TERM "$job"
  expect_clean_requeue "$job" job.log
}

check_an_interactive_step_runs_several_grids() {
  local task_count
  for task_count in 1 2; do
    cat >input <<INPUT
{ foldgrid run sweep.toml -o a$task_count.h5 && foldgrid run sweep.toml -o b$task_count.h5 &&
  srun --overlap --mpi=pmix sh -c 'foldgrid run sweep.toml -o c$task_count.h5; exit' &>nested.log
  exit; }
INPUT
    timeout 60 script --quiet --return terminal.log --command \
      "HISTFILE= srun --pty --mpi=pmix --ntasks=$task_count bash --norc" <input >/dev/null
    expect_text nested.log "; $task_count rank"
  done
  srun --mpi=pmix --ntasks=1 sh -c 'foldgrid run sweep.toml && foldgrid run sweep.toml'
}

check_submit_reports_the_outcome_of_sbatch() {
  local options job_number=0
  # The job fails with status 2, as a directory is in the way of its results file.
  # shellcheck disable=SC2016  # the wrapper expands these
  write_wrapper sbatch 'mkdir r.h5; exec "$program" "$@"'
  for options in --wait -QW; do
    PATH=$PWD/bin:$PATH expect_status 2 foldgrid submit sweep.toml -o r.h5 -- -c1 "$options" \
      >submit.out 2>submit.log
    expect_text submit.log "the job ended with exit status 2"
    expect_text "r.jobs/$((++job_number))/job.log" "this is not a file"
    rmdir r.h5
  done
  test ! -s submit.out

  foldgrid submit sweep.toml -- --test-only
  expect_status 1 foldgrid submit sweep.toml -- --quiet --partition=absent
  test ! -e results/sweep.jobs
  # The controller accepts the job, but its reply is lost.
  # shellcheck disable=SC2016
  write_wrapper sbatch '"$program" "$@" >/dev/null; exit 1'
  PATH=$PWD/bin:$PATH expect_status 1 foldgrid submit sweep.toml -- --hold 2>lost.log
  expect_text lost.log "may have been submitted"
  test -e results/sweep.jobs/1/sweep.toml
}

check_options_override_sbatch_variables() {
  local first_job other_job job
  first_job=$(SBATCH_TIMELIMIT=5 SBATCH_NO_REQUEUE=1 SBATCH_ARRAY_INX=1-2 \
    submit_job sweep.toml --time 90 -- --hold)
  expect_job_property "$first_job" TimeLimit=01:30:00
  expect_job_property "$first_job" Requeue=1
  other_job=$(SBATCH_TIMELIMIT=5 submit_job sweep.toml -o other.h5 -- --hold)
  expect_job_property "$other_job" TimeLimit=00:05:00
  expect_text other.jobs/1/job.sbatch "--signal=B:USR1@10"
  job=$(submit_job sweep.toml --time 0 -- --depend="afterok:$other_job")
  expect_job_property "$job" TimeLimit=UNLIMITED
  expect_job_property "$job" \
    "Dependency=afterok:$other_job(unfulfilled),afterany:$first_job(unfulfilled)"
}

check_the_report_example_accepts_a_cluster_suffix() {
  # The suffix requires an accounting database, which the sandbox lacks.
  # shellcheck disable=SC2016  # the wrapper expands these
  write_wrapper sbatch 'id=$("$program" --hold --parsable "$@") && echo "$id;sandbox"'
  ln -s "$SOURCE/jobs" jobs
  sed -n 's/ \[OPTIONS.*//; s/^#   //p' jobs/report.sbatch >example.sh
  PATH=$PWD/bin:$PATH bash -e example.sh >report.out
  expect_text report.out ";sandbox"
}

check_rank_0_may_outlast_the_wait_time() {
  local script job job_ids=()
  # shellcheck disable=SC2016  # the wrapper expands these
  write_wrapper foldgrid '"$program" "$@" && if ((SLURM_PROCID == 0)); then sleep 3; fi'
  for script in hybrid requeue; do
    job_ids+=("$(FOLDGRID=$PWD/bin/foldgrid sbatch --parsable -c1 "$SOURCE/jobs/$script.sbatch" \
      sweep.toml -o "$script.h5")")
  done
  for job in "${job_ids[@]}"; do expect_job_end "$job" COMPLETED 0; done
}
