#include "run/slurm/jobs.hpp"

#include <format>
#include <utility>

#include "core/process.hpp"
#include "core/text.hpp"
#include "run/progress.hpp"
#include "run/slurm/sbatch_options.hpp"

namespace foldgrid {
namespace {

/// Returns the first value of `key` ("JobState=") in the output of `scontrol show job`.
std::string find_job_property(const std::string& description, const std::string& key) {
  const std::size_t key_index = description.find(" " + key);
  if (key_index == std::string::npos) return "";
  const std::size_t value_index = key_index + 1 + key.size();
  return description.substr(value_index,
                            description.find_first_of(" \n", value_index) - value_index);
}

/// Addresses the cluster of the current job.
ProgramResult run_scontrol(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "scontrol");
  return run_program(std::move(arguments), {.unset_variables = {"SLURM_CLUSTERS"}});
}

/// Returns the job's line of `scontrol show job`, or "" if the query fails. The id of one element
/// of a job array also identifies the entire array, so there may be other lines.
std::string query_job_description(const std::string& job_id) {
  const ProgramResult query = run_scontrol({"--oneliner", "show", "job", job_id});
  for (const std::string_view line : split(query.output, '\n')) {
    if (query.status == 0 && line.starts_with("JobId=" + job_id + " ")) return std::string(line);
  }
  return "";
}

std::string get_target_clusters(const std::vector<std::string>& sbatch_arguments) {
  std::string clusters = get_env_string("SLURM_CLUSTERS");
  if (clusters.empty()) clusters = get_env_string("SBATCH_CLUSTERS");
  return find_sbatch_option(sbatch_arguments, "--clusters", "-M").value_or(clusters);
}

std::string describe_squeue_failure(const ProgramResult& query) {
  if (query.status == kExitTimedOut) return "squeue timed out";
  return std::format("squeue exited with status {} ({})", query.status,
                     split(trim(query.output), '\n').back());
}

}  // namespace

std::filesystem::path get_jobs_directory(const std::filesystem::path& results_path) {
  return std::filesystem::path(results_path).replace_extension(".jobs");
}

ActiveJobs find_active_jobs(const std::filesystem::path& results_path,
                            const std::string& known_job_id,
                            const std::vector<std::string>& sbatch_arguments) {
  const std::filesystem::path directory = get_jobs_directory(results_path);
  std::error_code error;
  std::vector<ActiveJob> jobs;
  if (known_job_id.empty() && !exists(directory, error)) return jobs;
  std::vector<std::string> command{"squeue",     "--me",     "--all",
                                   "--noheader", "--sort=i", "--format=%A %T %o"};
  const std::string clusters = get_target_clusters(sbatch_arguments);
  if (!clusters.empty()) command.push_back("--clusters=" + clusters);
  const ProgramResult query = run_slurm_query(command);
  if (query.status == kExitNotFound) return jobs;
  if (query.status != 0) return std::unexpected(describe_squeue_failure(query));
  for (const std::string_view line : split(query.output, '\n')) {
    const std::vector<std::string_view> fields = split(line, ' ');
    if (fields.size() < 3 || !parse_integer(fields[0])) continue;
    const std::filesystem::path script = line.substr(fields[0].size() + fields[1].size() + 2);
    if ((fields[0] == known_job_id && fields[1] == "PENDING") ||
        equivalent(script.parent_path().parent_path(), directory, error)) {
      jobs.push_back({std::string(fields[0]), std::string(fields[1]), script});
    }
  }
  return jobs;
}

void requeue_current_job(bool has_progressed) {
  const std::string job_id = get_env_string("SLURM_JOB_ID");
  if (job_id.empty()) return;
  if (!has_progressed) {
    print_status_line(
        std::format("job {} made no progress, so it is not requeued; increase --time", job_id));
    return;
  }
  // `scancel` and a preemption warning both send SIGTERM; only the job's state distinguishes them.
  // `squeue` is unsuitable, as SQUEUE_PARTITION and similar variables could hide the job.
  const std::string description = query_job_description(job_id);
  if (!description.empty()) {
    const std::string state = find_job_property(description, "JobState=");
    if (state != "RUNNING" && find_job_property(description, "Reason=") != "TimeLimit") {
      print_status_line(
          std::format("job {} is being terminated by Slurm ({}), so it does not requeue itself",
                      job_id, state));
      return;
    }
    print_status_line(std::format("requeueing job {}", job_id));
    // SLURM_ARRAY_* may be inherited from the job that submitted this one.
    const std::string array_id = find_job_property(description, "ArrayJobId=");
    const std::string element_id =
        array_id.empty() ? job_id : array_id + "_" + find_job_property(description, "ArrayTaskId=");
    if (run_scontrol({"requeue", element_id}).status == 0) return;
  }
  print_status_line(std::format("job {} could not be requeued; submit it again to resume", job_id));
}

}  // namespace foldgrid
