#include "run/slurm/script.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <format>

#include "core/error.hpp"
#include "core/process.hpp"
#include "core/text.hpp"
#include "run/slurm/sbatch_options.hpp"

namespace foldgrid {
namespace {

constexpr std::string_view kSrunLaunchScript = R"(
launch=(srun --ntasks="$rank_count" --kill-on-bad-exit=1 --wait=0 --export=ALL)
if ((rank_count > 1)); then launch+=(--mpi="${SLURM_MPI_TYPE:-pmix}"); else launch+=(--mpi=none); fi
if [[ -n ${SLURM_CPUS_PER_TASK:-} ]]; then
  launch+=(--cpus-per-task="$SLURM_CPUS_PER_TASK")
else
  launch+=(--cpu-bind=none)
fi
)";

constexpr std::string_view kMpirunLaunchScript = R"(
launch=(mpirun -np "$rank_count" --map-by node --bind-to none)
# Slurm sends a preemption's SIGTERM, and that of `scancel --signal`, only to job steps. mpirun's
# daemons form a step, and would kill their ranks, so they block it.
block=(env '--block-signal=TERM,INT')
if "${block[@]}" true 2>/dev/null; then
  export OMPI_MCA_orte_launch_agent="${block[*]} ${OMPI_MCA_orte_launch_agent:-orted}"
  export PRTE_MCA_prte_launch_agent="${block[*]} ${PRTE_MCA_prte_launch_agent:-prted}"
fi
# The ranks on this node are in no step, so an idle step reports the signal to this shell.
export SLURM_OVERLAP=1
srun --nodes=1 --ntasks=1 --mem=0 --mpi=none --export=ALL \
  sh -c 'trap "exit 0" USR1 TERM INT; sleep infinity & wait' &>/dev/null && kill -USR1 $$ &
)";

constexpr std::string_view kSignalRelayScript = R"(
# A launcher forwards SIGUSR1, but kills the ranks on SIGTERM and SIGINT. So it runs in a separate
# process group, and this shell converts all three signals to SIGUSR1.
set -m
"${launch[@]}" "${run[@]}" </dev/null &
launcher=$!
set +m
trap 'is_signalled=1; kill -USR1 "$launcher"' USR1 TERM INT
is_signalled=1
while ((is_signalled)); do
  is_signalled=0
  wait "$launcher"
  status=$?
done
exit "$status"
)";

/// Slurm may send the signal 30 s or more early, so a short job gets a short lead time.
std::uint64_t compute_signal_lead_seconds(const JobRequest& request) {
  const std::string default_limit =
      request.time_limit.empty() ? get_env_string("SBATCH_TIMELIMIT") : request.time_limit;
  const auto limit_seconds = parse_time_limit(
      find_sbatch_option(request.sbatch_arguments, "--time", "-t").value_or(default_limit));
  return limit_seconds ? std::clamp<std::uint64_t>(*limit_seconds / 30, 10, 120) : 30;
}

void validate_job_request(const JobRequest& request) {
  if (request.node_count == 0) throw InputError("--nodes must be at least 1");
  if (request.time_limit.empty() || parse_time_limit(request.time_limit)) return;
  throw InputError(std::format(
      R"(--time "{}" is not a time limit; write minutes (90), hours:minutes:seconds (1:30:00) or )"
      "days-hours (2-12)",
      request.time_limit));
}

/// #SBATCH lines have their own quoting rules, so this replaces characters that may need quoting.
std::string sanitize_job_name(std::string_view name) {
  std::string sanitized_name(name);
  std::ranges::replace_if(
      sanitized_name,
      [](char character) { return !absl::ascii_isalnum(character) && character != '-'; }, '_');
  return sanitized_name;
}

}  // namespace

bool has_core_request(const std::vector<std::string>& arguments) {
  return find_sbatch_option(arguments, "--cpus-per-task", "-c") ||
         find_sbatch_option(arguments, "--ntasks", "-n") ||
         find_sbatch_option(arguments, "--ntasks-per-node") ||
         find_sbatch_option(arguments, "--oversubscribe", "-s");
}

void add_job_dependencies(JobRequest& request, const std::vector<std::string>& job_ids) {
  const std::string dependencies =
      find_sbatch_option(request.sbatch_arguments, "--dependency", "-d").value_or("");
  if (dependencies.contains('?')) {
    throw InputError(std::format(
        "job {} still uses this results file, and --dependency with \"?\" cannot also wait for "
        "it; cancel that job, or set --output to another file",
        job_ids.front()));
  }
  request.sbatch_arguments.push_back(std::format("--dependency={}{}afterany:{}", dependencies,
                                                 dependencies.empty() ? "" : ",",
                                                 join_strings(job_ids, ":")));
}

std::optional<std::uint64_t> parse_time_limit(std::string_view text) {
  const std::string keyword = absl::AsciiStrToLower(std::string(text));
  if (keyword == "-1" || keyword == "unlimited" || keyword == "infinite") {
    return kUnlimitedSeconds;
  }
  const auto day_fields = split(text, '-');
  auto fields = split(day_fields.back(), ':');
  if (day_fields.size() > 2 || fields.size() > 3) return std::nullopt;
  constexpr std::array<std::uint64_t, 4> kUnitSeconds{86'400, 3'600, 60, 1};
  std::size_t unit_index = fields.size() == 3 ? 1 : 2;
  if (day_fields.size() == 2) {
    fields.insert(fields.begin(), day_fields.front());
    unit_index = 0;
  }
  std::uint64_t limit_seconds = 0;
  for (const std::string_view field : fields) {
    const bool is_number = !field.empty() && std::ranges::all_of(field, absl::ascii_isdigit);
    if (!is_number || field.size() >= 10) return std::nullopt;
    limit_seconds += *parse_integer(field) * kUnitSeconds.at(unit_index++);
  }
  return limit_seconds == 0 ? kUnlimitedSeconds : limit_seconds;
}

std::vector<std::string> list_conflicting_variables(const JobRequest& request) {
  std::vector<std::string> names{"SBATCH_SIGNAL", "SBATCH_NO_REQUEUE", "SBATCH_OPEN_MODE",
                                 "SBATCH_ERROR", "SBATCH_ARRAY_INX"};
  if (!request.time_limit.empty()) names.emplace_back("SBATCH_TIMELIMIT");
  if (!has_core_request(request.sbatch_arguments)) names.emplace_back("SBATCH_EXCLUSIVE");
  return names;
}

std::string make_batch_script(const JobRequest& request, std::string_view job_name,
                              const std::map<std::string, std::string>& variables,
                              const std::vector<std::string>& command) {
  validate_job_request(request);
  std::string script = std::format("#!/bin/bash\n#SBATCH --job-name={}\n#SBATCH --nodes={}\n",
                                   sanitize_job_name(job_name), request.node_count);
  if (!has_core_request(request.sbatch_arguments)) script += "#SBATCH --exclusive\n";
  if (!request.time_limit.empty()) script += std::format("#SBATCH --time={}\n", request.time_limit);
  script +=
      std::format("#SBATCH --signal=B:USR1@{}\n#SBATCH --requeue\n#SBATCH --open-mode=append\n\n",
                  compute_signal_lead_seconds(request));

  for (const auto& [name, value] : variables) {
    script += std::format("export {}\n", quote_shell_argument(std::format("{}={}", name, value)));
  }
  script += std::format("run=({})\n", format_shell_command(command));
  script += "rank_count=${SLURM_NTASKS:-$SLURM_JOB_NUM_NODES}\n";
  script += request.launcher == "mpirun" ? kMpirunLaunchScript : kSrunLaunchScript;
  script += kSignalRelayScript;
  return script;
}

}  // namespace foldgrid
