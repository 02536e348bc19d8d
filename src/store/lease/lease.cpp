#include "store/lease/lease.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <chrono>
#include <format>
#include <print>

#include "core/atomic_file.hpp"
#include "core/error.hpp"
#include "store/log/logs.hpp"
#include "store/periodic_task.hpp"

namespace foldgrid {
namespace fs = std::filesystem;
namespace {

constexpr std::chrono::seconds kHeartbeatPeriod{5};
/// An owner of unknown liveness is treated as dead once its heartbeat is this old.
constexpr std::chrono::seconds kLeaseTimeout{60};

constexpr const char* kLeaseDirectory = "lease";
/// Its modification time is the heartbeat.
constexpr const char* kOwnerFile = "owner";
/// The suffix of claims, and of the renamed directories of dead owners.
constexpr const char* kTemporarySuffix = ".tmp";

/// NFS reports ESTALE for a file that another host has removed.
bool is_not_found_error(const std::error_code& error) {
  return error == std::errc::no_such_file_or_directory || error.value() == ESTALE;
}

/// Stops at the first error, as another writer may remove `directory`.
std::vector<fs::path> list_directory_entries(const fs::path& directory) {
  std::error_code error;
  std::vector<fs::path> entries;
  for (fs::directory_iterator entry(directory, error); !error && entry != std::default_sentinel;
       entry.increment(error)) {
    entries.push_back(entry->path());
  }
  return entries;
}

/// An NFS client caches attributes for up to a minute, but revalidates them on opening (nfs(5)).
fs::file_time_type read_current_mtime(const fs::path& path) {
  const Descriptor file(path, O_RDONLY);
  return fs::last_write_time(path);
}

struct OwnerStatus {
  LeaseOwner owner;
  Liveness liveness = Liveness::kDead;
  /// Measured only if `liveness` is kUnknown.
  std::chrono::seconds heartbeat_age{};

  [[nodiscard]] bool holds_lease() const {
    return liveness != Liveness::kDead && heartbeat_age < kLeaseTimeout;
  }
};

/// `clock_path` is the argument for `read_file_system_time`.
OwnerStatus read_owner_status(const fs::path& directory, const fs::path& clock_path) try {
  constexpr std::size_t kMaxOwnerBytes = 4096;
  std::string text(kMaxOwnerBytes, '\0');
  text.resize(Descriptor(directory / kOwnerFile, O_RDONLY)
                  .read_at(0, std::as_writable_bytes(std::span(text))));
  // A claim is complete before it becomes the lease, so only a crash leaves an unparsable one.
  const std::optional<LeaseOwner> owner = LeaseOwner::parse(text);
  if (!owner) return {};
  const Liveness liveness = check_owner_liveness(*owner);
  std::chrono::seconds heartbeat_age{};
  if (liveness == Liveness::kUnknown) {
    const fs::file_time_type now = read_file_system_time(clock_path);
    heartbeat_age = floor<std::chrono::seconds>(now - read_current_mtime(directory / kOwnerFile));
  }
  return {*owner, liveness, heartbeat_age};
} catch (const std::system_error& error) {
  if (is_not_found_error(error.code())) return {};
  throw;
}

[[noreturn]] void throw_lease_held(const fs::path& results_path, const OwnerStatus& status) {
  std::string detail;
  if (status.liveness == Liveness::kSuspended) detail = " (its job is suspended, and may resume)";
  if (status.liveness == Liveness::kUnknown) {
    detail =
        std::format(" (the lease expires {} s after the last heartbeat of a run on another host)",
                    kLeaseTimeout.count());
  }
  throw InputError({results_path.string()},
                   std::format("another run is writing it: {}; wait for that run, stop it, or name "
                               "another file{}",
                               status.owner.describe(), detail));
}

void warn_about_takeover(const fs::path& results_path, const OwnerStatus& status) {
  std::print(stderr,
             "warning: {}: took over the lease of {} after {} s without a heartbeat; that run is "
             "not known to have ended, but can no longer replace the file\n",
             results_path.string(), status.owner.describe(), status.heartbeat_age.count());
}

void write_claim(const fs::path& owner_directory) {
  fs::create_directories(owner_directory);
  const std::string text = LeaseOwner::describe_this_process().to_string();
  Descriptor file(owner_directory / kOwnerFile, O_WRONLY | O_CREAT | O_TRUNC);
  file.write(std::as_bytes(std::span(text)));
  file.close();
}

}  // namespace

Lease::Lease(fs::path results_path) : results_path_(std::move(results_path)) {
  // A concurrent writer that starts or exits may remove a directory during an attempt.
  constexpr int kMaxAttempts = 100;
  for (int attempt = 1;; ++attempt) {
    try {
      directory_ = get_log_directory(results_path_);
      workspace_ = directory_ / kLeaseDirectory / generate_unique_token();
      if (try_acquire()) break;
      if (attempt == kMaxAttempts)
        throw_unwritable(results_path_, make_error_code(std::errc::device_or_resource_busy));
    } catch (const std::system_error& error) {
      if (!is_not_found_error(error.code()) || attempt == kMaxAttempts)
        throw_unwritable(results_path_, error.code());
    }
  }
  remove_stale_claims();
  heartbeat_thread_ = start_periodic_task(kHeartbeatPeriod, [owner = workspace_ / kOwnerFile] {
    ::utimensat(AT_FDCWD, owner.c_str(), nullptr, 0);
  });
}

bool Lease::try_acquire() const {
  const fs::path lease = workspace_.parent_path();
  const fs::path claim = (directory_ / workspace_.filename()) += kTemporarySuffix;
  const auto remove_claim = [&] {
    std::error_code ignored_error;
    fs::remove_all(claim, ignored_error);
    remove_empty_directory(directory_);
  };
  try {
    write_claim(claim / workspace_.filename());
    for (const fs::path& owner_directory : list_directory_entries(lease)) {
      if (!is_unique_token(owner_directory.filename().string())) {
        throw InputError(
            {owner_directory.string()},
            "unexpected file in the directory that is reserved for the lease; move it elsewhere");
      }
      const OwnerStatus status = read_owner_status(owner_directory, claim);
      if (status.holds_lease()) throw_lease_held(results_path_, status);
      rename_verified(owner_directory, (directory_ / generate_unique_token()) += kTemporarySuffix);
      if (status.liveness == Liveness::kUnknown) warn_about_takeover(results_path_, status);
    }
    rename_verified(claim, lease);
    return true;
  } catch (const std::system_error& error) {
    remove_claim();
    if (error.code() == std::errc::directory_not_empty || error.code() == std::errc::file_exists) {
      return false;
    }
    throw;
  } catch (...) {
    remove_claim();
    throw;
  }
}

void Lease::remove_stale_claims() const {
  std::error_code ignored_error;
  for (const fs::path& entry : list_directory_entries(directory_)) {
    if (entry.extension() == kTemporarySuffix && is_unique_token(entry.stem().string()) &&
        fs::is_directory(entry, ignored_error)) {
      fs::remove_all(entry, ignored_error);
    }
  }
}

Lease::~Lease() {
  heartbeat_thread_ = {};
  std::error_code ignored_error;
  fs::remove_all(workspace_, ignored_error);
  remove_empty_directory(workspace_.parent_path());
  remove_empty_directory(directory_);
}

void Lease::throw_if_lost() const {
  std::error_code error;
  if (fs::exists(workspace_, error)) return;
  if (error && !is_not_found_error(error)) throw_unwritable(results_path_, error);
  throw std::runtime_error(
      std::format("this run no longer holds the lease on {}: another run has taken over, or {} was "
                  "removed; the file was not modified",
                  results_path_.string(), directory_.string()));
}

fs::file_time_type read_file_system_time(const fs::path& path) {
  std::error_code error;
  if (::utimensat(AT_FDCWD, path.c_str(), nullptr, 0) == 0) {
    const fs::file_time_type time = fs::last_write_time(path, error);
    if (!error) return time;
  }
  return fs::file_time_type::clock::now();
}

std::optional<LeaseOwner> find_live_writer(const fs::path& results_path) {
  const fs::path lease = get_log_directory(results_path) / kLeaseDirectory;
  for (const fs::path& entry : list_directory_entries(lease)) {
    if (!is_unique_token(entry.filename().string())) continue;
    const OwnerStatus status = read_owner_status(entry, lease.parent_path());
    if (status.holds_lease()) return status.owner;
  }
  return std::nullopt;
}

}  // namespace foldgrid
