# shellcheck shell=bash
# Functions shared by the cluster tests, which poll for conditions instead of relying on timing.

fail() {
  echo "FAILED: $*" >&2
  tail -n 30 ./*.log ./*.out results/*.jobs/*/job.log >&2 2>/dev/null || true
  exit 1
}

# wait_until CHECK...: polls until CHECK succeeds.
wait_until() {
  local deadline=$((SECONDS + 180))
  until "$@"; do
    ((SECONDS < deadline)) || fail "timed out waiting for: $*"
    sleep 0.05
  done
}

# expect_status STATUS COMMAND...
expect_status() {
  local status=0
  "${@:2}" || status=$?
  ((status == $1)) || fail "expected exit status $1, got $status from: ${*:2}"
}

# write_sweep [ROWS] [FOLDS]: data.tsv, and sweep.toml, which runs both learners on it.
write_sweep() {
  awk -v row_count="${1:-3000}" '
    function draw_int(n) { state = state * 16807 % 2147483647; return state % n }
    BEGIN {
      state = 1; OFS = "\t"; print "label", "a", "b", "c", "d"
      while (row_count--) {
        y = draw_int(4)
        print "y" y, draw_int(20) + y * 5, draw_int(60) + y * 9,
          draw_int(300) + y * 20, draw_int(7)
      }
    }' >data.tsv
  cat >sweep.toml <<GRID
[[task]]
name = "toy"
train = "data.tsv"
label = "label"
[features]
a = "a"
b = "b"
c = "c"
ad = "a & d"
[folds]
k = ${2:-10}
[ablation]
mode = ["drop-one"]
[[model]]
learner = "decision-list"
ordering = ["likelihood", "type"]
[[model]]
learner = "svm"
c = [0.01, 0.1, 1]
GRID
}

# write_label_sweep ROWS LABELS [FOLDS]: the same files, for one SVM config with many labels. Without
# FOLDS it has a fixed test set, and so one cell.
write_label_sweep() {
  awk -v row_count="$1" -v label_count="$2" '
    function draw_int(n) { state = state * 16807 % 2147483647; return state % n }
    BEGIN {
      state = 1; OFS = "\t"; header = "label\ta\tb\tc\td"
      print header >"data.tsv"; print header >"test.tsv"
      for (row = 0; row < row_count; row++) {
        y = draw_int(label_count)
        print "y" y, draw_int(4) + y, draw_int(30) + y * 5, draw_int(300) + y * 20,
          draw_int(500) >(row % 20 ? "data.tsv" : "test.tsv")
      }
    }'
  local evaluation='test = "test.tsv"'
  if (($# > 2)); then evaluation=$'[folds]\nk = '$3; fi
  cat >sweep.toml <<GRID
[[task]]
train = "data.tsv"
label = "label"
$evaluation
[features]
a = "a"
b = "b"
c = "c"
d = "d"
[[model]]
learner = "svm"
c = 10
GRID
}

get_prediction_checksum() { foldgrid export "$1" predictions | cksum; }

# write_reference: reference.h5, from an uninterrupted single-threaded run.
write_reference() {
  foldgrid run sweep.toml -o reference.h5 --threads 1 >/dev/null 2>reference.log
  reference_checksum=$(get_prediction_checksum reference.h5)
}

expect_reference_predictions() {
  [[ $(get_prediction_checksum "$1") == "$reference_checksum" ]] ||
    fail "$1 differs from an uninterrupted run"
}

has_logged_cells() { [[ -n $(find "$1.logs" -maxdepth 1 -name '*.log' -size +0 2>/dev/null) ]]; }
has_checkpoint() { [[ -n $(find "$1.logs" -maxdepth 1 -name '*.checkpoint' 2>/dev/null) ]]; }

# start_ranks COUNT ARG...: `foldgrid run ARG...` under mpirun in the background, logging to run.log.
# Sets `launcher_pid` and `rank_pids`. With a COUNT of 0 it starts one process without mpirun.
start_ranks() {
  local rank
  if (($1 == 0)); then
    foldgrid run "${@:2}" >run.log 2>&1 &
    launcher_pid=$! rank_pids=("$!")
    return
  fi
  rm -f ./*.pid
  # shellcheck disable=SC2016  # each rank expands these
  mpirun -np "$1" --bind-to none sh -c 'echo $$ >"$OMPI_COMM_WORLD_RANK.pid"; exec "$@"' sh \
    foldgrid run "${@:2}" >run.log 2>&1 &
  # shellcheck disable=SC2034  # for the caller
  launcher_pid=$! rank_pids=()
  for ((rank = 0; rank < $1; rank++)); do
    wait_until test -s "$rank.pid"
    rank_pids+=("$(<"$rank.pid")")
  done
}

# suspend_when CHECK...: runs `rank_pids` in short time slices until CHECK succeeds, and leaves them
# suspended.
suspend_when() {
  local deadline=$((SECONDS + 180))
  while kill -STOP "${rank_pids[@]}" || fail "the run ended before it could be suspended"; do
    if "$@"; then return; fi
    ((SECONDS < deadline)) || fail "timed out waiting for: $*"
    kill -CONT "${rank_pids[@]}"
    sleep 0.005
  done
}

suspend_after_first_cell() { suspend_when has_logged_cells "$1"; }

resume_ranks() { kill -CONT "${rank_pids[@]}" 2>/dev/null || true; }

# start_ranks_on_fifo COUNT ARG...: starts ranks, and returns when rank 0 has opened the grid, which
# is a FIFO. Rank 0 then blocks until `write_grid_to_fifo`.
start_ranks_on_fifo() {
  rm -f fifo.toml
  mkfifo fifo.toml
  start_ranks "$1" fifo.toml "${@:2}"
  exec {fifo_fd}>fifo.toml
}

write_grid_to_fifo() {
  cat sweep.toml >&"$fifo_fd"
  exec {fifo_fd}>&-
}

# A failed test must not leave processes running.
kill_background_jobs() {
  local job
  for job in $(jobs -rp) $(jobs -sp); do
    kill -KILL "${rank_pids[@]}" "$job" 2>/dev/null || true
  done
}
rank_pids=()
trap kill_background_jobs EXIT
