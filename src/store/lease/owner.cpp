#include "store/lease/owner.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <format>
#include <fstream>

#include "core/process.hpp"
#include "core/text.hpp"

namespace foldgrid {
namespace {

constexpr std::array<std::pair<std::string_view, std::string LeaseOwner::*>, 9> kOwnerKeys{{
    {"host", &LeaseOwner::host},
    {"boot", &LeaseOwner::boot_id},
    {"pid_namespace", &LeaseOwner::pid_namespace},
    {"start_time", &LeaseOwner::start_time},
    {"pid", &LeaseOwner::pid},
    {"uid", &LeaseOwner::user_id},
    {"slurm_cluster", &LeaseOwner::slurm_cluster},
    {"slurm_job", &LeaseOwner::slurm_job},
    {"slurm_restarts", &LeaseOwner::slurm_restart_count},
}};

std::string read_first_line(const std::string& path) {
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  return line;
}

struct ProcessState {
  std::string start_time;
  /// The process has exited or has SIGKILL pending.
  bool is_exiting = false;
};

std::optional<ProcessState> read_process_state(const std::string& pid) {
  const std::string line = read_first_line("/proc/" + pid + "/stat");
  const auto fields = split_on_whitespace(std::string_view(line).substr(line.rfind(')') + 1));
  // Field numbers follow proc(5); fields 1 and 2 end at the parenthesis.
  const auto get_field = [&](std::size_t number) { return fields[number - 3]; };
  constexpr std::size_t kFlagsField = 9;
  constexpr std::size_t kStartTimeField = 22;
  constexpr std::size_t kSignalsField = 31;
  constexpr long kExitingFlag = 4;
  if (fields.size() < kSignalsField) return std::nullopt;
  const bool is_exiting = (parse_integer(get_field(kFlagsField)).value_or(0) & kExitingFlag) != 0;
  const bool is_killed =
      (parse_integer(get_field(kSignalsField)).value_or(0) >> (SIGKILL - 1) & 1) != 0;
  return ProcessState{std::string(get_field(kStartTimeField)), is_exiting || is_killed};
}

Liveness check_local_liveness(const LeaseOwner& owner, const LeaseOwner& this_process) {
  if (owner.host != this_process.host || owner.boot_id.empty() || this_process.boot_id.empty())
    return Liveness::kUnknown;
  if (owner.boot_id != this_process.boot_id) return Liveness::kDead;
  if (owner.pid_namespace != this_process.pid_namespace) return Liveness::kUnknown;
  if (const std::optional<ProcessState> process = read_process_state(owner.pid)) {
    const bool is_alive = process->start_time == owner.start_time && !process->is_exiting;
    return is_alive ? Liveness::kAlive : Liveness::kDead;
  }
  // Some machines hide the processes of other users from /proc.
  const auto pid = static_cast<pid_t>(*parse_integer(owner.pid));
  return ::kill(pid, 0) != 0 && errno == ESRCH ? Liveness::kDead : Liveness::kUnknown;
}

std::optional<std::string> query_slurm_setting(std::string_view name) {
  const ProgramResult query = run_slurm_query({"scontrol", "show", "config"});
  const std::vector<std::string_view> fields = split_on_whitespace(query.output);
  const auto key = std::ranges::find(fields, name);
  if (query.status != 0 || fields.end() - key <= 2) return std::nullopt;
  return std::string(key[2]);
}

/// Clusters may share a file system, and each numbers its own jobs.
bool is_on_local_cluster(const LeaseOwner& owner, const LeaseOwner& this_process) {
  if (!this_process.slurm_cluster.empty()) return owner.slurm_cluster == this_process.slurm_cluster;
  return owner.slurm_cluster == query_slurm_setting("ClusterName");
}

/// With PrivateData=jobs, Slurm reports the jobs of other users as nonexistent.
bool is_job_visible(const LeaseOwner& owner, const LeaseOwner& this_process) {
  return owner.user_id == this_process.user_id ||
         !query_slurm_setting("PrivateData").value_or("jobs").contains("jobs");
}

/// A running job gives kUnknown, as it may have outlived the owner's process.
Liveness check_slurm_liveness(const LeaseOwner& owner, const LeaseOwner& this_process) {
  const std::optional<long> job = parse_integer(owner.slurm_job);
  if (!job || !is_on_local_cluster(owner, this_process)) return Liveness::kUnknown;
  const auto is_later_restart = [&](std::string_view restart_count) {
    return parse_integer(restart_count).value_or(0) >
           parse_integer(owner.slurm_restart_count).value_or(0);
  };
  if (owner.slurm_job == this_process.slurm_job) {
    return is_later_restart(this_process.slurm_restart_count) ? Liveness::kDead
                                                              : Liveness::kUnknown;
  }

  const ProgramResult query =
      run_slurm_query({"squeue", "--noheader", "--all", "--states=all",
                       std::format("--jobs={}", *job), "--Format=JobID,State,RestartCnt"});
  if (query.output.contains("Invalid job id") && is_job_visible(owner, this_process)) {
    return Liveness::kDead;
  }
  constexpr auto kInactiveStates = std::to_array<std::string_view>(
      {"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY",
       "PENDING", "PREEMPTED", "REQUEUE_HOLD", "RESV_DEL_HOLD", "SPECIAL_EXIT", "TIMEOUT"});
  // Querying an array job lists all of its array tasks.
  for (const std::string_view line : split(query.output, '\n')) {
    const std::vector<std::string_view> fields = split_on_whitespace(line);
    if (fields.size() != 3 || fields[0] != owner.slurm_job) continue;
    const std::string_view state = fields[1];
    if (std::ranges::contains(kInactiveStates, state) ||
        (is_later_restart(fields[2]) && state != "COMPLETING")) {
      return Liveness::kDead;
    }
    if (state == "SUSPENDED" || state == "STOPPED") return Liveness::kSuspended;
  }
  return Liveness::kUnknown;
}

}  // namespace

LeaseOwner LeaseOwner::describe_this_process() {
  std::error_code ignored_error;
  return {
      .host = get_host_name(),
      .boot_id = read_first_line("/proc/sys/kernel/random/boot_id"),
      .pid_namespace = std::filesystem::read_symlink("/proc/self/ns/pid", ignored_error).string(),
      .start_time = read_process_state("self").value_or(ProcessState{}).start_time,
      .pid = std::to_string(::getpid()),
      .user_id = std::to_string(::getuid()),
      .slurm_cluster = get_env_string("SLURM_CLUSTER_NAME"),
      .slurm_job = get_env_string("SLURM_JOB_ID"),
      .slurm_restart_count = get_env_string("SLURM_RESTART_COUNT")};
}

std::string LeaseOwner::to_string() const {
  std::string lines;
  for (const auto& [key, field] : kOwnerKeys) lines += std::format("{}={}\n", key, this->*field);
  return lines;
}

std::optional<LeaseOwner> LeaseOwner::parse(std::string_view text) {
  LeaseOwner owner;
  for (const std::string_view line : split(text, '\n')) {
    const std::size_t separator_index = line.find('=');
    for (const auto& [key, field] : kOwnerKeys) {
      if (line.substr(0, separator_index) == key) owner.*field = line.substr(separator_index + 1);
    }
  }
  if (owner.host.empty() || parse_integer(owner.pid).value_or(0) <= 0) return std::nullopt;
  return owner;
}

std::string LeaseOwner::describe() const {
  return std::format("process {} on {}{}", pid, host,
                     slurm_job.empty() ? "" : " (Slurm job " + slurm_job + ")");
}

Liveness check_owner_liveness(const LeaseOwner& owner) {
  const LeaseOwner this_process = LeaseOwner::describe_this_process();
  const Liveness local_liveness = check_local_liveness(owner, this_process);
  if (local_liveness != Liveness::kUnknown) return local_liveness;
  return check_slurm_liveness(owner, this_process);
}

}  // namespace foldgrid
