#pragma once

#include <string>

#include "core/notices.hpp"
#include "task/spec.hpp"

namespace foldgrid {

/// Returns a commented grid that runs unmodified from any directory. `spec` has the keys that the
/// user set; the others are inferred from the data files.
std::string generate_initial_grid(TaskSpec spec, Notices& notices);

}  // namespace foldgrid
