#include "run/slurm/submit.hpp"

#include <algorithm>
#include <cstdio>
#include <format>
#include <memory>
#include <ranges>

#include "cli/command.hpp"
#include "cli/max_cells.hpp"
#include "core/process.hpp"
#include "core/text.hpp"
#include "grid/prepare.hpp"
#include "run/planner.hpp"
#include "run/progress.hpp"
#include "run/slurm/job_size.hpp"
#include "run/slurm/jobs.hpp"
#include "store/lease/lease.hpp"
#include "store/results.hpp"

namespace foldgrid {
namespace {

struct SubmitArguments {
  std::string grid_path;
  std::string results_path;
  JobRequest request;
  std::size_t max_cells = limits::kMaxCells;
  bool should_retry_failed = false;
  bool is_dry_run = false;
};

std::vector<std::string> list_active_job_ids(const SubmitArguments& arguments,
                                             const std::filesystem::path& results_path) {
  const ActiveJobs jobs = find_active_jobs(results_path, "", arguments.request.sbatch_arguments);
  if (jobs) return {std::from_range, *jobs | std::views::transform(&ActiveJob::id)};
  const std::string message = std::format("cannot tell whether an earlier job still uses {}: {}",
                                          results_path.string(), jobs.error());
  if (!arguments.is_dry_run) {
    throw std::runtime_error(message + "; nothing was submitted, so retry when Slurm responds");
  }
  print_status_line("warning: " + message);
  return {};
}

/// Reports before submission the errors that would fail the job at startup.
void validate_submission(const Grid& grid, const Submission& submission,
                         const std::vector<std::string>& active_job_ids) {
  const std::filesystem::path& results_path = submission.results_path;
  if (get_jobs_directory(results_path) == results_path) {
    throw InputError({results_path.string()},
                     "the extension .jobs is reserved for the directory of the job's files; give "
                     "-o a name such as results/NAME.h5");
  }
  if (exists(results_path)) const Results existing_results(results_path);
  Notices notices;
  if (!active_job_ids.empty()) {
    notices.warn(std::format(
        "this job waits for the end of {0} {1}, on the same results file; "
        "`scancel {1}` lets it start sooner, and keeps the finished cells",
        active_job_ids.size() == 1 ? "job" : "jobs", join_strings(active_job_ids, " ")));
  }
  const std::optional<LeaseOwner> writer = find_live_writer(results_path);
  if (writer && !std::ranges::contains(active_job_ids, writer->slurm_job)) {
    notices.warn(std::format("{} is writing {}; the job fails if it starts before that run ends",
                             writer->describe(), results_path.string()));
  }
  std::vector<WorkEstimate> estimates(grid.tasks.size());
  prepare_tasks(grid, notices, [&](std::size_t index, PreparedTask task) {
    estimates[index] = estimate_work(std::move(task.features.dataset), grid.tasks[index].configs);
  });
  warn_of_excess_nodes(submission.request, count_usable_threads(estimates), notices);
  print_notices(notices);
}

ExitStatus execute_submit(const SubmitArguments& arguments) {
  const Grid grid = read_grid(arguments.grid_path, {.max_cells = arguments.max_cells});
  std::filesystem::path results_path = arguments.results_path;
  if (results_path.empty()) results_path = get_default_results_path(grid.name);
  Submission submission{arguments.request, results_path};
  if (arguments.should_retry_failed) submission.run_options.emplace_back("--retry-failed");
  if (arguments.max_cells != limits::kMaxCells) {
    submission.run_options.push_back(std::format("--max-cells={}", arguments.max_cells));
  }
  // Two jobs that alternate on one file would discard each other's cells where their grids differ.
  const std::vector<std::string> active_job_ids = list_active_job_ids(arguments, results_path);
  if (!active_job_ids.empty()) add_job_dependencies(submission.request, active_job_ids);
  const std::string preview = preview_job_script(grid, submission);
  validate_submission(grid, submission, active_job_ids);

  if (arguments.is_dry_run) {
    std::fputs(preview.c_str(), stdout);
    std::vector<std::string> command = submission.request.sbatch_arguments;
    command.insert(command.begin(), "sbatch");
    print_status_line(
        std::format("dry run: `{}` would get this script, to run a snapshot of the grid",
                    format_shell_command(command)));
    return ExitStatus::kSuccess;
  }
  const SubmittedJob job = submit_job(grid, submission);
  std::fputs(job.sbatch_output.c_str(), stdout);
  std::fflush(stdout);
  if (job.directory.empty()) return ExitStatus::kSuccess;
  if (job.sbatch_status != 0) {
    print_status_line(std::format("error: the job ended with exit status {}; its log is in {}",
                                  job.sbatch_status, job.directory.string()));
    return static_cast<ExitStatus>(job.sbatch_status);
  }
  print_status_line(
      std::format("its grid, script and log are in {}; follow it with `foldgrid status {}`",
                  job.directory.string(), quote_shell_argument(results_path.string())));
  return ExitStatus::kSuccess;
}

}  // namespace

Command make_submit_command() {
  const auto arguments = std::make_shared<SubmitArguments>();
  JobRequest& request = arguments->request;
  return {
      .name = "submit",
      .summary = "Check a grid and run it as a Slurm job that requeues itself until it is done",
      .examples = {"foldgrid submit grid.toml --nodes 4 --time 8:00:00",
                   "foldgrid submit grid.toml -- --partition=short --cpus-per-task=16 --mem=32G",
                   "foldgrid submit grid.toml --dry-run > my.sbatch"},
      .options = {{"GRID", &arguments->grid_path, "The grid file", true},
                  {"SBATCH_ARGS", &request.sbatch_arguments, "After --, more options for sbatch"},
                  {"-o,--output", &arguments->results_path,
                   "The results file (default: results/NAME.h5)"},
                  {"--nodes", &request.node_count,
                   "Nodes, exclusive unless SBATCH_ARGS request cores or tasks (default: 1)"},
                  {"--time", &request.time_limit,
                   "The time limit per restart, in sbatch's format (default: the partition's)"},
                  {"--launcher",
                   &request.launcher,
                   "The MPI launcher (default: srun)",
                   false,
                   {"srun", "mpirun"}},
                  {"--retry-failed", &arguments->should_retry_failed,
                   "Also compute the cells that failed or did not converge"},
                  make_max_cells_option(arguments->max_cells),
                  {"--dry-run", &arguments->is_dry_run,
                   "Check the grid and print the script; submit nothing"}},
      .run = [arguments] { return execute_submit(*arguments); }};
}

}  // namespace foldgrid
