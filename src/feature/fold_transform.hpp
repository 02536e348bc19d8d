#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "feature/dataset.hpp"
#include "feature/fitted_functions.hpp"

namespace foldgrid {

/// Fits the functions of a feature type on a cell's own training instances, its *sample*, and
/// applies them to all instances.

/// [template][term]
using TypeScales = std::vector<std::vector<Scale>>;

/// Whether cells at `train_share` must refit the type, as its own evidence was fitted on other
/// instances than they train on.
inline bool needs_refit(const Dataset& dataset, TypeId type, double train_share) {
  return !dataset.types[to_index(type)].unfitted_templates.empty() &&
         (train_share < 1 || !dataset.trains_on_train_files);
}

bool has_type_to_refit(const Dataset& dataset, double train_share = 1);

/// Fits on all instances but `excluded_indices`.
TypeScales fit_type_scales(const TypeEvidence& type,
                           std::span<const std::uint32_t> excluded_indices);

/// The evidence that `extract_features` gives for the same scales, ids included.
TypeEvidence refit_evidence(const Dataset& dataset, TypeId type, const TypeScales& scales);

}  // namespace foldgrid
