#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "analysis/paired/outcomes.hpp"
#include "analysis/stats/cv_correction.hpp"
#include "analysis/stats/permutation.hpp"

namespace foldgrid::analysis {

struct TestOptions {
  McnemarForm mcnemar = kMcnemarForms.front();
  /// On the scale of the returned p, which precedes the cross-validation correction.
  SignificanceLevels thresholds;
  /// The minimum threshold without the cross-validation correction.
  double family_level = kAlpha;
  /// The number of units on which a config can improve, if not all units.
  std::optional<std::size_t> unit_count;
  /// Whether the bootstrap supplies the interval of a test that has none.
  bool needs_interval = false;
};

struct TestResult {
  /// The test's name in JSON and CSV.
  std::string test;
  PValue p;
  /// The interval for A's score minus B's; may be empty without `needs_interval`.
  std::optional<Interval> interval;
  /// A note for the report if a fallback test or an approximation was used.
  std::string_view caveat;
  /// `min_p` is the minimum p of permuting `unit_count` units. Only Student's t can be below it.
  std::size_t unit_count = 0;
  PValue min_p;
  /// Whether an approximation or Student's t replaced the test on units.
  bool is_fallback = false;
};

/// A two-sided test of A against B.
struct PairedTest {
  bool (*is_applicable)(const TestSet&);
  /// A format string. Its arguments are the units ("148 instances"), the metric's name, the McNemar
  /// form, the repeat count and the fold count.
  std::string_view description;
  TestResult (*run)(const TestSet&, const Outcomes& a, const Outcomes& b, const TestOptions&);
  std::string_view interval_name;
};

/// The test that is valid for `set`.
const PairedTest& select_test(const TestSet& set);

/// Runs `select_test(set)`.
TestResult run_paired_test(const TestSet& set, const Outcomes& a, const Outcomes& b,
                           const TestOptions& options);

/// Whether `run_repeat_mean_test` decides on `set`. Nadeau and Bengio's t already corrects for
/// overlapping folds, so a variance factor on top of it would make repeats lose power.
inline bool uses_repeat_mean(const TestSet& set, CvCorrection correction) {
  return set.is_repeated() && correction != CvCorrection::kNone;
}

/// Tests each repeat as a single run, and averages the signed normal quantiles of the p-values, and
/// the bounds of the intervals. The mean of identically distributed statistics has at most the
/// variance of one, however they are correlated, so the variance factor of a single run applies.
TestResult run_repeat_mean_test(const TestSet& set, const Outcomes& a, const Outcomes& b,
                                const TestOptions& options);

/// The tests of all `sets` as one noun phrase: "sign-flip test on 87 to 117 groups".
std::string describe_tests(std::span<const TestSet* const> sets, const McnemarForm& mcnemar,
                           CvCorrection correction);

/// The method of the interval on `set`: "bootstrap of groups".
std::string describe_interval(const TestSet& set, CvCorrection correction);

/// Wilcoxon's test over the parts of `split_by`; empty with fewer than two parts.
std::optional<PValue> run_part_wilcoxon_test(const TestSet& set, const Outcomes& a,
                                             const Outcomes& b);

}  // namespace foldgrid::analysis
