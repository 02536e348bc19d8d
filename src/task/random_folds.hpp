#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/ids.hpp"
#include "core/ragged.hpp"
#include "core/random.hpp"

/// Stratified random folds. Given at least `k` instances or groups, no fold is empty.
namespace foldgrid {

/// A fold per instance. Between folds, the size and the count of each label differ by at most 1.
std::vector<FoldId> assign_instance_folds(std::span<const LabelId> labels, std::uint32_t k,
                                          Random& random);

/// One fold per group, given the labels of each group's instances. Fold sizes and label counts are
/// approximately balanced.
std::vector<FoldId> assign_group_folds(const RaggedArray<LabelId>& groups, std::uint32_t k,
                                       Random& random);

}  // namespace foldgrid
