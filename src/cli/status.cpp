#include "store/status.hpp"

#include <algorithm>
#include <format>
#include <memory>
#include <print>

#include "cli/command.hpp"
#include "core/text.hpp"
#include "run/progress.hpp"
#include "run/slurm/jobs.hpp"
#include "store/lease/lease.hpp"

namespace foldgrid {
namespace {

template <class... Values>
void print_status_field(std::string_view key, std::format_string<Values...> format,
                        Values&&... values) {
  std::print("{:<11} {}\n", std::string(key) + ":",
             std::format(format, std::forward<Values>(values)...));
}

std::string describe_run_state(const Status& status, bool has_job) {
  const CellStateCounts& cells = status.cell_counts;
  if (status.writer) return "running, as " + *status.writer;
  if (!status.last_run) return "not started";
  if (cells.missing_count > 0) {
    return has_job ? "incomplete"
                   : "incomplete, and no run is active; run the grid again to resume";
  }
  if (status.logged_cell_count > 0) {
    return "computed, but some cells are only in the logs; run the grid again to merge them";
  }
  if (cells.done_count < cells.get_total()) return "finished, but not every cell is done";
  return "complete";
}

std::string describe_cell_counts(const CellStateCounts& cells) {
  return std::format(
      "{} done, {} failed, {}{} left, of {}", cells.done_count, cells.failed_count,
      cells.unconverged_count > 0 ? std::format("{} unconverged, ", cells.unconverged_count) : "",
      cells.missing_count, cells.get_total());
}

void print_throughput(const Status& status) {
  if (status.cell_counts.missing_count == 0) return;
  if (status.logged_cell_count == 0) {
    print_status_field("rate", "unknown, as this run has finished no cell yet");
    print_status_field("time left", "unknown");
    return;
  }
  const double cells_per_second =
      static_cast<double>(status.logged_cell_count) / std::max(status.logged_seconds, 0.001);
  print_status_field("rate", "{} cells/s",
                     cells_per_second >= 100 ? std::format("{:.0f}", cells_per_second)
                                             : std::format("{:.3g}", cells_per_second));
  print_status_field(
      "time left", "about {} at that rate",
      format_duration(static_cast<double>(status.cell_counts.missing_count) / cells_per_second));
}

void print_cell_failures(std::span<const FailureGroup> failures) {
  constexpr std::size_t kMaxReasonCount = 10;
  for (const FailureGroup& failure : failures.first(std::min(kMaxReasonCount, failures.size()))) {
    std::print("\n{} {}: {}\n  first: {}\n", format_count(failure.cell_count, "cell"),
               failure.state == CellState::kFailed ? "failed" : "did not converge", failure.reason,
               failure.example);
  }
  if (failures.size() > kMaxReasonCount) {
    std::print("\n{} more reasons: `foldgrid export FILE metrics --by-fold` lists them all.\n",
               failures.size() - kMaxReasonCount);
  }
  if (!failures.empty()) std::print("\n`foldgrid run GRID --retry-failed` tries them again.\n");
}

void print_input_changes(const Status& status) {
  if (status.tasks.empty()) return;
  if (!status.input_changes) {
    print_status_field("inputs", "not checked, as the grid file was not found");
    return;
  }
  for (const std::string& change : describe_input_changes(*status.input_changes)) {
    print_status_field("warning", "{}", change);
  }
}

void print_status(const std::filesystem::path& file) {
  std::error_code error;
  ActiveJobs jobs;
  if (!exists(file, error) && !find_live_writer(file)) jobs = find_active_jobs(file);
  const bool may_have_job = !jobs || !jobs->empty();
  const Status status = may_have_job ? Status() : read_status(file);
  if (status.last_run && !status.writer) {
    jobs = find_active_jobs(file,
                            status.cell_counts.missing_count > 0 ? status.last_run->slurm_job : "");
  }
  if (!status.grid_name.empty()) print_status_field("grid", "{}", status.grid_name);
  print_status_field("state", "{}", describe_run_state(status, jobs && !jobs->empty()));
  if (!jobs) print_status_field("Slurm job", "unknown, as {}", jobs.error());
  for (const ActiveJob& job : jobs.value_or(std::vector<ActiveJob>())) {
    print_status_field("Slurm job", "{} is {}", job.id, job.state);
  }
  if (!status.last_run) {
    if (status.writer) print_status_field("cells", "none yet: the run is still reading its data");
    return;
  }
  print_input_changes(status);
  if (!status.tasks.empty())
    print_status_field("cells", "{}", describe_cell_counts(status.cell_counts));
  print_throughput(status);
  for (const TaskStatus& task : status.tasks) {
    print_status_field("task", "{}: {} of {} configs complete", task.name,
                       task.complete_config_count, task.config_count);
  }
  if (status.earlier_config_count + status.imported_config_count > 0) {
    print_status_field("also kept", "configs: {} of earlier grids, {} imported",
                       status.earlier_config_count, status.imported_config_count);
  }
  const Provenance& run = *status.last_run;
  print_status_field("last run", "started {}{}: {}", run.start_time,
                     run.slurm_job.empty() ? "" : " as Slurm job " + run.slurm_job, run.command);
  print_cell_failures(status.failure_groups);
}

}  // namespace

Command make_status_command() {
  const auto file = std::make_shared<std::string>();
  return {.name = "status",
          .summary = "Show the cells done, failed and remaining; safe during a run",
          .examples = {"foldgrid status results/example.h5"},
          .options = {{"FILE", file.get(), "A results file", true}},
          .run = [file] {
            print_status(*file);
            return ExitStatus::kSuccess;
          }};
}

}  // namespace foldgrid
