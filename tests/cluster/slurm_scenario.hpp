#pragma once

#include <string>

#include "tests/cluster/scenario.hpp"

namespace foldgrid::test {

inline boost::unit_test::precondition needs_slurm() {
  return needs_tool("a Slurm sandbox with PMIx",
                    "$SOURCE/tests/slurm-sandbox srun --mpi=pmix --nodes=2 true");
}

/// Runs a script in a private Slurm cluster with two nodes of four cores. `settings` are additional
/// lines for slurm.conf.
inline std::string run_slurm_scenario(const ScratchDirectory& scratch, const std::string& script,
                                      const std::string& settings = "") {
  scratch.write_file("settings.conf", settings);
  scratch.write_file("scenario.sh", R"(set -eo pipefail
    source "$SOURCE/tests/cluster/helpers.sh"
    source "$SOURCE/tests/cluster/slurm_helpers.sh"
  )" + script);
  return scratch.capture_output(
      "SANDBOX_CONF=$(<settings.conf) $SOURCE/tests/slurm-sandbox bash scenario.sh");
}

}  // namespace foldgrid::test
