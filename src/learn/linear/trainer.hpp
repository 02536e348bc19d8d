#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "learn/learner.hpp"
#include "learn/linear/solver.hpp"

namespace foldgrid::linear {

/// The result is sorted by setting.
std::vector<SettingCells> group_by_setting(std::span<const Cell> cells, const Solver& solver);

/// The split and the `train_share` of a sample's matrices, or `std::nullopt` for the shared ones.
using MatricesKey = std::optional<std::pair<Split, double>>;

/// Only settings with the same matrices can share a block.
std::map<MatricesKey, std::vector<SettingCells>> group_by_matrices(const Dataset& dataset,
                                                                   const Solver& solver,
                                                                   std::span<const Cell> cells);

/// Both arguments must outlive the trainer.
std::unique_ptr<Trainer> make_trainer(const Dataset& dataset, const Solver& solver);

}  // namespace foldgrid::linear
