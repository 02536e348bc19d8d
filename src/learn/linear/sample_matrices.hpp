#pragma once

#include <functional>
#include <span>

#include "learn/linear/matrices.hpp"

namespace foldgrid::linear {

/// Whether a setting needs matrices of its own training sample, for either of two reasons:
///
/// - A fitted function gives each sample other values, and its cells must equal those of the same
///   split in files. In shared matrices, the row order and the folded columns depend on test rows.
/// - It may be a table, whose base columns and preconditioner depend on the sample.
bool needs_sample_matrices(const Dataset& dataset, const Solver& solver, const Setting& setting);

/// The same for the setting of all types and the default loss.
bool prefers_sample_matrices(const Dataset& dataset, const Solver& solver);

using MatricesVisitor = std::function<void(const Matrices&, std::span<const SettingCells>)>;

/// Builds the matrices of `settings`, which have the same split and `train_share`. Calls `visit`
/// for the settings that are tables and for the others, which depends on their training rows alone.
void visit_sample_matrices(const Dataset& dataset, const Solver& solver,
                           std::span<const SettingCells> settings, const MatricesVisitor& visit);

}  // namespace foldgrid::linear
