#pragma once

#include "analysis/document/document.hpp"
#include "grid/prepare.hpp"

namespace foldgrid {

/// The section of `check` for `task`: its instances, labels, folds, evidence and configs.
analysis::Section describe_task(const GridTask& task, const PreparedTask& prepared_task,
                                bool should_list_configs);

}  // namespace foldgrid
