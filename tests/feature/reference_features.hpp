#pragma once

#include <map>
#include <string>

#include "feature/template.hpp"
#include "task/task.hpp"

namespace foldgrid::test {

/// The real value of each formatted value.
using ReferenceValues = std::map<std::string, float>;

/// What a template over token fields gives one instance, computed on strings and for that
/// instance alone.
ReferenceValues compute_reference_values(const Task& task, const Template& terms,
                                         std::size_t instance);

}  // namespace foldgrid::test
