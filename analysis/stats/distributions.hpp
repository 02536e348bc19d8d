#pragma once

#include <cstdint>

#include "analysis/stats/p_value.hpp"

/// Tail probabilities that stay accurate far below the smallest double.
namespace foldgrid::analysis {

/// The two-sided critical value of the normal distribution at kAlpha.
inline constexpr double kCriticalZ = 1.959963984540054;

/// log P(X = k) for X ~ Binomial(n, 1/2).
double compute_log_binomial_pmf(std::uint64_t k, std::uint64_t n);
/// log P(X <= k) for X ~ Binomial(n, 1/2); requires k <= n / 2.
double compute_log_binomial_cdf(std::uint64_t k, std::uint64_t n);
/// P(X <= k) for X ~ Binomial(n, p).
double compute_binomial_cdf(std::uint64_t k, std::uint64_t n, double p);

PValue compute_normal_p(double z);
/// The z >= 0 for which `compute_normal_p` gives `p`.
double get_normal_quantile(PValue p);
PValue compute_student_p(double t, double degrees_of_freedom);
/// The two-sided critical value of Student's t at kAlpha.
double get_critical_t(double degrees_of_freedom);

}  // namespace foldgrid::analysis
