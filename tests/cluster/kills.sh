#!/usr/bin/env bash
# kills.sh KILLS RANKS SEED [LABELS]: in the current directory, sends SIGKILL at random times to a
# single process (RANKS is 0) or to one rank. After up to three consecutive kills the run is
# completed, and its results file must hold the predictions of an uninterrupted run. With LABELS,
# the sweep has a few long cells of that many labels, which are split over ranks and checkpointed.
set -euo pipefail
# shellcheck source=tests/cluster/helpers.sh
source "$(dirname "$0")/helpers.sh"
requested_count=$1 rank_count=$2 RANDOM=$3 label_count=${4:-}

has_exited() { ! grep -qs '^State:\s*[^Z[:space:]]' "/proc/$1/status"; }

# Open MPI 4.1's mpirun can deadlock, with no rank left, if one was killed while it connected.
wait_for_launcher() {
  local rank attempt
  for rank in "${rank_pids[@]}"; do wait_until has_exited "$rank"; done
  for ((attempt = 0; attempt < 500; attempt++)); do
    if has_exited "$launcher_pid"; then break; fi
    sleep 0.02
  done
  has_exited "$launcher_pid" || kill -KILL "$launcher_pid"
  wait "$launcher_pid" 2>/dev/null
}

# measure_run COUNT RESULTS: sets `elapsed_us` to the duration of a complete run.
measure_run() {
  local start_us=${EPOCHREALTIME/[.,]/}
  start_ranks "$1" sweep.toml -o "$2" --threads 1
  wait "$launcher_pid"
  elapsed_us=$((${EPOCHREALTIME/[.,]/} - start_us))
}

# MPI startup takes longer than the computation, so two of three kills target the computation only.
sleep_random_delay() {
  local range_us=$total_us delay_us
  if ((RANDOM % 3 > 0)); then
    until grep -qs 'to compute' run.log || has_exited "$launcher_pid"; do sleep 0.002; done
    range_us=$compute_us
  fi
  delay_us=$((range_us * RANDOM / 32768))
  sleep "$((delay_us / 1000000)).$(printf %06d $((delay_us % 1000000)))"
}

if [[ -n $label_count ]]; then write_label_sweep 8000 "$label_count" 4; else write_sweep 3000 5; fi
write_reference
measure_run "$rank_count" total.h5
total_us=$elapsed_us
measure_run 0 compute.h5
compute_us=$((elapsed_us / (rank_count > 0 ? rank_count : 1)))

kill_count=0 file_count=0 with_cells_count=0 with_checkpoint_count=0
while ((kill_count < requested_count)); do
  results_path=killed$((++file_count)).h5
  for ((remaining = 1 + RANDOM % 3; remaining > 0 && kill_count < requested_count; remaining--)); do
    rm -f run.log
    start_ranks "$rank_count" sweep.toml -o "$results_path" --threads 1
    sleep_random_delay
    kill -KILL "${rank_pids[RANDOM % ${#rank_pids[@]}]}" 2>/dev/null || true
    if wait_for_launcher; then
      total_us=$((total_us * 9 / 10)) compute_us=$((compute_us * 9 / 10))
      break
    fi
    ! grep -q '^error:' run.log || fail "a run after a kill was rejected"
    kill_count=$((kill_count + 1))
    if has_logged_cells "$results_path"; then with_cells_count=$((with_cells_count + 1)); fi
    if has_checkpoint "$results_path"; then with_checkpoint_count=$((with_checkpoint_count + 1)); fi
  done
  foldgrid run sweep.toml -o "$results_path" >run.log 2>&1 || fail "the rerun failed"
  expect_reference_predictions "$results_path"
  [[ ! -e $results_path.logs ]] || fail "$results_path.logs was not removed"
  rm "$results_path"
done
echo "$kill_count kills on $file_count files," \
  "$with_cells_count of them with cells in the logs and $with_checkpoint_count with checkpoints:" \
  "all predictions equal"
