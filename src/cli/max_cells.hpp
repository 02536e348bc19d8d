#pragma once

#include <string>

#include "cli/command.hpp"
#include "core/limits.hpp"

namespace foldgrid {

/// For every command that reads a grid.
inline Option make_max_cells_option(std::size_t& max_cells) {
  return {"--max-cells", &max_cells,
          "Maximum number of cells (default: " + std::to_string(limits::kMaxCells) + ")"};
}

}  // namespace foldgrid
