#include "analysis/stats/student_t.hpp"

#include <numeric>

#include "analysis/stats/distributions.hpp"

namespace foldgrid::analysis {

TTestResult run_student_t_test(std::span<const double> differences, double min_error,
                               double shared_variance) {
  constexpr double kTolerance = 1e-14;
  const auto count = static_cast<double>(differences.size());
  const double mean = std::accumulate(differences.begin(), differences.end(), 0.0) / count;
  double sum_of_squares = 0;
  for (const double difference : differences)
    sum_of_squares += (difference - mean) * (difference - mean);
  const double error =
      std::max(min_error, std::sqrt((1 / count + shared_variance) * sum_of_squares / (count - 1)));

  if (error < kTolerance) return {mean, std::nan(""), {}, {mean, mean}};
  const double margin = get_critical_t(count - 1) * error;
  const double t = mean / error;
  return {mean, t, compute_student_p(t, count - 1), {mean - margin, mean + margin}};
}

}  // namespace foldgrid::analysis
