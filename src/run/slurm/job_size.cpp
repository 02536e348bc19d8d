#include "run/slurm/job_size.hpp"

#include <algorithm>
#include <format>
#include <optional>
#include <string>
#include <vector>

#include "core/process.hpp"
#include "core/text.hpp"
#include "run/slurm/sbatch_options.hpp"

namespace foldgrid {
namespace {

/// Of a range such as `--nodes=2-4`, the minimum.
std::optional<std::size_t> parse_leading_count(std::string_view text) {
  const auto count = parse_integer(text.substr(0, text.find_first_not_of("0123456789")));
  if (!count || *count < 1) return std::nullopt;
  return static_cast<std::size_t>(*count);
}

/// The CPU count of the smallest node that the job could get, or 1 if Slurm does not tell.
std::size_t query_min_node_cpus(const std::vector<std::string>& sbatch_arguments) {
  std::vector<std::string> command{"sinfo", "--noheader", "--exact", "--format=%c"};
  if (const auto partition = find_sbatch_option(sbatch_arguments, "--partition", "-p")) {
    command.push_back("--partition=" + *partition);
  }
  const ProgramResult query = run_slurm_query(command);
  std::vector<std::size_t> cpu_counts;
  for (const std::string_view line : split(query.output, '\n')) {
    if (const auto count = parse_leading_count(line)) cpu_counts.push_back(*count);
  }
  return query.status != 0 || cpu_counts.empty() ? 1 : std::ranges::min(cpu_counts);
}

}  // namespace

void warn_of_excess_nodes(const JobRequest& request, std::size_t usable_thread_count,
                          Notices& notices) {
  constexpr std::size_t kExcessFactor = 2;
  const std::vector<std::string>& arguments = request.sbatch_arguments;
  const auto find_count = [&](std::string_view long_name, std::string_view short_name) {
    return find_sbatch_option(arguments, long_name, short_name).and_then(parse_leading_count);
  };
  const std::size_t node_count = find_count("--nodes", "-N").value_or(request.node_count);
  if (node_count <= kExcessFactor) return;
  const std::size_t cpus_per_node = has_core_request(arguments)
                                        ? find_count("--cpus-per-task", "-c").value_or(1) *
                                              find_count("--ntasks-per-node", "").value_or(1)
                                        : query_min_node_cpus(arguments);
  const std::size_t needed_count = 1 + (usable_thread_count - 1) / std::max(1UZ, cpus_per_node);
  if (node_count <= kExcessFactor * needed_count) return;
  notices.warn(std::format(
      "--nodes is {}, but the grid can keep only about {} busy, or {} of {}; the other nodes would "
      "be idle",
      node_count, format_count(usable_thread_count, "thread"), format_count(needed_count, "node"),
      format_count(cpus_per_node, "CPU")));
}

}  // namespace foldgrid
