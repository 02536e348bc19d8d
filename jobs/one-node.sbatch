#!/bin/bash
# A grid on one node: one process, with a thread for each core that Slurm gives it, and no MPI.
#
#   sbatch jobs/one-node.sbatch GRID [OPTIONS OF foldgrid run]
#
# Options before the script's name override these lines, as in `sbatch --cpus-per-task=32 ...`.
#SBATCH --job-name=foldgrid
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=4
#SBATCH --time=1:00:00
# A minute before the time limit the run stops cleanly. Submit it again to resume.
#SBATCH --signal=B:USR1@60
set -eu

# B: signals only this shell; srun replaces it and forwards SIGUSR1. A preemption's SIGTERM and
# `scancel --signal` reach only job steps, so foldgrid must be one.
# Set FOLDGRID to the program's path if it is not on the PATH.
exec srun --ntasks=1 --mpi=none --cpus-per-task="$SLURM_CPUS_PER_TASK" --export=ALL \
  "${FOLDGRID:-foldgrid}" run "$@"
