#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "analysis/paired/paired_tests.hpp"
#include "analysis/paired/task_view.hpp"
#include "analysis/stats/correction.hpp"
#include "analysis/stats/cv_correction.hpp"

namespace foldgrid::analysis {

/// Config A against config B of one task.
struct Pair {
  const TaskView* task = nullptr;
  const Entry* a = nullptr;
  const Entry* b = nullptr;
  /// Set if the pair is corrected over fewer comparisons than the other pairs of its family.
  std::optional<std::uint64_t> family_size;

  [[nodiscard]] bool has_one_majority() const { return a->is_majority() != b->is_majority(); }
};

/// Significance of config A's score relative to config B's. `kUntestable`: not significant, and
/// neither would the test's minimum p be after the corrections.
enum class Verdict : std::uint8_t { kNotSignificant, kBetter, kWorse, kUntestable };

/// The descriptive statistics of a comparison across tasks.
struct TaskTotals {
  std::uint64_t win_count = 0;
  std::uint64_t loss_count = 0;
  /// The sign-flip test on the units of all tasks, with their maximum variance factor. Set only if
  /// the metric is accuracy.
  std::optional<PValue> pooled_p;
};

struct Comparison {
  /// Both are null for a comparison across tasks.
  Pair pair;
  const TestSet* set = nullptr;
  const Metric* metric = nullptr;
  /// A's score minus B's, regardless of the metric's direction.
  double difference = 0;
  /// Whether the test statistic favours A, given the metric's direction.
  bool is_a_better = false;
  /// Before any correction.
  TestResult result;
  double variance_factor = 1;
  std::uint64_t family_size = 1;
  /// The score of the best constant label, if that was tested instead of `majority`.
  std::optional<double> constant_score;

  /// `assign_verdicts` sets these: p after the cross-validation correction, then after the
  /// correction for many comparisons.
  PValue p;
  PValue adjusted_p;
  Verdict verdict = Verdict::kNotSignificant;

  /// Descriptive statistics, which are set only for a displayed comparison.
  /// The result of `--cv-correction none`, if that is another test than `result`.
  std::optional<TestResult> fold_test;
  Agreement agreement;
  PValue mcnemar_p;
  std::optional<PValue> wilcoxon_p;
  Interval interval;
  TaskTotals task_totals;

  /// The test and the p that papers print.
  [[nodiscard]] const TestResult& get_unadjusted_result() const {
    return fold_test ? *fold_test : result;
  }
  /// Whether an unadjusted `min_p` is significant after both corrections.
  [[nodiscard]] bool can_be_significant(PValue min_p) const;
  /// Exchanges A and B.
  [[nodiscard]] Comparison swap_sides() const;
};

struct FamilyOptions {
  Correction correction = Correction::kHolm;
  CvCorrection cv_correction = CvCorrection::kVariance;
  McnemarForm mcnemar = kMcnemarForms.front();
  /// Pairs that are not displayed are also tested, which makes the correction less conservative, if
  /// (pairs) x (instances + 1,000) is at most this.
  double work_limit = 4e8;
};

/// The comparisons of one table.
struct FamilyPlan {
  /// The first `max_display_count` pairs are displayed.
  std::vector<Pair> pairs;
  std::size_t max_display_count = SIZE_MAX;
  /// The number of comparisons to correct over, if it exceeds `pairs.size()`.
  std::uint64_t size = 0;
};

struct Family {
  /// Indexed like the plan's pairs; holds either the displayed comparisons or all.
  std::vector<Comparison> comparisons;
  std::size_t display_count = 0;
  /// The number of pairs in the plan.
  std::size_t planned_count = 0;
  std::uint64_t size = 0;
  FamilyOptions options;
  /// Whether each p is an uncorrected McNemar p, so that no separate McNemar column is needed.
  bool is_all_mcnemar = true;

  [[nodiscard]] std::span<const Comparison> get_visible_comparisons() const {
    return {comparisons.data(), display_count};
  }
  [[nodiscard]] std::size_t count_verdicts(Verdict verdict) const;
};

Family test_family(const FamilyPlan& plan, const FamilyOptions& options);

/// Applies both corrections to `family.comparisons`, and sets the verdicts.
void assign_verdicts(Family& family);

/// The best constant label is selected on the tested instances, so its score is optimistic. If it
/// is the better side of `comparison`, this raises p to that of `test_majority`, the same
/// comparison with `majority` itself.
void confirm_constant_advantage(Comparison& comparison, bool is_a_constant,
                                const std::function<Comparison()>& test_majority);

/// The number of (baseline, non-baseline) pairs in `entries`. A baseline is not selected by its
/// score, so this is the family size of a comparison with one.
std::uint64_t count_baseline_pairs(const Entries& entries);

}  // namespace foldgrid::analysis
