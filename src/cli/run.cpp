#include "run/run.hpp"

#include <cstdio>
#include <cstdlib>
#include <expected>
#include <format>
#include <memory>

#include "analysis/report.hpp"
#include "cli/command.hpp"
#include "cli/max_cells.hpp"
#include "core/error.hpp"
#include "core/process.hpp"
#include "core/text.hpp"
#include "run/progress.hpp"
#include "run/resources.hpp"
#include "run/slurm/jobs.hpp"

namespace foldgrid {
namespace {

struct RunArguments {
  std::string grid_path;
  std::string results_path;
  std::string base_directory;
  std::size_t thread_count = 0;
  std::size_t max_cells = limits::kMaxCells;
  double rank_timeout_seconds = RunOptions().rank_timeout_seconds;
  bool should_retry_failed = false;
  bool should_requeue = false;
};

std::expected<void, std::string> validate_run_arguments(const RunArguments& arguments) {
  constexpr std::size_t kMaxThreadCount = 4096;
  if (arguments.thread_count > kMaxThreadCount) {
    return std::unexpected(std::format("--threads is {}, expected at most {}",
                                       arguments.thread_count, kMaxThreadCount));
  }
  const double timeout_seconds = arguments.rank_timeout_seconds;
  if (timeout_seconds >= 1 && timeout_seconds <= 1e6) return {};
  return std::unexpected(
      std::format("--rank-timeout is {:g}, expected 1 to 1000000 s", timeout_seconds));
}

ExitStatus execute_run(const RunArguments& arguments) {
  if (const auto validation = validate_run_arguments(arguments); !validation) {
    if (detect_launch().rank != 0) return ExitStatus::kSuccess;
    throw InputError(validation.error());
  }
  const auto outcome = run_grid({.grid_path = arguments.grid_path,
                                 .grid_options = {arguments.max_cells, arguments.base_directory},
                                 .results_path = arguments.results_path,
                                 .thread_count = narrow<std::uint32_t>(arguments.thread_count),
                                 .should_retry_failed = arguments.should_retry_failed,
                                 .rank_timeout_seconds = arguments.rank_timeout_seconds,
                                 .command_line = get_command_line(),
                                 .show_notices = print_notices});
  // A launcher kills all ranks when one exits with a nonzero status, so only rank 0 may do so.
  if (!outcome) return ExitStatus::kSuccess;
  if (outcome->is_interrupted) {
    if (arguments.should_requeue) requeue_current_job(outcome->has_progress);
    std::quick_exit(static_cast<int>(ExitStatus::kStoppedEarly));
  }

  std::fputs(analysis::format_summary(Results(outcome->results_path)).c_str(), stdout);
  if (outcome->failed_count == 0) return ExitStatus::kSuccess;
  std::fflush(stdout);
  print_status_line(std::format(
      "error: {} failed or did not converge; `foldgrid status {}` gives the reasons, and "
      "--retry-failed computes them again",
      format_count(outcome->failed_count, "cell"),
      quote_shell_argument(outcome->results_path.string())));
  return ExitStatus::kFailure;
}

}  // namespace

Command make_run_command() {
  const auto arguments = std::make_shared<RunArguments>();
  return {.name = "run",
          .summary = "Compute the cells missing from the results file, and print a summary",
          .examples = {"foldgrid run grids/example.toml",
                       "mpirun -np 2 --bind-to none foldgrid run grid.toml -o results/first.h5",
                       "srun --mpi=pmix --kill-on-bad-exit=1 --wait=0 foldgrid run grid.toml"},
          .options = {{"GRID", &arguments->grid_path, "The grid file", true},
                      {"-o,--output", &arguments->results_path,
                       "The results file (default: results/NAME.h5)"},
                      {"--threads", &arguments->thread_count,
                       "Threads per rank (default: the rank's core count)"},
                      {"--retry-failed", &arguments->should_retry_failed,
                       "Also compute the cells that failed or did not converge"},
                      {"--requeue", &arguments->should_requeue,
                       "Requeue the Slurm job if the run is stopped after making progress"},
                      make_max_cells_option(arguments->max_cells),
                      {"--base", &arguments->base_directory,
                       "Base directory of relative paths (default: the grid file's)"},
                      {"--rank-timeout", &arguments->rank_timeout_seconds,
                       std::format("Heartbeat timeout of a rank in seconds (default: {:g})",
                                   arguments->rank_timeout_seconds)}},
          .run = [arguments] { return execute_run(*arguments); }};
}

}  // namespace foldgrid
