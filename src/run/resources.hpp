#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/notices.hpp"
#include "core/serialization.hpp"

namespace foldgrid {

struct LaunchInfo {
  /// Whether an MPI launcher started this process. Without one, MPI is never initialized.
  bool has_launcher = false;
  /// The index of this process in the launch, and the process count if the launcher exports it.
  std::uint32_t rank = 0;
  std::optional<std::uint32_t> rank_count;
  /// Set if the launched processes cannot communicate: the cause and a hint.
  std::optional<std::string> error;
};

LaunchInfo detect_launch();

/// The host of a rank, and the cores that it may use there.
struct RankResources {
  std::string host;
  std::string build_id;
  /// The ids of the cores in the affinity mask of its threads, ascending.
  std::vector<std::uint32_t> cores;
  /// The job's allocation on this host, for all its ranks together.
  std::uint32_t allocated_core_count = 1;
  /// The value of OMP_NUM_THREADS, or 0 if it is unset.
  std::uint32_t omp_thread_count = 0;
  /// Whether OMP_PROC_BIND or OMP_PLACES binds each thread to one OpenMP place.
  bool has_thread_binding = false;
};

template <class Archive>
void members(Archive& archive, RankResources& resources) {
  auto& [host, build_id, cores, core_count, thread_count, has_thread_binding] = resources;
  transfer(archive, host, build_id, cores, core_count, thread_count, has_thread_binding);
}

/// With `has_launcher`, the allocation also covers the affinity mask of the parent process.
RankResources detect_resources(bool has_launcher);

/// Returns the thread count of each rank: `requested_count` unless it is 0, else OMP_NUM_THREADS,
/// else the rank's fraction of the cores in its affinity mask. Adds a warning to `notices` for the
/// first host whose cores would be idle or oversubscribed.
std::vector<std::uint32_t> choose_thread_counts(std::span<const RankResources> resources,
                                                std::uint32_t requested_count, Notices& notices);

}  // namespace foldgrid
