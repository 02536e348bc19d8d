#pragma once

#include <filesystem>
#include <optional>
#include <thread>

#include "store/lease/owner.hpp"

namespace foldgrid {

/// The exclusive right to replace a results file. It relies on atomic renames, not on file locks.
///
/// The lease is the directory `lease` in the log directory, and contains one directory named by its
/// owner's token. A claim is renamed to `lease`, which succeeds only if that is absent or empty. A
/// takeover renames the dead owner's directory, whose name no later owner reuses.
class Lease {
 public:
  /// Acquires the lease, from a dead owner if necessary. Throws InputError if the owner is alive.
  /// Prints a warning if the only evidence of the owner's end is the age of its heartbeat.
  explicit Lease(std::filesystem::path results_path);
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  /// Also removes the log directory if it is empty.
  ~Lease();

  /// The directory for temporary files. A takeover removes it, so a writer that has lost the lease
  /// cannot publish its files.
  [[nodiscard]] const std::filesystem::path& get_workspace() const { return workspace_; }

  void throw_if_lost() const;

 private:
  [[nodiscard]] bool try_acquire() const;
  void remove_stale_claims() const;

  std::filesystem::path results_path_;
  std::filesystem::path directory_;
  std::filesystem::path workspace_;
  std::jthread heartbeat_thread_;
};

/// Returns the time by the clock of the file server, which sets all modification times, by touching
/// `path`. Without write permission it returns the time of this host.
std::filesystem::file_time_type read_file_system_time(const std::filesystem::path& path);

/// Returns the live owner of the lease, if any. Needs no write permission.
std::optional<LeaseOwner> find_live_writer(const std::filesystem::path& results_path);

}  // namespace foldgrid
