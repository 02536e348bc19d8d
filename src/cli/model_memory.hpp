#pragma once

#include <cstddef>
#include <string>

#include "grid/grid.hpp"

namespace foldgrid {

/// The lines of `check` on the memory of `train` and `predict`, for the config of `task` that tends
/// to have the most non-zero weights. Empty if weights add little. Both commands also need
/// `base_bytes`, for the process and the data.
std::string describe_model_memory(const GridTask& task, const Dataset& dataset, Capacity capacity,
                                  std::size_t base_bytes);

/// Rounds up.
std::string format_megabytes(std::size_t bytes);

}  // namespace foldgrid
