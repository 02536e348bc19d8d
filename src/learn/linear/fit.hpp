#pragma once

#include "learn/linear/problem_set.hpp"
#include "learn/model.hpp"

namespace foldgrid::linear {

/// Fits a setting that has one target. Throws if a problem does not converge.
LinearModel fit_model(const Matrices& matrices, const SettingCells& setting);

}  // namespace foldgrid::linear
