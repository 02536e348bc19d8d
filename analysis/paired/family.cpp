#include "analysis/paired/family.hpp"

#include <ranges>

#include "core/parallel.hpp"

namespace foldgrid::analysis {
namespace {

bool can_test_all(std::span<const Pair> pairs, double work_limit) {
  for (const Pair& pair : pairs) {
    const TestSet& set = pair.task->get_test_set();
    // Costs are in passes over the instances. Repeats may also require convolutions.
    const double accuracy_cost = set.get_repeat_count() > 1 ? 10 : 1;
    const double pass_count = set.metric.is_accuracy() ? accuracy_cost : 5000;
    work_limit -= pass_count * static_cast<double>(set.get_prediction_count() + 1000);
  }
  return work_limit >= 0;
}

Verdict get_verdict(const Comparison& comparison) {
  using enum Verdict;
  if (comparison.adjusted_p.is_significant()) return comparison.is_a_better ? kBetter : kWorse;
  return comparison.can_be_significant(comparison.result.min_p) ? kNotSignificant : kUntestable;
}

/// A test that samples, or has a fallback test, needs the thresholds on its unadjusted scale.
SignificanceLevels get_unadjusted_thresholds(const Family& family, std::uint64_t pair_family_size,
                                             double variance_factor) {
  const auto size = static_cast<double>(family.size);
  const auto tested_count = static_cast<double>(family.comparisons.size());
  const double min_level = kAlpha / static_cast<double>(pair_family_size);
  const double max_level = family.options.correction == Correction::kHolm
                               ? kAlpha / (size - tested_count + 1)
                               : kAlpha * tested_count / size;
  return {get_unadjusted_level(min_level, variance_factor),
          get_unadjusted_level(std::max(min_level, max_level), variance_factor)};
}

/// The test of `pair` that `correction` calls for, without the descriptive statistics.
Comparison test_pair(const Pair& pair, const Family& family, CvCorrection correction,
                     bool needs_interval) {
  const TaskView& task = *pair.task;
  const TestSet& set = task.get_test_set();
  const TestedSide a = task.get_tested_side(*pair.a, *pair.b);
  const TestedSide b = task.get_tested_side(*pair.b, *pair.a);
  const std::uint64_t family_size = pair.family_size.value_or(family.size);
  const double factor = get_variance_factor(set.folds.count, correction);

  TestOptions options{family.options.mcnemar,
                      get_unadjusted_thresholds(family, family_size, factor),
                      kAlpha / static_cast<double>(family_size)};
  options.needs_interval = needs_interval;
  if (pair.has_one_majority()) {
    // With one label per group, the baseline has groups without errors, which cannot be improved.
    const std::size_t count = (pair.a->is_majority() ? a : b).outcomes->count_units_with_errors();
    if (count > 0) options.unit_count = count;
  }
  const auto run_test = uses_repeat_mean(set, correction) ? run_repeat_mean_test : run_paired_test;
  const auto compare_sides = [&](const TestedSide& side_a, const TestedSide& side_b) {
    return Comparison{.set = &set,
                      .metric = &set.metric,
                      .difference = side_a.score - side_b.score,
                      .is_a_better = set.metric.to_loss(side_a.score - side_b.score) < 0,
                      .result = run_test(set, *side_a.outcomes, *side_b.outcomes, options)};
  };
  Comparison comparison = compare_sides(a, b);
  comparison.pair = pair;
  comparison.variance_factor = factor;
  comparison.family_size = family_size;

  if (a.is_constant || b.is_constant) {
    comparison.constant_score = (a.is_constant ? a : b).score;
    confirm_constant_advantage(comparison, a.is_constant, [&] {
      return compare_sides({task.get_outcomes(*pair.a), pair.a->score},
                           {task.get_outcomes(*pair.b), pair.b->score});
    });
  }
  return comparison;
}

Comparison compare_pair(const Pair& pair, const Family& family, bool is_displayed) {
  Comparison comparison = test_pair(pair, family, family.options.cv_correction, is_displayed);
  if (!is_displayed) return comparison;
  const TestSet& set = *comparison.set;
  const auto a = pair.task->get_tested_side(*pair.a, *pair.b).outcomes;
  const auto b = pair.task->get_tested_side(*pair.b, *pair.a).outcomes;
  if (uses_repeat_mean(set, family.options.cv_correction)) {
    comparison.fold_test = test_pair(pair, family, CvCorrection::kNone, false).result;
  }
  comparison.agreement = a->count_agreement(*b);
  comparison.mcnemar_p = family.options.mcnemar.run(comparison.agreement);
  comparison.wilcoxon_p = run_part_wilcoxon_test(set, *a, *b);
  comparison.interval = widen_interval(*comparison.result.interval, comparison.difference,
                                       comparison.variance_factor);
  return comparison;
}

}  // namespace

bool Comparison::can_be_significant(PValue min_p) const {
  const PValue inflated_p = inflate_p_value(min_p, variance_factor);
  return inflated_p.multiply(static_cast<double>(family_size)).is_significant();
}

Comparison Comparison::swap_sides() const {
  Comparison comparison = *this;
  std::swap(comparison.pair.a, comparison.pair.b);
  comparison.difference = -difference;
  comparison.is_a_better = !is_a_better;
  comparison.interval = {-interval.high, -interval.low};
  std::swap(comparison.agreement.a_only, comparison.agreement.b_only);
  comparison.verdict = get_verdict(comparison);
  return comparison;
}

std::size_t Family::count_verdicts(Verdict verdict) const {
  return static_cast<std::size_t>(std::ranges::count(comparisons, verdict, &Comparison::verdict));
}

Family test_family(const FamilyPlan& plan, const FamilyOptions& options) {
  Family family{.display_count = std::min(plan.max_display_count, plan.pairs.size()),
                .planned_count = plan.pairs.size(),
                .size = std::max<std::uint64_t>(plan.size, plan.pairs.size()),
                .options = options};
  const bool is_fully_tested =
      can_test_all(std::span(plan.pairs).subspan(family.display_count), options.work_limit);
  family.comparisons.resize(is_fully_tested ? family.planned_count : family.display_count);
  parallel_for(family.comparisons.size(), [&](std::size_t i) {
    family.comparisons[i] = compare_pair(plan.pairs[i], family, i < family.display_count);
  });
  assign_verdicts(family);
  return family;
}

void assign_verdicts(Family& family) {
  std::vector<PValue> p_values;
  p_values.reserve(family.comparisons.size());
  for (Comparison& comparison : family.comparisons) {
    comparison.p = inflate_p_value(comparison.result.p, comparison.variance_factor);
    p_values.push_back(comparison.p);
  }
  p_values = adjust_p_values(p_values, family.options.correction, family.size);
  for (auto [comparison, p] : std::views::zip(family.comparisons, p_values)) {
    if (comparison.family_size < family.size) {
      p = std::min(p, comparison.p.multiply(static_cast<double>(comparison.family_size)));
    }
    comparison.adjusted_p = p;
    comparison.verdict = get_verdict(comparison);
    family.is_all_mcnemar &= comparison.result.test.starts_with("mcnemar") &&
                             comparison.variance_factor == 1 && comparison.result.caveat.empty();
  }
}

void confirm_constant_advantage(Comparison& comparison, bool is_a_constant,
                                const std::function<Comparison()>& test_majority) {
  if (comparison.is_a_better != is_a_constant) return;
  const Comparison majority_test = test_majority();
  const PValue p = majority_test.is_a_better == is_a_constant ? majority_test.result.p : PValue{};
  if (p <= comparison.result.p) return;
  comparison.result.p = p;
  comparison.result.caveat =
      "A config that trails the best constant label is worse only if it also trails majority "
      "itself, so its p is the larger of the two.";
}

std::uint64_t count_baseline_pairs(const Entries& entries) {
  const auto baseline_count =
      static_cast<std::uint64_t>(std::ranges::count_if(entries, &Entry::is_baseline));
  return baseline_count * (entries.size() - baseline_count);
}

}  // namespace foldgrid::analysis
