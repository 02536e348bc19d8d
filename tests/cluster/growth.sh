#!/bin/bash
# Usage: tests/cluster/growth.sh [RANKS]
#
# Runs grids of 10,000 and of 100,000 small cells on RANKS (default 8) ranks, and prints their time
# and memory as TSV. It needs `foldgrid` on the PATH, and GNU time.
set -euo pipefail
script_directory=$(dirname "$(realpath "$0")")
rank_count=${1:-8}
work_directory=$(mktemp -d)
trap 'rm -rf "$work_directory"' EXIT
cd "$work_directory"

# write_grid ALPHA_COUNT: ALPHA_COUNT configs plus the baseline, on 10 folds.
write_grid() {
  cat >sweep.toml <<GRID
[[task]]
train = "phrases.tsv"
label = "label"
[features]
adj = "adj"
pair = "adj & n2"
[[model]]
learner = "decision-list"
alpha = { from = 0.01, to = 10, points = $1, scale = "log" }
GRID
}

# measure_run CELLS NAME
measure_run() {
  # shellcheck disable=SC2016  # each rank expands these
  mpirun -np "$rank_count" --oversubscribe --bind-to none \
    sh -c 'exec env time -o "$OMPI_COMM_WORLD_RANK.cost" -f "%U %S %M" "$@"' sh \
    foldgrid run sweep.toml -o "$1/r.h5" --threads 1 >/dev/null
  env time -o status.time -f %e foldgrid status "$1/r.h5" >/dev/null
  printf '%s\t%s\t' "$1" "$2"
  awk '{ seconds += $1 + $2 } NR == 1 { first = $3 } NR > 1 && $3 > others { others = $3 }
    END { printf "%.2f\t%.1f\t%.1f\t", seconds, first / 1024, others / 1024 }' ./*.cost
  printf '%s\t%s\t%s\n' "$(find "$1" -type f | wc -l)" "$(du -k "$1/r.h5" | cut -f 1)" "$(<status.time)"
}

cp "$script_directory/../../grids/example/phrases.tsv" .
printf 'cells\trun\tcpu_seconds\trank_0_mb\tother_ranks_mb\tfiles\tfile_kb\tstatus_seconds\n'
for cell_count in 10000 100000; do
  write_grid $((cell_count / 10 - 1))
  measure_run "$cell_count" first
  measure_run "$cell_count" again
done
