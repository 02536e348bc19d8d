#!/bin/bash
# The report of a sweep, written when its job has ended:
#
#   sweep=$(sbatch --parsable jobs/requeue.sbatch grid.toml)
#   sbatch --dependency="afterany:${sweep%;*}" jobs/report.sbatch results/grid.h5 [OPTIONS OF report]
#
# On a site with several clusters, --parsable prints ID;CLUSTER.
#
# A job that requeues itself has not ended, so this waits for its last restart. With afterany the
# report is also written for a sweep that failed, and is marked incomplete; with afterok it is not.
#SBATCH --job-name=foldgrid-report
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=2
#SBATCH --time=0:15:00
set -eu

results=${1:?name the results file}
shift

# Writes the HTML report to the results file's directory, and the text report to this job's log.
# Set FOLDGRID to the program's path if it is not on the PATH.
"${FOLDGRID:-foldgrid}" report "$results" --format html -o "${results%.h5}.html" "$@"
"${FOLDGRID:-foldgrid}" report "$results" "$@"
