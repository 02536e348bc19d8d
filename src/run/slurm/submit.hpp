#pragma once

#include <filesystem>
#include <string>

#include "grid/grid.hpp"
#include "run/slurm/script.hpp"

namespace foldgrid {

/// The parameters of a Slurm job that runs a grid.
struct Submission {
  JobRequest request;
  std::filesystem::path results_path;
  /// Additional options for `foldgrid run`.
  std::vector<std::string> run_options;
};

struct SubmittedJob {
  std::string sbatch_output;
  /// Holds the snapshot of the grid, the script and the job's log. Empty if `sbatch` succeeded
  /// without submitting a job, as with --test-only.
  std::filesystem::path directory;
  /// With --wait, this is the exit status of the job.
  int sbatch_status = 0;
};

/// Returns the job script, with the original grid file instead of a snapshot. Writes nothing.
std::string preview_job_script(const Grid& grid, const Submission& submission);

/// Writes a snapshot of the grid and the script to a new job directory, and calls `sbatch`. Throws
/// if that fails, and removes the directory unless a job may use it.
SubmittedJob submit_job(const Grid& grid, const Submission& submission);

}  // namespace foldgrid
