#include "analysis/paired/paired_tests.hpp"

#include <format>
#include <map>

#include "analysis/document/formatting.hpp"
#include "analysis/stats/distributions.hpp"
#include "analysis/stats/sign_flip.hpp"
#include "analysis/stats/student_t.hpp"

namespace foldgrid::analysis {
namespace {

std::vector<double> compute_score_differences(const Partition& partition, std::size_t repeat,
                                              const Outcomes& a, const Outcomes& b) {
  std::vector<double> differences = a.compute_scores(partition, repeat);
  const std::vector<double> scores_b = b.compute_scores(partition, repeat);
  for (std::size_t row = 0; row < differences.size(); ++row) differences[row] -= scores_b[row];
  return differences;
}

TTestResult run_fold_t_test(const TestSet& set, const Outcomes& a, const Outcomes& b) {
  std::vector<double> differences;
  for (std::size_t repeat = 0; repeat < set.get_repeat_count(); ++repeat) {
    differences.append_range(compute_score_differences(set.fold_partitions[repeat], repeat, a, b));
  }
  return run_corrected_t_test(differences, set.folds.count);
}

std::size_t get_unit_count(const TestSet& set, const TestOptions& options) {
  return options.unit_count.value_or(set.units.size());
}

TestResult test_by_permutation(const TestSet& set, const Outcomes& a, const Outcomes& b,
                               const TestOptions& options) {
  const PermutationResult result =
      run_permutation_test(a.compute_sums(set.units), b.compute_sums(set.units),
                           set.get_prediction_count(), options.thresholds, set.folds.seed);
  const char* caveat =
      result.is_extrapolated
          ? "A p-value too small to reach by drawing is a normal tail bound, from the spread "
            "of the permutations."
          : "Permutations stop once the verdict is clear, so a small p may really be smaller.";
  const char* name = result.is_extrapolated ? "permutation-bound" : "permutation";
  const std::size_t unit_count = get_unit_count(set, options);
  return {name,
          result.p,
          std::nullopt,
          caveat,
          unit_count,
          result.compute_min_p(unit_count),
          result.is_extrapolated};
}

TestResult test_by_sign_flip(const TestSet& set, const Outcomes& a, const Outcomes& b,
                             const TestOptions& options) {
  constexpr std::string_view kCaveat =
      "Where too many groups differ to convolve, the sign-flip test is in its normal form.";
  const auto [p, is_exact] = run_sign_flip_test(a.compute_differences(b));
  const char* name = is_exact ? "sign-flip" : "sign-flip-normal";
  const std::size_t unit_count = get_unit_count(set, options);
  return {name,     p, std::nullopt, is_exact ? "" : kCaveat, unit_count, get_min_p(unit_count),
          !is_exact};
}

TestResult test_by_mcnemar(const TestSet& set, const Outcomes& a, const Outcomes& b,
                           const TestOptions& options) {
  const Agreement table = a.count_agreement(b);
  const std::size_t unit_count = get_unit_count(set, options);
  return {.test = std::format("mcnemar-{}", options.mcnemar.name),
          .p = options.mcnemar.run(table),
          .interval = compute_tango_interval(table),
          .unit_count = unit_count,
          .min_p = options.mcnemar.run({.a_only = unit_count})};
}

/// Student's t on the groups' contributions to the difference, with the interval around the pooled
/// difference. A few groups can agree closely by chance, so the standard error is at least that of
/// independent instances.
TTestResult run_group_t_test(const TestSet& set, const Outcomes& a, const Outcomes& b) {
  std::vector<double> differences = get_unit_contributions(
      a.compute_sums(set.units), b.compute_sums(set.units), set.get_prediction_count());
  for (double& difference : differences) difference *= static_cast<double>(set.units.size());
  const Agreement table = a.count_agreement(b);
  const double instance_error = std::sqrt(static_cast<double>(table.a_only + table.b_only)) /
                                static_cast<double>(table.get_total());
  TTestResult t = run_student_t_test(differences, instance_error);
  const double pooled_difference = a.compute_pooled_score() - b.compute_pooled_score();
  if (t.mean * pooled_difference <= 0) t.p = {};
  t.interval = {std::max(t.interval.low + pooled_difference - t.mean, -1.0),
                std::min(t.interval.high + pooled_difference - t.mean, 1.0)};
  return t;
}

/// The permutation test on units. If it passes the multiple-comparison correction, but its minimum
/// p cannot also pass the cross-validation correction, Student's t on large groups decides. Alone,
/// t is not valid: with skewed or bimodal differences, few groups often agree closely by chance.
TestResult test_by_units(const TestSet& set, const Outcomes& a, const Outcomes& b,
                         const TestOptions& options) {
  const auto run_test = set.metric.is_accuracy() ? test_by_sign_flip : test_by_permutation;
  TestResult result = run_test(set, a, b, options);
  if (result.min_p.get_value() < options.thresholds.min_level) return result;
  if (result.p.get_value() >= options.family_level || !set.has_large_mixed_groups) return result;
  const TTestResult t = run_group_t_test(set, a, b);
  result.test = "group-t";
  result.is_fallback = true;
  result.p = t.p;
  result.interval = t.interval;
  result.caveat =
      "Where that test passes on its own, but the groups are too few for it to pass the "
      "cross-validation correction, p and the interval come from Student's t on the groups' "
      "differences.";
  return result;
}

/// Stratified folds have equal label distributions. If correctness depends on the label, they vary
/// far less than new data would, which inflates t. So the test on units must confirm significance.
TestResult test_by_folds(const TestSet& set, const Outcomes& a, const Outcomes& b,
                         const TestOptions& options) {
  const TTestResult t = run_fold_t_test(set, a, b);
  const std::size_t unit_count = get_unit_count(set, options);
  TestResult fold_result{"nadeau-bengio", t.p, t.interval, "", unit_count, get_min_p(unit_count)};
  const bool is_undefined = std::isnan(t.t) && t.mean != 0;
  if (!is_undefined && !t.p.is_significant()) return fold_result;

  TestResult unit_result = test_by_units(set, a, b, options);
  fold_result.min_p = unit_result.min_p;
  if (t.mean * (a.compute_pooled_score() - b.compute_pooled_score()) <= 0) unit_result.p = {};
  const bool is_confirmed =
      unit_result.p <= t.p || unit_result.p.get_value() < options.thresholds.min_level;
  if (is_confirmed && !is_undefined) return fold_result;
  unit_result.caveat =
      "Where the folds vary too little for t to be trusted, p and the interval come from the "
      "instances or groups, with their repeats summed.";
  return unit_result;
}

/// The first applicable test is used.
constexpr std::array<PairedTest, 5> kPairedTests{{
    {[](const TestSet& set) { return set.is_repeated(); },
     "Nadeau-Bengio corrected t-test on {3} repeats of {4} folds", test_by_folds,
     "corrected t, around the mean of the folds"},
    {[](const TestSet& set) { return !set.metric.is_accuracy(); },
     "paired permutation test of {1} on {0}", test_by_units, "bootstrap"},
    {[](const TestSet& set) { return set.is_grouped(); }, "sign-flip test on {0}", test_by_units,
     "bootstrap of groups"},
    // Imported repeats on one test set. McNemar's test would use only the first repeat.
    {[](const TestSet& set) { return set.get_repeat_count() > 1; },
     "sign-flip test on {0}, each with its repeats summed", test_by_units, "bootstrap"},
    {[](const TestSet&) { return true; }, "{2} McNemar test on {0}", test_by_mcnemar, "Tango"},
}};

std::string describe_test(const TestSet& set, std::string_view units, const McnemarForm& mcnemar,
                          CvCorrection correction) {
  const std::size_t repeat_count = set.get_repeat_count();
  if (uses_repeat_mean(set, correction)) {
    return std::format("{}, averaged over {} repeats",
                       describe_test(set.get_single_run(), units, mcnemar, correction),
                       repeat_count);
  }
  return std::vformat(
      select_test(set).description,
      std::make_format_args(units, set.metric.name, mcnemar.name, repeat_count, set.folds.count));
}

}  // namespace

const PairedTest& select_test(const TestSet& set) {
  return *std::ranges::find_if(kPairedTests,
                               [&](const PairedTest& test) { return test.is_applicable(set); });
}

TestResult run_paired_test(const TestSet& set, const Outcomes& a, const Outcomes& b,
                           const TestOptions& options) {
  TestResult result = select_test(set).run(set, a, b, options);
  if (options.needs_interval && !result.interval) {
    result.interval = set.get_bootstrap().compute_interval(a.compute_sums(set.get_blocks()),
                                                           b.compute_sums(set.get_blocks()));
  }
  return result;
}

TestResult run_repeat_mean_test(const TestSet& set, const Outcomes& a, const Outcomes& b,
                                const TestOptions& options) {
  const auto repeat_count = static_cast<double>(set.get_repeat_count());
  TestResult result;
  double mean_z = 0;
  Interval mean_interval;
  for (std::size_t repeat = 0; repeat < set.get_repeat_count(); ++repeat) {
    const Outcomes repeat_a = a.select_repeat(repeat);
    const Outcomes repeat_b = b.select_repeat(repeat);
    const TestResult single = run_paired_test(set.get_single_run(), repeat_a, repeat_b, options);
    const double difference = repeat_a.compute_pooled_score() - repeat_b.compute_pooled_score();
    // The mid-p form gives a tie a p below 1.
    if (difference != 0)
      mean_z += std::copysign(get_normal_quantile(single.p), difference) / repeat_count;
    if (options.needs_interval) {
      mean_interval.low += single.interval->low / repeat_count;
      mean_interval.high += single.interval->high / repeat_count;
    }
    // If any repeat used a fallback test or an approximation, the result has its name and caveat.
    if (repeat == 0 || single.is_fallback) result = single;
  }
  const bool has_same_sign = mean_z * (a.compute_pooled_score() - b.compute_pooled_score()) > 0;
  result.p = has_same_sign ? compute_normal_p(mean_z) : PValue{};
  result.interval = options.needs_interval ? std::optional(mean_interval) : std::nullopt;
  return result;
}

std::string describe_interval(const TestSet& set, CvCorrection correction) {
  if (!uses_repeat_mean(set, correction)) return std::string(select_test(set).interval_name);
  return describe_interval(set.get_single_run(), correction) + ", averaged over the repeats";
}

std::string describe_tests(std::span<const TestSet* const> sets, const McnemarForm& mcnemar,
                           CvCorrection correction) {
  std::map<std::string, std::vector<const TestSet*>> sets_by_test;
  for (const TestSet* set : sets) {
    sets_by_test[describe_test(*set, set->get_unit_name(), mcnemar, correction)].push_back(set);
  }
  std::vector<std::string> phrases;
  for (const auto& [test, test_sets] : sets_by_test) {
    const auto get_size = [](const TestSet* set) { return set->units.size(); };
    const auto [smallest_set, largest_set] = std::ranges::minmax(test_sets, {}, get_size);
    std::string units = format_count(get_size(largest_set), largest_set->get_unit_name());
    if (get_size(smallest_set) < get_size(largest_set))
      units.insert(0, format_count(get_size(smallest_set)) + " to ");
    phrases.push_back(describe_test(*largest_set, units, mcnemar, correction));
  }
  return format_list(phrases, 4);
}

std::optional<PValue> run_part_wilcoxon_test(const TestSet& set, const Outcomes& a,
                                             const Outcomes& b) {
  if (set.parts.size() < 2) return std::nullopt;
  std::vector<double> sums(set.parts.size());
  for (std::size_t repeat = 0; repeat < set.get_repeat_count(); ++repeat) {
    const auto differences = compute_score_differences(set.parts, repeat, a, b);
    for (std::size_t part = 0; part < sums.size(); ++part) sums[part] += differences[part];
  }
  return run_wilcoxon_test(sums);
}

}  // namespace foldgrid::analysis
