#pragma once

#include <vector>

#include "core/ragged.hpp"
#include "task/folds.hpp"

namespace foldgrid::linear {

/// Each solver numbers its own loss functions.
enum class LossId : std::uint8_t {};

/// A value of C, and the solver's stopping tolerance for it.
struct Target {
  double c = 1;
  double tolerance = 0;

  auto operator<=>(const Target&) const = default;
};

/// A solver must reach this fraction of the tolerance. The remainder covers rounding to float.
inline constexpr double kSolverGapFraction = 0.95;

/// A cell without its target. Cells of one setting lie on one regularization path. In sorted order,
/// adjacent settings differ in their types first, so they share most of their rows near the margin.
struct Setting {
  /// The tolerance of the path's intermediate steps.
  double path_tolerance = 0;
  LossId loss{};
  bool is_balanced = false;
  bool has_bias = true;
  double train_share = 1;
  Split split;
  std::vector<TypeId> types;

  auto operator<=>(const Setting&) const = default;
};

struct SettingCells {
  Setting setting;
  /// Ascending and distinct.
  std::vector<Target> targets;
  /// Indexed like `targets`.
  RaggedArray<std::uint32_t> cell_indices;
};

}  // namespace foldgrid::linear
