#include <numeric>

#include "analysis/stats/sign_flip.hpp"
#include "tests/analysis/synthetic.hpp"
#include "tests/support/checks.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(reference_statistics_test)
using namespace analysis;

/// Computes the complete distribution of the signed sum, in a type that does not underflow here.
double compute_reference_log_p(const std::vector<std::int64_t>& differences) {
  std::int64_t max_sum = 0;
  for (const std::int64_t difference : differences) max_sum += std::abs(difference);
  std::vector<long double> probabilities(max_sum + 1);
  probabilities[0] = 1;
  for (const std::int64_t difference : differences) {
    const std::int64_t size = std::abs(difference);
    for (std::int64_t sum = max_sum; sum >= 0; --sum) {
      probabilities[sum] = (probabilities[sum] + (sum >= size ? probabilities[sum - size] : 0)) / 2;
    }
  }
  const std::int64_t observed_sum = std::abs(std::reduce(differences.begin(), differences.end()));
  long double tail = 0;
  for (std::int64_t sum = 0; sum <= max_sum; ++sum) {
    if (std::abs(2 * sum - max_sum) >= observed_sum) tail += probabilities[sum];
  }
  return static_cast<double>(std::log(tail));
}

std::vector<std::int64_t> draw_differences(Random& random, std::size_t count, std::size_t max_size,
                                           double positive_probability) {
  std::vector<std::int64_t> differences(count);
  for (std::int64_t& difference : differences) {
    const auto size = static_cast<std::int64_t>(random.draw_index(random.draw_index(max_size) + 2));
    difference = random.draw_uniform() < positive_probability ? size : -size;
  }
  return differences;
}

BOOST_AUTO_TEST_CASE(the_sign_flip_test_equals_the_reference_convolution) {
  Random random{1};
  for (int trial = 0; trial < 400; ++trial) {
    auto differences = draw_differences(random, 1 + random.draw_index(60),
                                        1 + random.draw_index(40), random.draw_uniform());
    if (trial % 4 == 0) differences.push_back(static_cast<std::int64_t>(random.draw_index(2000)));
    BOOST_REQUIRE_SMALL(
        run_sign_flip_test(differences).p.log - compute_reference_log_p(differences), 1e-9);
  }
}

BOOST_AUTO_TEST_CASE(the_sign_flip_test_is_exact_below_the_smallest_double) {
  Random random{2};
  const auto differences = draw_differences(random, 4000, 4, 0.95);
  const SignFlipResult result = run_sign_flip_test(differences);
  BOOST_TEST(result.is_exact);
  BOOST_TEST(result.p.get_log10() < -308);
  BOOST_CHECK_SMALL(result.p.log - compute_reference_log_p(differences), 1e-7);
}

BOOST_AUTO_TEST_CASE(
    sign_flip_test_equals_mcnemar_on_unit_differences_and_approximates_large_inputs) {
  std::vector<std::int64_t> differences(52'000, 1);
  differences.resize(103'000, -1);
  const PValue mcnemar_p = run_mcnemar_exact({0, 52'000, 51'000, 0});
  BOOST_TEST(run_sign_flip_test(differences).is_exact);
  BOOST_TEST(run_sign_flip_test(differences).p.log == mcnemar_p.log);
  differences.insert(differences.end(), {2, -2});
  BOOST_TEST(!run_sign_flip_test(differences).is_exact);
  BOOST_CHECK_CLOSE(run_sign_flip_test(differences).p.get_value(), mcnemar_p.get_value(), 0.2);
}

/// Four labels; some instances have two gold labels, and label 1 gets partial credit for label 0.
SyntheticTask make_credit_task(Random& random, std::size_t size, std::size_t group_size) {
  SyntheticTask task(draw_labels(random, size, 4), 4, group_size);
  RaggedArray<LabelId> gold;
  for (std::size_t i = 0; i < size; ++i) {
    gold.items.push_back(task.instances.gold[i].front());
    if (i % 5 == 0 && gold.items.back() != LabelId{3}) gold.items.push_back(LabelId{3});
    gold.end_row();
  }
  task.instances.gold = gold;
  task.instances.scorings = {
      {"mixed", {{LabelId{0}, LabelId{1}, 1.0 / 3}, {LabelId{3}, LabelId{1}, 0.8}}}};
  return task;
}

double compute_reference_score(const TestSet& set, const std::vector<LabelId>& predicted) {
  return set.metric.compute(Scores(set.instances).add(predicted, set.test_indices));
}

double compute_reference_p(const TestSet& set, const std::vector<LabelId>& a,
                           const std::vector<LabelId>& b) {
  const double observed_difference =
      std::abs(compute_reference_score(set, a) - compute_reference_score(set, b));
  const std::size_t permutation_count = std::size_t{1} << set.units.size();
  std::size_t extreme_count = 0;
  for (std::size_t swap_mask = 0; swap_mask < permutation_count; ++swap_mask) {
    std::vector<LabelId> swapped_a = a;
    std::vector<LabelId> swapped_b = b;
    for (std::size_t i = 0; i < a.size(); ++i) {
      if ((swap_mask >> set.units.row_indices[i] & 1U) != 0) std::swap(swapped_a[i], swapped_b[i]);
    }
    extreme_count += std::abs(compute_reference_score(set, swapped_a) -
                              compute_reference_score(set, swapped_b)) > observed_difference - 1e-12
                         ? 1
                         : 0;
  }
  return compute_ratio(extreme_count, permutation_count);
}

BOOST_AUTO_TEST_CASE(permutations_of_few_units_are_enumerated) {
  Random random{3};
  for (int trial = 0; trial < 30; ++trial) {
    const SyntheticTask task = make_credit_task(random, 27, 3);
    for (const char* metric : {"macro-f1", "mixed"}) {
      const TestSet set = task.make_test_set(metric);
      const std::vector<LabelId>& gold = set.first_gold;
      const auto a = draw_predictions(random, gold, 4, 0.8);
      const auto b = draw_predictions(random, gold, 4, 0.5);
      const TestResult result = select_test(set).run(set, {set, {a}}, {set, {b}}, {});
      BOOST_TEST(result.test == "permutation");
      BOOST_REQUIRE_SMALL(result.p.get_value() - compute_reference_p(set, a, b), 1e-9);
    }
  }
}

/// A scoring without credits is accuracy, whose permutation test is McNemar's.
std::pair<TestResult, PValue> run_sampled_and_exact_tests(std::size_t a_only, std::size_t b_only,
                                                          double threshold) {
  const std::vector<LabelId> gold(a_only + b_only);
  SyntheticTask task(gold, 2);
  task.instances.scorings = {{"none", {}}};
  const TestSet set = task.make_test_set("none");
  std::vector<LabelId> a = gold;
  std::vector<LabelId> b = gold;
  std::fill_n(b.begin(), a_only, LabelId{1});
  std::fill_n(a.rbegin(), b_only, LabelId{1});
  return {select_test(set).run(set, {set, {a}}, {set, {b}}, {.thresholds = {threshold, threshold}}),
          run_mcnemar_exact({0, a_only, b_only, 0})};
}

BOOST_AUTO_TEST_CASE(sampling_continues_until_the_threshold_is_resolved) {
  const auto [sampled_result, exact_p] = run_sampled_and_exact_tests(69, 31, 1e-4);
  for (const double factor : {0.5, 2.0}) {
    const double threshold = exact_p.get_value() * factor;
    BOOST_TEST((run_sampled_and_exact_tests(69, 31, threshold).first.p.get_value() < threshold) ==
               (factor > 1));
  }
  BOOST_TEST(sampled_result.test == "permutation");
  BOOST_CHECK_CLOSE(sampled_result.p.get_value(), exact_p.get_value(), 50);
}

BOOST_AUTO_TEST_CASE(unresolvable_threshold_gives_a_bound_with_a_caveat) {
  const auto [sampled_result, exact_p] = run_sampled_and_exact_tests(700, 300, 1e-9);
  BOOST_TEST(sampled_result.test == "permutation-bound");
  BOOST_TEST(!sampled_result.caveat.empty());
  BOOST_TEST(sampled_result.p.get_value() < 1e-9);
  BOOST_TEST(sampled_result.p.log > exact_p.log);
}

BOOST_AUTO_TEST_CASE(error_bits_and_unit_sums_match_the_reference_scores) {
  Random random{4};
  SyntheticTask task = make_credit_task(random, 203, 7);
  for (std::size_t i = 0; i < 203; i += 9) task.folds.assignments[0][i] = kNeverTested;
  for (const Metric& metric : list_metrics(task.instances)) {
    const TestSet set(task.instances, task.folds, metric);
    std::vector<LabelId> a(203, kNoLabel);
    std::vector<LabelId> b = a;
    std::array<std::uint64_t, 4> counts{};
    for (const std::uint32_t i : set.test_indices) {
      a[i] = narrow<LabelId>(random.draw_index(4));
      b[i] = narrow<LabelId>(random.draw_index(4));
      const auto gold = task.instances.gold[i];
      ++counts[(is_correct(gold, a[i]) ? 0 : 2) + (is_correct(gold, b[i]) ? 0 : 1)];
    }
    const Outcomes outcomes(set, {a});
    const Agreement table = outcomes.count_agreement({set, {b}});
    BOOST_TEST((counts ==
                std::array{table.both_correct, table.a_only, table.b_only, table.both_incorrect}));
    BOOST_CHECK_SMALL(outcomes.compute_scores(set.fold_partitions[0], 0).front() -
                          compute_reference_score(set, a),
                      1e-12);
    BOOST_CHECK_SMALL(outcomes.compute_pooled_score() - compute_reference_score(set, a), 1e-12);

    const UnitSums unit_sums = outcomes.compute_sums(set.units);
    std::vector<DrawLanes> sums(unit_sums.slot_count);
    add_weighted_unit(unit_sums.rows.items, {1}, sums);
    const DrawLanes instance_counts{static_cast<float>(set.test_indices.size())};
    BOOST_CHECK_SMALL(compute_lane_scores(*unit_sums.metric, sums, instance_counts).front() -
                          compute_reference_score(set, a),
                      1e-6);
  }
}

BOOST_AUTO_TEST_CASE(a_bootstrap_of_instances_or_of_blocks_approximates_tango) {
  Random random{5};
  for (const std::size_t size : {900, 30'000}) {
    const auto gold = draw_labels(random, size, 2);
    const SyntheticTask task(gold, 2);
    const TestSet set = task.make_test_set();
    const Outcomes a(set, {draw_predictions(random, gold, 2, 0.8)});
    const Outcomes b(set, {draw_predictions(random, gold, 2, 0.7)});
    const Interval bootstrap_ci = set.get_bootstrap().compute_interval(
        a.compute_sums(set.get_blocks()), b.compute_sums(set.get_blocks()));
    const Interval tango_ci = compute_tango_interval(a.count_agreement(b));
    BOOST_CHECK_SMALL(bootstrap_ci.low - tango_ci.low, (tango_ci.high - tango_ci.low) / 12);
    BOOST_CHECK_SMALL(bootstrap_ci.high - tango_ci.high, (tango_ci.high - tango_ci.low) / 12);
  }
}

BOOST_AUTO_TEST_CASE(skipping_dominated_configs_does_not_change_the_bias_correction) {
  Random random{6};
  const auto gold = draw_labels(random, 800, 3);
  const SyntheticTask task(gold, 3);
  for (const Metric& metric : list_metrics(task.instances)) {
    const TestSet set(task.instances, task.folds, metric);
    std::vector<UnitSums> configs;
    for (int config = 0; config < 60; ++config) {
      const Outcomes outcomes(set, {draw_predictions(random, gold, 3, 0.9 - 0.005 * config)});
      configs.push_back(outcomes.compute_sums(set.get_blocks()));
    }
    configs.push_back(
        Outcomes(set, {draw_predictions(random, gold, 3, 0)}).compute_sums(set.get_blocks()));
    const auto estimate_score = [&](std::size_t best_index) {
      return set.get_bootstrap().estimate_best_score(configs.size(), best_index,
                                                     [&](std::size_t i) { return configs[i]; });
    };
    // No config is dominated by the last one, which is always incorrect, so none is skipped.
    BOOST_TEST(estimate_score(0) == estimate_score(configs.size() - 1));
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
