#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/stats/p_value.hpp"

namespace foldgrid::analysis {

/// The normal approximation may replace the exact test if (nonzero differences) x (the square root
/// of their sum of squares) exceeds this.
inline constexpr double kMaxExactSignFlipWork = 2e6;

struct SignFlipResult {
  PValue p;
  bool is_exact = true;
};

/// The probability that `differences` with random signs sum to at least the observed magnitude.
SignFlipResult run_sign_flip_test(std::span<const std::int64_t> differences);

/// Twice the signed rank of each difference by magnitude, in ascending order of magnitude. Zeros
/// are dropped, and ties get their mean rank.
std::vector<std::int64_t> get_signed_ranks(std::span<const double> differences);

/// Wilcoxon's signed-rank test: the sign-flip test on `get_signed_ranks`.
PValue run_wilcoxon_test(std::span<const double> differences);

}  // namespace foldgrid::analysis
