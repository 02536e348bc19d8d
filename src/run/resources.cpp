#include "run/resources.hpp"

#include <mpi.h>
#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <format>
#include <fstream>
#include <limits>
#include <map>
#include <set>

#include "core/process.hpp"
#include "core/text.hpp"
#include "core/version.hpp"

namespace foldgrid {
namespace {

#ifdef OPEN_MPI
constexpr bool kNeedsPmix = true;
#else
constexpr bool kNeedsPmix = false;
#endif

/// `srun --pty` attaches the terminal to its first task only, so a command typed there runs once.
std::uint32_t count_slurm_step_tasks() {
  if (get_env_uint("SLURM_PTY_PORT")) return 1;
  return get_env_uint("SLURM_STEP_NUM_TASKS").value_or(1);
}

/// Whether the shell of `srun --pty` started this process, so that the step's other tasks do not
/// run it. Only a shell with job control gives a command on a terminal a separate process group.
bool is_interactive_step_command() {
  return get_env_uint("SLURM_PTY_PORT") && getpgrp() != getsid(0) && std::ifstream("/dev/tty");
}

constexpr std::uint32_t kUnlimitedCores = std::numeric_limits<std::uint32_t>::max();

std::vector<std::uint32_t> get_affinity_cores(pid_t pid) {
  std::array<cpu_set_t, 8> mask{};
  std::vector<std::uint32_t> cores;
  if (sched_getaffinity(pid, sizeof mask, mask.data()) != 0) return cores;
  for (std::uint32_t core = 0; core < mask.size() * CPU_SETSIZE; ++core) {
    if (CPU_ISSET_S(core, sizeof mask, mask.data())) cores.push_back(core);
  }
  return cores;
}

/// When OpenMP binds threads, the process's affinity mask covers only the first OpenMP place.
std::vector<std::uint32_t> get_omp_place_cores() {
  constexpr int kProcBindPrimary = 2;  // OMP_PROC_BIND=primary, whose name differs by version.
  const int omp_place_count = omp_get_proc_bind() == kProcBindPrimary ? 1 : omp_get_num_places();
  std::set<std::uint32_t> cores;
  for (int omp_place = 0; omp_place < omp_place_count; ++omp_place) {
    std::vector<int> core_ids(omp_get_place_num_procs(omp_place));
    omp_get_place_proc_ids(omp_place, core_ids.data());
    cores.insert_range(core_ids);
  }
  return {cores.begin(), cores.end()};
}

/// The minimum CPU quota of this process's cgroup and its ancestors, rounded up to an integer.
std::uint32_t read_cgroup_core_limit() {
  std::ifstream cgroup_file("/proc/self/cgroup");
  std::string line;
  while (std::getline(cgroup_file, line) && !line.starts_with("0::/")) {
  }
  std::uint32_t core_limit = kUnlimitedCores;
  if (!cgroup_file) return core_limit;
  const std::filesystem::path root = "/sys/fs/cgroup";
  for (std::filesystem::path cgroup = line.substr(4);; cgroup = cgroup.parent_path()) {
    std::uint64_t quota = 0;
    std::uint64_t period = 0;
    if (std::ifstream(root / cgroup / "cpu.max") >> quota >> period && period > 0) {
      core_limit = std::min(core_limit, static_cast<std::uint32_t>((quota + period - 1) / period));
    }
    if (cgroup.empty()) return core_limit;
  }
}

constexpr std::string_view kUnpinHint =
    "use `mpirun --bind-to none` or `srun --cpus-per-task=N`, and unset OMP_PROC_BIND and "
    "OMP_PLACES";

/// The ranks on one host.
struct HostUsage {
  std::vector<std::uint32_t> ranks;
  /// The number of ranks whose affinity mask contains each core.
  std::map<std::uint32_t, std::uint32_t> rank_count_by_core;
  std::uint32_t allocated_core_count = 0;
  std::uint32_t thread_count = 0;

  [[nodiscard]] std::size_t get_usable_core_count() const {
    return std::min<std::size_t>(rank_count_by_core.size(), allocated_core_count);
  }
};

/// The rounding remainder carries over to the next rank, so that 3 ranks use all of 8 cores.
void distribute_cores(std::span<const RankResources> resources, const HostUsage& host,
                      std::vector<std::uint32_t>& thread_counts) {
  const double scale = static_cast<double>(host.get_usable_core_count()) /
                       static_cast<double>(std::max(host.rank_count_by_core.size(), 1UL));
  double remainder = 1e-6;
  for (const std::uint32_t rank : host.ranks) {
    for (const std::uint32_t core : resources[rank].cores) {
      remainder += scale / host.rank_count_by_core.at(core);
    }
    const auto core_count = static_cast<std::uint32_t>(remainder);
    remainder -= core_count;
    thread_counts[rank] = std::max(core_count, 1U);
  }
}

/// Returns a warning if cores of `host` would be idle or oversubscribed. `has_explicit_count` means
/// that --threads set the counts, so idle cores are intended.
std::optional<std::string> diagnose_core_usage(std::span<const RankResources> resources,
                                               const HostUsage& host,
                                               std::span<const std::uint32_t> thread_counts,
                                               bool has_explicit_count) {
  const std::uint32_t allocated_count = host.allocated_core_count;
  const std::size_t usable_count = host.get_usable_core_count();
  for (const std::uint32_t rank : host.ranks) {
    const std::vector<std::uint32_t>& cores = resources[rank].cores;
    if (thread_counts[rank] > cores.size() && cores.size() < allocated_count) {
      return std::format("the {} threads of rank {} are pinned to {} of {} cores; {}",
                         thread_counts[rank], rank, cores.size(), allocated_count, kUnpinHint);
    }
    if (resources[rank].has_thread_binding && host.rank_count_by_core.at(cores.front()) > 1) {
      return "OpenMP pins the threads of several ranks to the same cores; unset OMP_PROC_BIND and "
             "OMP_PLACES, or bind each rank to separate cores";
    }
  }
  if (host.thread_count > usable_count) {
    return std::format(
        "{} threads oversubscribe {}; start fewer ranks, or lower --threads or OMP_NUM_THREADS",
        host.thread_count, format_count(usable_count, "core"));
  }
  if (has_explicit_count || host.thread_count == allocated_count) return std::nullopt;
  if (host.thread_count < usable_count) {
    return std::format("OMP_NUM_THREADS leaves {} of {} cores idle; unset it, or set --threads",
                       allocated_count - host.thread_count, allocated_count);
  }
  return std::format("the run is pinned to {} of {} cores, and the others are idle; {}",
                     usable_count, allocated_count, kUnpinHint);
}

}  // namespace

LaunchInfo detect_launch() {
  if (const auto rank_count = get_env_uint("OMPI_COMM_WORLD_SIZE")) {
    return {true, get_env_uint("OMPI_COMM_WORLD_RANK").value_or(0), rank_count};
  }
  if (const auto rank = get_env_uint("PMIX_RANK")) {
    const auto task_count = get_env_uint("SLURM_STEP_NUM_TASKS");
    if (task_count == 1U || is_interactive_step_command()) return {};
    return {true, *rank, task_count};
  }
  const auto pmi_rank = get_env_uint("PMI_RANK");
  const auto pmi_size = get_env_uint("PMI_SIZE");
  if (pmi_rank && !kNeedsPmix) return {true, *pmi_rank, pmi_size};

  const std::uint32_t task_count = count_slurm_step_tasks();
  if (task_count > 1) {
    return {false, get_env_uint("SLURM_PROCID").value_or(0), task_count,
            std::format("srun started {} tasks without PMIx, so they cannot communicate; use "
                        "`srun --mpi=pmix`, or `mpirun` where `srun --mpi=list` shows no pmix",
                        task_count)};
  }
  if (pmi_rank && pmi_size != 1U) {
    return {false, *pmi_rank, pmi_size,
            "this launcher belongs to another MPI (it sets PMI_RANK), so the ranks cannot "
            "communicate; use the `mpirun` of the Open MPI that foldgrid was built with"};
  }
  return {};
}

RankResources detect_resources(bool has_launcher) {
  RankResources resources{
      .host = get_host_name(),
      .build_id = std::format("{} {}", get_program_version(), get_program_commit()),
      .has_thread_binding = omp_get_num_places() > 0 && omp_get_proc_bind() != omp_proc_bind_false};
  resources.cores = resources.has_thread_binding ? get_omp_place_cores() : get_affinity_cores(0);
  if (!get_env_string("OMP_NUM_THREADS").empty()) {
    resources.omp_thread_count = static_cast<std::uint32_t>(omp_get_max_threads());
  }
  const std::size_t available_count = std::max<std::size_t>(
      omp_get_num_procs(), has_launcher ? get_affinity_cores(getppid()).size() : 0);
  resources.allocated_core_count =
      std::min({static_cast<std::uint32_t>(available_count), read_cgroup_core_limit(),
                get_env_uint("SLURM_CPUS_ON_NODE").value_or(kUnlimitedCores)});
  return resources;
}

std::vector<std::uint32_t> choose_thread_counts(std::span<const RankResources> resources,
                                                std::uint32_t requested_count, Notices& notices) {
  std::map<std::string, HostUsage> hosts;
  for (std::uint32_t rank = 0; rank < resources.size(); ++rank) {
    HostUsage& host = hosts[resources[rank].host];
    host.ranks.push_back(rank);
    host.allocated_core_count =
        std::max(host.allocated_core_count, resources[rank].allocated_core_count);
    for (const std::uint32_t core : resources[rank].cores) ++host.rank_count_by_core[core];
  }

  std::vector<std::uint32_t> thread_counts(resources.size());
  std::optional<std::string> warning;
  for (auto& [host_name, host] : hosts) {
    distribute_cores(resources, host, thread_counts);
    for (const std::uint32_t rank : host.ranks) {
      const std::uint32_t explicit_count =
          requested_count > 0 ? requested_count : resources[rank].omp_thread_count;
      if (explicit_count > 0) thread_counts[rank] = explicit_count;
      host.thread_count += thread_counts[rank];
    }
    if (warning) continue;
    warning = diagnose_core_usage(resources, host, thread_counts, requested_count > 0);
    if (warning) notices.warn(std::format("on {}, {}", host_name, *warning));
  }
  return thread_counts;
}

}  // namespace foldgrid
