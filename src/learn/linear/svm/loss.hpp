#pragma once

#include <algorithm>
#include <limits>

#include "learn/linear/setting.hpp"

namespace foldgrid::linear::svm {

inline constexpr LossId kSquaredHinge{0};
inline constexpr LossId kHinge{1};

/// A tolerance bounds the relative duality gap.
inline constexpr double kDefaultTolerance = 1e-4;

/// The tolerance for the smaller values of C that precede `target` on the regularization path.
inline double get_path_tolerance(Target target) {
  return std::max(target.tolerance, kDefaultTolerance);
}

/// The hinge loss is linear in the margin violation, even in one that rounding causes. Exceeding
/// the margin by this offset adds at most twice the offset to the relative gap.
inline double get_margin_offset(Target target, LossId loss) {
  return loss == kHinge ? target.tolerance / 50 : 0;
}

/// Both losses have the dual
///
///     D(a) = sum_i (a_i - d_i a_i^2 / 2) - |w|^2 / 2,   w = sum_i a_i y_i x_i,   0 <= a_i <= u_i,
///
/// over the shared columns. A row's diagonal d_i is that of its loss plus its folded length.
struct DualTerm {
  double diagonal = 0;
  double upper_bound = 0;

  /// The a that maximizes a z - d a^2 / 2, where z = 1 - y w.x. That maximum is the row's loss.
  [[nodiscard]] double find_maximizer(double z) const {
    if (z <= 0) return 0;
    return z >= diagonal * upper_bound ? upper_bound : z / diagonal;
  }
};

inline DualTerm make_dual_term(LossId loss, double cost, double folded_length = 0) {
  if (loss == kHinge) return {folded_length, cost};
  return {folded_length + 0.5 / cost, std::numeric_limits<double>::infinity()};
}

}  // namespace foldgrid::linear::svm
