#pragma once

#include <cstdint>

#include "analysis/stats/p_value.hpp"

/// Folds overlap in training data, so the variance of a cross-validated difference is a multiple of
/// what a paired test assumes. With a `variance_factor` of 1, each function returns its input.
namespace foldgrid::analysis {

enum class CvCorrection : std::uint8_t { kVariance, kNone };

/// 1 for a single test set or with `kNone`, 2 for up to 20 folds, and 3 for more.
double get_variance_factor(std::uint32_t fold_count, CvCorrection correction);

/// 2 Phi(-z / sqrt(variance_factor)), where z is the normal quantile of the two-sided `p`.
PValue inflate_p_value(PValue p, double variance_factor);

/// The level below which an unadjusted p must lie for `inflate_p_value` to lie below `level`.
double get_unadjusted_level(double level, double variance_factor);

/// Scales each bound's distance from `difference` by sqrt(variance_factor), clamped to [-1, 1].
Interval widen_interval(Interval interval, double difference, double variance_factor);

}  // namespace foldgrid::analysis
