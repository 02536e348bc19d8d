# shellcheck shell=bash
# For scripts that run inside tests/slurm-sandbox, after helpers.sh.

get_job_field() { squeue --noheader --states=all --jobs="$1" --Format="$2" | tr -d ' '; }
has_job_ended() { [[ -z $(squeue --noheader --jobs="$1") ]]; }

# expect_job_end JOB STATE RESTARTS
expect_job_end() {
  wait_until has_job_ended "$1"
  local actual
  actual="$(get_job_field "$1" State) $(get_job_field "$1" RestartCnt)"
  [[ $actual == "$2 $3" ]] || fail "job $1 ended as '$actual', expected '$2 $3'"
}

submit_job() { foldgrid submit "$@" | awk '{ print $NF }'; }

# find_ranks COUNT: sets `rank_pids` to the foldgrid processes in the current directory.
find_ranks() {
  local pid
  rank_pids=()
  for pid in $(pgrep -x foldgrid); do
    if [[ /proc/$pid/cwd -ef . ]]; then rank_pids+=("$pid"); fi
  done
  ((${#rank_pids[@]} == $1))
}

has_pending_signal() { ! grep -Eq '^ShdPnd:\s+0+$' "/proc/$1/status"; }

# signal_after_first_cell COUNT RESULTS SCANCEL_ARG...: signals a partly completed job.
signal_after_first_cell() {
  local rank
  wait_until find_ranks "$1"
  suspend_after_first_cell "$2"
  scancel "${@:3}"
  for rank in "${rank_pids[@]}"; do wait_until has_pending_signal "$rank"; done
  resume_ranks
}

# Slurm holds a requeued job for a while, so that its old credentials can expire.
is_job_requeued() { [[ $(get_job_field "$1" RestartCnt) != 0 ]]; }
