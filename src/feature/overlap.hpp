#pragma once

#include <cstddef>

#include "feature/dataset.hpp"

/// Measures of leakage that can inflate a task's scores.
namespace foldgrid {

struct Overlap {
  std::size_t tested_count = 0;
  /// Tested instances with just the evidence and the part of one that their fold trains on.
  std::size_t equal_count = 0;
  /// Those whose equal training instance also has their label.
  std::size_t equal_label_count = 0;
};

/// For the first repeat.
Overlap count_overlap(const Dataset& dataset);

/// Whether a type is the label under another name: each instance has one piece of its evidence, and
/// there is one piece per label.
bool is_label_equivalent(const Dataset& dataset, const TypeEvidence& type);

}  // namespace foldgrid
