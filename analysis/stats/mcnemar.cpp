#include "analysis/stats/mcnemar.hpp"

#include "analysis/stats/distributions.hpp"

namespace foldgrid::analysis {
namespace {

/// Whether Tango's score test does not reject `difference`.
bool is_in_tango_interval(const Agreement& table, double difference) {
  const auto b = static_cast<double>(table.a_only);
  const auto c = static_cast<double>(table.b_only);
  const auto n = static_cast<double>(table.get_total());
  // The maximum likelihood estimate of P(only B is correct | difference) solves a quadratic.
  const double linear_term = -b - c + (2 * n - b + c) * difference;
  const double constant = -c * difference * (1 - difference);
  const double root = std::sqrt(std::max(0.0, linear_term * linear_term - 8 * n * constant));
  const double b_only = (root - linear_term) / (4 * n);
  const double variance = n * (2 * b_only + difference * (1 - difference));
  const double residual = b - c - n * difference;
  return residual * residual <= kCriticalZ * kCriticalZ * variance;
}

double find_tango_limit(const Agreement& table, double inner_bound, double outer_bound) {
  for (int step = 0; step < 50; ++step) {
    const double midpoint = (inner_bound + outer_bound) / 2;
    (is_in_tango_interval(table, midpoint) ? inner_bound : outer_bound) = midpoint;
  }
  return inner_bound;
}

}  // namespace

PValue run_mcnemar_exact(const Agreement& table) {
  const auto [min_count, max_count] = std::minmax(table.a_only, table.b_only);
  if (max_count - min_count <= 1) return {};
  return PValue::from_log(std::numbers::ln2 +
                          compute_log_binomial_cdf(min_count, min_count + max_count));
}

PValue run_mcnemar_mid_p(const Agreement& table) {
  const auto [min_count, max_count] = std::minmax(table.a_only, table.b_only);
  if (max_count == 0) return {};
  const double log_pmf = compute_log_binomial_pmf(min_count, min_count + max_count);
  if (min_count == max_count) return PValue::from_value(1 - std::exp(log_pmf) / 2);
  const double log_cdf = compute_log_binomial_cdf(min_count, min_count + max_count);
  return PValue::from_log(log_cdf + std::log(2 - std::exp(log_pmf - log_cdf)));
}

PValue run_mcnemar_chi_square(const Agreement& table) {
  const auto b = static_cast<double>(table.a_only);
  const auto c = static_cast<double>(table.b_only);
  return b == c ? PValue{} : compute_normal_p((b - c) / std::sqrt(b + c));
}

Interval compute_tango_interval(const Agreement& table) {
  const double estimate = (static_cast<double>(table.a_only) - static_cast<double>(table.b_only)) /
                          static_cast<double>(table.get_total());
  return {find_tango_limit(table, estimate, -1), find_tango_limit(table, estimate, 1)};
}

}  // namespace foldgrid::analysis
