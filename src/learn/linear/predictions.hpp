#pragma once

#include <span>

#include "learn/learner.hpp"
#include "learn/linear/problem_set.hpp"

namespace foldgrid::linear {

/// Solves the problems of `settings`, and predicts the highest-scoring label per test instance.
/// `settings` has indices into `cells`.
void predict_cells(const Matrices& matrices, std::span<const SettingCells> settings,
                   std::span<const Cell> cells, const ResultSink& sink);

}  // namespace foldgrid::linear
