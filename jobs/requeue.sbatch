#!/bin/bash
# A sweep that exceeds the time limit: the job requeues itself until the grid is done.
#
#   sbatch jobs/requeue.sbatch GRID [OPTIONS OF foldgrid run]
#
# Each restart rereads GRID and computes the cells that are missing. The launch is that of
# hybrid.sbatch, which explains it.
#SBATCH --job-name=foldgrid
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=4
# The time limit applies to each restart.
#SBATCH --time=4:00:00
# The signal that stops the run. It can arrive up to a minute earlier than requested, so with a time
# limit of a few minutes, request 10 seconds.
#SBATCH --signal=B:USR1@60
#SBATCH --requeue
# All restarts append to one log.
#SBATCH --open-mode=append
set -eu

# With --requeue, a run that is stopped early calls `scontrol requeue`, unless it finished no cell
# or the job was cancelled.
exec srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" --kill-on-bad-exit=1 --wait=0 \
  --export=ALL "${FOLDGRID:-foldgrid}" run --requeue "$@"
