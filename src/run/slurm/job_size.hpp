#pragma once

#include <cstddef>

#include "core/notices.hpp"
#include "run/slurm/script.hpp"

namespace foldgrid {

/// Warns if `request` has over twice the nodes that `usable_thread_count` threads need.
void warn_of_excess_nodes(const JobRequest& request, std::size_t usable_thread_count,
                          Notices& notices);

}  // namespace foldgrid
