#include "run/run.hpp"

#include <csignal>
#include <format>

#include "core/error.hpp"
#include "core/stop.hpp"
#include "run/coordinator.hpp"
#include "run/worker.hpp"

namespace foldgrid {
namespace {

/// Makes every SIGUSR1, SIGTERM and SIGINT request a stop.
void install_stop_handlers() {
  struct sigaction action{};
  action.sa_handler = [](int) { request_stop(); };
  action.sa_flags = SA_RESTART;
  for (const int signal_number : {SIGUSR1, SIGTERM, SIGINT})
    sigaction(signal_number, &action, nullptr);
}

}  // namespace

std::optional<RunOutcome> run_grid(const RunOptions& options) {
  install_stop_handlers();
  const LaunchInfo launch = detect_launch();
  if (launch.error) {
    if (launch.rank != 0) return std::nullopt;
    throw InputError(*launch.error);
  }

  Communicator communicator(launch, Communicator::Seconds(options.rank_timeout_seconds));
  if (communicator.get_rank_count() == 1 &&
      (launch.rank != 0 || launch.rank_count.value_or(1) > 1)) {
    communicator.finalize();
    if (launch.rank != 0) return std::nullopt;
    throw InputError(std::format(
        "the launcher started {} ranks, but MPI does not connect them; use the `mpirun` of the MPI "
        "that foldgrid was built with",
        *launch.rank_count));
  }
  const RankResources resources = detect_resources(launch.has_launcher);
  if (communicator.get_rank() == 0) return run_coordinator(communicator, resources, options);
  run_worker(communicator, resources);
  return std::nullopt;
}

}  // namespace foldgrid
