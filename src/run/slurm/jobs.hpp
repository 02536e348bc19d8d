#pragma once

#include <expected>
#include <filesystem>
#include <string>
#include <vector>

namespace foldgrid {

/// Returns NAME.jobs, which has a numbered directory for each job submitted to write NAME.h5.
std::filesystem::path get_jobs_directory(const std::filesystem::path& results_path);

struct ActiveJob {
  std::string id;
  /// As printed by `squeue`: PENDING, RUNNING ...
  std::string state;
  std::filesystem::path script_path;
};

/// The error describes a failure of `squeue`, after which any job may be active.
using ActiveJobs = std::expected<std::vector<ActiveJob>, std::string>;

/// Returns the user's pending and running jobs that `submit` created for `results_path`, and
/// `known_job_id` if it is pending. Empty if Slurm is not installed. Queries the clusters that
/// `sbatch` would submit to with `sbatch_arguments`.
ActiveJobs find_active_jobs(const std::filesystem::path& results_path,
                            const std::string& known_job_id = "",
                            const std::vector<std::string>& sbatch_arguments = {});

/// Requeues the Slurm job of this process, unless `has_progressed` is false or the job was
/// cancelled, and prints the outcome. Slurm then kills the job, so all output must have been
/// written. Does nothing outside a job.
void requeue_current_job(bool has_progressed);

}  // namespace foldgrid
