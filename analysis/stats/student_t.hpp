#pragma once

#include <span>

#include "analysis/stats/p_value.hpp"

namespace foldgrid::analysis {

struct TTestResult {
  double mean = 0;
  double t = 0;
  PValue p;
  Interval interval;
};

/// The one-sample t-test that n >= 2 `differences` have mean 0. The variance of their mean is
/// (1/n + shared_variance) s^2, and at least `min_error` squared. If it is 0, t is NaN and p is 1.
TTestResult run_student_t_test(std::span<const double> differences, double min_error = 0,
                               double shared_variance = 0);

/// Nadeau and Bengio's (2003) t-test on the differences of all folds of all repeats, with at least
/// two folds. If all differences are equal, t is NaN and p is 1.
inline TTestResult run_corrected_t_test(std::span<const double> differences, unsigned fold_count) {
  return run_student_t_test(differences, 0, 1.0 / (fold_count - 1));
}

}  // namespace foldgrid::analysis
