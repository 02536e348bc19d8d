#!/bin/bash
# A grid on several nodes: MPI between the nodes, and OpenMP threads within each.
#
#   sbatch jobs/hybrid.sbatch GRID [OPTIONS OF foldgrid run]
#
# Options before the script's name override these lines, as in `sbatch --nodes=8 ...`.
#SBATCH --job-name=foldgrid
#SBATCH --nodes=2
# Threads share their rank's copy of the data, so one rank per node needs the least memory.
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=4
#SBATCH --time=1:00:00
# A minute before the time limit the run stops cleanly. Submit it again to resume.
#SBATCH --signal=B:USR1@60
set -eu

# exec                  B: signals only this shell; srun replaces it and forwards SIGUSR1.
# --mpi=pmix            connects the ranks. Where `srun --mpi=list` has no pmix, launch with
#                       `mpirun --bind-to none` instead.
# --cpus-per-task       is not inherited from the job.
# --kill-on-bad-exit=1  ends the job at once when a rank dies.
# --wait=0              overrides the site's WaitTime, as rank 0 merges after the others have exited.
# --export=ALL          passes this shell's environment even after `sbatch --export=NONE`.
# Set FOLDGRID to the program's path if it is not on the PATH.
exec srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" --kill-on-bad-exit=1 --wait=0 \
  --export=ALL "${FOLDGRID:-foldgrid}" run "$@"
