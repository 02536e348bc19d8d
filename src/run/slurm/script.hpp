#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace foldgrid {

/// The resources that the user requests from Slurm.
struct JobRequest {
  std::size_t node_count = 1;
  /// Empty for the partition's default.
  std::string time_limit;
  /// "srun" or "mpirun".
  std::string launcher = "srun";
  /// Passed on the command line of `sbatch`, where they override the script.
  std::vector<std::string> sbatch_arguments;
};

/// Whether the `sbatch` arguments ask for cores or tasks, instead of exclusive nodes.
bool has_core_request(const std::vector<std::string>& arguments);

/// Adds `afterany` dependencies on `job_ids` to those of `request`. Throws InputError if those are
/// alternatives ("?"), which Slurm cannot combine with further dependencies.
void add_job_dependencies(JobRequest& request, const std::vector<std::string>& job_ids);

inline constexpr std::uint64_t kUnlimitedSeconds = std::numeric_limits<std::uint64_t>::max();

/// Parses Slurm's time format into seconds; 0 means unlimited. Returns `std::nullopt` if invalid.
std::optional<std::uint64_t> parse_time_limit(std::string_view text);

/// Returns the SBATCH_* variables that would override the script's #SBATCH lines, divert its log,
/// or make it a job array.
std::vector<std::string> list_conflicting_variables(const JobRequest& request);

/// Returns a script that exports `variables` and launches `command`, which receives SIGUSR1 shortly
/// before the time limit. All arguments are quoted. Throws InputError if `request` is invalid.
std::string make_batch_script(const JobRequest& request, std::string_view job_name,
                              const std::map<std::string, std::string>& variables,
                              const std::vector<std::string>& command);

}  // namespace foldgrid
