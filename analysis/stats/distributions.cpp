#include "analysis/stats/distributions.hpp"

#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>

namespace foldgrid::analysis {
namespace {

using DoublePolicy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
using StudentDistribution = boost::math::students_t_distribution<double, DoublePolicy>;

/// A smaller tail probability may underflow, and is approximated by the leading term of its series.
constexpr double kMinTail = 1e-290;

double compute_log_gamma(double x) { return boost::math::lgamma(x, DoublePolicy()); }

/// log erfc(x) + x^2, for an x at which erfc is below kMinTail.
double get_log_erfc_remainder(double x) {
  return std::log(std::numbers::inv_sqrtpi / x * (1 - 0.5 / (x * x)));
}

}  // namespace

double compute_log_binomial_pmf(std::uint64_t k, std::uint64_t n) {
  const auto compute_log_factorial = [](std::uint64_t x) {
    return compute_log_gamma(static_cast<double>(x) + 1);
  };
  return compute_log_factorial(n) - compute_log_factorial(k) - compute_log_factorial(n - k) -
         static_cast<double>(n) * std::numbers::ln2;
}

double compute_log_binomial_cdf(std::uint64_t k, std::uint64_t n) {
  // The ratios P(X = i) / P(X = k) decrease at least geometrically as i falls from k.
  double sum = 1;
  double term = 1;
  for (std::uint64_t i = k; i > 0 && term > 1e-18; --i) {
    term *= static_cast<double>(i) / static_cast<double>(n - i + 1);
    sum += term;
  }
  return compute_log_binomial_pmf(k, n) + std::log(sum);
}

double compute_binomial_cdf(std::uint64_t k, std::uint64_t n, double p) {
  using Binomial = boost::math::binomial_distribution<double, DoublePolicy>;
  return cdf(Binomial(static_cast<double>(n), p), static_cast<double>(k));
}

PValue compute_normal_p(double z) {
  const double x = std::abs(z) / std::numbers::sqrt2;
  const double tail = std::erfc(x);
  if (tail > kMinTail) return PValue::from_value(tail);
  return PValue::from_log(-x * x + get_log_erfc_remainder(x));
}

double get_normal_quantile(PValue p) {
  if (p.get_value() > kMinTail) {
    return std::numbers::sqrt2 * boost::math::erfc_inv(p.get_value(), DoublePolicy());
  }
  // Each step of this fixed-point iteration divides the error by 2 x^2, which is over 1,000.
  double x = std::sqrt(-p.log);
  for (int step = 0; step < 5; ++step) x = std::sqrt(get_log_erfc_remainder(x) - p.log);
  return std::numbers::sqrt2 * x;
}

PValue compute_student_p(double t, double degrees_of_freedom) {
  const double tail = 2 * cdf(complement(StudentDistribution(degrees_of_freedom), std::abs(t)));
  if (tail > kMinTail) return PValue::from_value(tail);
  // The tail is the incomplete beta function I_x(a, 1/2).
  const double a = degrees_of_freedom / 2;
  const double x = degrees_of_freedom / (degrees_of_freedom + t * t);
  const double log_beta =
      compute_log_gamma(a) + compute_log_gamma(0.5) - compute_log_gamma(a + 0.5);
  return PValue::from_log(a * std::log(x) - 0.5 * std::log1p(-x) - std::log(a) - log_beta);
}

double get_critical_t(double degrees_of_freedom) {
  return quantile(complement(StudentDistribution(degrees_of_freedom), kAlpha / 2));
}

}  // namespace foldgrid::analysis
