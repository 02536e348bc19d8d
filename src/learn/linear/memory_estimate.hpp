#pragma once

#include <cstddef>
#include <optional>

#include "learn/learner.hpp"
#include "learn/linear/solver.hpp"

namespace foldgrid::linear {

/// The entries of a matrix of all types, with the bias.
std::size_t count_entries(const Dataset& dataset);

/// Implements `Learner::estimate_memory_bytes`.
std::size_t estimate_memory_bytes(const Dataset& dataset, const Solver& solver, Capacity capacity);

/// Implements `Learner::estimate_weight_count`. The count depends on the support vectors, so it is
/// extrapolated from the solutions of one block of problems, spread evenly over the label ranks.
std::optional<std::size_t> estimate_weight_count(const Dataset& dataset, const Config& config,
                                                 const Solver& solver);

}  // namespace foldgrid::linear
