#include "run/slurm/submit.hpp"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>
#include <format>
#include <ranges>
#include <system_error>
#include <utility>

#include "core/atomic_file.hpp"
#include "core/descriptor.hpp"
#include "core/process.hpp"
#include "core/text.hpp"
#include "run/slurm/jobs.hpp"
#include "run/slurm/sbatch_options.hpp"

namespace foldgrid {
namespace {

constexpr std::string_view kJobLogName = "job.log";
/// With these options, `sbatch` succeeds without submitting a job.
constexpr auto kQueryOptions =
    std::to_array<std::string_view>({"--test-only", "--help", "--usage", "--version"});

std::string make_job_script(const Grid& grid, const Submission& submission,
                            const std::filesystem::path& grid_path) {
  std::vector<std::string> command{std::filesystem::read_symlink("/proc/self/exe"),
                                   "run",
                                   absolute(grid_path),
                                   "--base",
                                   absolute(grid.path).parent_path(),
                                   "--output",
                                   absolute(submission.results_path),
                                   "--requeue"};
  command.append_range(submission.run_options);
  return make_batch_script(submission.request, grid.name, grid.variables, command);
}

/// NAME.jobs/1, NAME.jobs/2 ...
std::filesystem::path create_job_directory(const std::filesystem::path& results_path) {
  const auto jobs_directory = get_jobs_directory(results_path);
  std::error_code error;
  create_directories(jobs_directory, error);
  for (std::size_t job_number = 1; !error; ++job_number) {
    std::filesystem::path directory = jobs_directory / std::to_string(job_number);
    if (create_directory(directory, error)) return directory;
  }
  throw std::runtime_error(
      std::format("cannot write to {}: {}; set --output to a path in a writable directory",
                  jobs_directory.string(), error.message()));
}

/// Slurm expands % in a log path, unless the path contains a backslash.
std::string escape_log_path(const std::string& path) {
  if (path.contains('\\')) return absl::StrReplaceAll(path, {{"\\", "\\\\"}});
  return absl::StrReplaceAll(path, {{"%", "%%"}});
}

/// Whether a variable describes the allocation or the step that this process runs in. `sbatch`
/// exports such variables to the new job, where Slurm overwrites only some of them.
bool is_allocation_variable(const std::string& name) {
  constexpr auto kAllocationPrefixes = std::to_array<std::string_view>(
      {"SLURM_", "SLURMD_", "SRUN_", "SBATCH_MEM_BIND", "PMI_", "PMIX_"});
  constexpr auto kSettingPrefixes = std::to_array<std::string_view>(
      {"SLURM_CONF", "SLURM_CLUSTERS", "SLURM_JWT", "SLURM_HINT", "SLURM_PMIX_", "PMIX_MCA_"});
  // `srun --mpi=none` sets it too, but a site may use it to select a version of PMIx.
  if (name == "SLURM_MPI_TYPE") return !get_env_string("SLURM_MPI_TYPE").starts_with("pmix");
  const auto is_prefix = [&](std::string_view prefix) { return name.starts_with(prefix); };
  return std::ranges::any_of(kAllocationPrefixes, is_prefix) &&
         std::ranges::none_of(kSettingPrefixes, is_prefix);
}

/// Whether `sbatch` printed "Submitted batch job ID", or "ID[;CLUSTER]" for --parsable.
bool has_job_id(std::string_view sbatch_output) {
  return std::ranges::any_of(split(sbatch_output, '\n'), [](std::string_view line) {
    return line.starts_with("Submitted batch job ") || parse_integer(split(line, ';').front());
  });
}

ProgramResult submit_from_directory(const Grid& grid, const Submission& submission,
                                    const std::filesystem::path& directory) {
  const auto script_path = directory / "job.sbatch";
  const auto log_path = directory / kJobLogName;
  // The snapshot keeps the file's name, which is the grid's default name.
  auto snapshot_path = directory / grid.path.filename();
  if (snapshot_path == script_path || snapshot_path == log_path) {
    snapshot_path = directory / "grid" / grid.path.filename();
  }
  write_file_atomically(snapshot_path, grid.text);
  write_file_atomically(script_path, make_job_script(grid, submission, snapshot_path));

  std::vector<std::string> command{"sbatch", "--output=" + escape_log_path(log_path)};
  // Only the job id distinguishes a job that failed under --wait from one that was rejected.
  command.append_range(remove_sbatch_option(submission.request.sbatch_arguments, "--quiet", "-Q"));
  command.push_back(script_path);
  ProgramOptions options{.unset_variables = list_conflicting_variables(submission.request)};
  if (!get_env_string("SLURM_JOB_ID").empty()) {
    options.unset_variables.append_range(list_env_names() |
                                         std::views::filter(is_allocation_variable));
  }
  return run_program(command, options);
}

}  // namespace

std::string preview_job_script(const Grid& grid, const Submission& submission) {
  return make_job_script(grid, submission, grid.path);
}

SubmittedJob submit_job(const Grid& grid, const Submission& submission) {
  const std::vector<std::string>& arguments = submission.request.sbatch_arguments;
  const auto directory = create_job_directory(submission.results_path);
  absl::Cleanup remove_directory = [&] {
    std::error_code ignored_error;
    remove_all(directory, ignored_error);
    remove_empty_directory(directory.parent_path());
  };
  const auto [status, output] = submit_from_directory(grid, submission, absolute(directory));
  if (status == 0 && std::ranges::any_of(kQueryOptions, [&](std::string_view name) {
        return find_sbatch_option(arguments, name).has_value();
      })) {
    return {output};
  }
  if (status == 0 || has_job_id(output)) {
    std::move(remove_directory).Cancel();
    return {find_sbatch_option(arguments, "--quiet", "-Q") ? "" : output, directory, status};
  }
  if (status == kExitNotFound) {
    throw InputError("sbatch is not on the PATH; without Slurm, use `foldgrid run`");
  }
  // The controller may have accepted a job whose confirmation timed out.
  const ActiveJobs jobs = find_active_jobs(submission.results_path, "", arguments);
  const auto uses_directory = [&](const ActiveJob& job) {
    return job.script_path.parent_path().filename() == directory.filename();
  };
  if (jobs && std::ranges::none_of(*jobs, uses_directory) && !exists(directory / kJobLogName)) {
    throw std::runtime_error("sbatch rejected the job; --dry-run shows its script");
  }
  std::move(remove_directory).Cancel();
  throw std::runtime_error(std::format(
      "sbatch exited with status {}, but the job may have been submitted, so {} is kept; check "
      "with `foldgrid status {}`",
      status, directory.string(), quote_shell_argument(submission.results_path.string())));
}

}  // namespace foldgrid
