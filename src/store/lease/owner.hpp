#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace foldgrid {

/// The process that holds a lease. Inapplicable or unknown fields are empty.
struct LeaseOwner {
  std::string host;
  /// These three fields distinguish processes with equal pids: after a reboot, in another
  /// container, or after pid reuse.
  std::string boot_id;
  std::string pid_namespace;
  std::string start_time;
  std::string pid;

  std::string user_id;
  std::string slurm_cluster;
  std::string slurm_job;
  /// The number of times that the job was requeued.
  std::string slurm_restart_count;

  static LeaseOwner describe_this_process();

  /// Lines of key=value.
  [[nodiscard]] std::string to_string() const;
  /// Returns std::nullopt unless `text` has a host and a pid.
  static std::optional<LeaseOwner> parse(std::string_view text);

  /// "process 4242 on node7 (Slurm job 99)"
  [[nodiscard]] std::string describe() const;
};

/// kSuspended: Slurm has stopped the owner's job, which therefore sends no heartbeat.
enum class Liveness { kAlive, kSuspended, kDead, kUnknown };

/// Checks the local process table, then queries Slurm.
Liveness check_owner_liveness(const LeaseOwner& owner);

}  // namespace foldgrid
