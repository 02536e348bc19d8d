#pragma once

#include "run/mpi/communicator.hpp"
#include "run/run.hpp"

namespace foldgrid {

/// Runs rank 0. Shuts down the workers whether the run succeeds, fails or is interrupted.
RunOutcome run_coordinator(Communicator& communicator, const RankResources& resources,
                           const RunOptions& options);

}  // namespace foldgrid
