#include <print>

#include "analysis/stats/correction.hpp"
#include "analysis/stats/student_t.hpp"
#include "tests/analysis/simulation.hpp"
#include "tests/analysis/synthetic.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(false_findings_test)
using namespace analysis;

bool is_difference_significant(const TestSet& set, const Outcomes& a, const Outcomes& b) {
  return select_test(set).run(set, a, b, {}).p.is_significant();
}

BOOST_AUTO_TEST_CASE(independent_instances) {
  const std::size_t run_count = get_run_count(1000);
  Random random{1};
  const auto gold = draw_labels(random, 500, 4);
  const SyntheticTask task(gold, 4);
  for (const Metric& metric : list_metrics(task.instances)) {
    const TestSet set(task.instances, task.folds, metric);
    const std::size_t count = metric.is_accuracy() ? run_count : run_count / 4;
    std::size_t finding_count = 0;
    for (std::size_t run = 0; run < count; ++run) {
      const Outcomes a(set, {draw_predictions(random, gold, 4, 0.8)});
      finding_count +=
          is_difference_significant(set, a, {set, {draw_predictions(random, gold, 4, 0.8)}}) ? 1
                                                                                             : 0;
    }
    const double rate =
        report_finding_rate("independent instances, " + metric.name, finding_count, count);
    BOOST_TEST(rate < get_max_rate(count));
    BOOST_TEST(rate > 0.015);
  }
}

BOOST_AUTO_TEST_CASE(groups_with_correlated_errors) {
  constexpr std::size_t kGroupSize = 20;
  const std::size_t run_count = get_run_count(1000);
  Random random{2};
  const auto gold = draw_labels(random, 50 * kGroupSize, 2);
  const SyntheticTask task(gold, 2, kGroupSize);
  const TestSet set = task.make_test_set();
  const auto draw_config = [&] {
    std::vector<LabelId> predicted = gold;
    double accuracy = 0;
    for (std::size_t i = 0; i < gold.size(); ++i) {
      if (i % kGroupSize == 0) accuracy = 0.5 + random.draw_uniform() / 2;
      predicted[i] = draw_prediction(random, gold[i], 2, accuracy);
    }
    return Outcomes(set, {predicted});
  };
  std::size_t grouped_count = 0;
  std::size_t naive_count = 0;
  for (std::size_t run = 0; run < run_count; ++run) {
    const Outcomes a = draw_config();
    const Outcomes b = draw_config();
    grouped_count += is_difference_significant(set, a, b) ? 1 : 0;
    naive_count += run_mcnemar_exact(a.count_agreement(b)).is_significant() ? 1 : 0;
  }
  const double rate = report_finding_rate("correlated groups", grouped_count, run_count);
  BOOST_TEST(rate < get_max_rate(run_count));
  BOOST_TEST(rate > 0.025);
  BOOST_TEST(report_finding_rate("correlated groups, ungrouped McNemar", naive_count, run_count) >
             0.2);
}

BOOST_AUTO_TEST_CASE(repeats_with_correlated_predictions) {
  constexpr std::uint32_t kRepeatCount = 5;
  const std::size_t run_count = get_run_count(1000);
  Random random{3};
  const auto gold = draw_labels(random, 300, 2);
  const SyntheticTask task(gold, 2, 0, 10, kRepeatCount);
  const TestSet set = task.make_test_set();
  const auto draw_config = [&] {
    Predictions predictions(kRepeatCount, draw_predictions(random, gold, 2, 0.8));
    for (auto& repeat : predictions) repeat = draw_predictions(random, repeat, 2, 0.97);
    return predictions;
  };
  std::size_t corrected_count = 0;
  std::size_t pooled_count = 0;
  for (std::size_t run = 0; run < run_count; ++run) {
    const Predictions a = draw_config();
    const Predictions b = draw_config();
    corrected_count += is_difference_significant(set, {set, a}, {set, b}) ? 1 : 0;
    Agreement pooled_table;
    for (std::uint32_t repeat = 0; repeat < kRepeatCount; ++repeat) {
      const Agreement table = Outcomes(set, {a[repeat]}).count_agreement({set, {b[repeat]}});
      pooled_table.a_only += table.a_only;
      pooled_table.b_only += table.b_only;
    }
    pooled_count += run_mcnemar_exact(pooled_table).is_significant() ? 1 : 0;
  }
  BOOST_TEST(report_finding_rate("repeated folds", corrected_count, run_count) <
             get_max_rate(run_count));
  BOOST_TEST(report_finding_rate("repeated folds, pooled into McNemar", pooled_count, run_count) >
             0.2);
}

/// Gives all folds the same label distribution, as far as the counts allow.
void stratify_folds(SyntheticTask& task, Random& random) {
  for (std::vector<FoldId>& fold_ids : task.folds.assignments) {
    std::vector<std::uint32_t> order = random.draw_permutation(fold_ids.size());
    std::ranges::stable_sort(order, {}, [&](std::uint32_t i) { return task.instances.gold[i][0]; });
    for (std::uint32_t index = 0; index < order.size(); ++index) {
      fold_ids[order[index]] = FoldId{index % task.folds.count};
    }
  }
}

BOOST_AUTO_TEST_CASE(stratified_repeats_of_configs_biased_to_opposite_labels) {
  constexpr std::uint32_t kRepeatCount = 5;
  const std::size_t run_count = get_run_count(1000);
  Random random{6};
  std::size_t finding_count = 0;
  std::size_t naive_count = 0;
  for (std::size_t run = 0; run < run_count; ++run) {
    SyntheticTask task(draw_labels(random, 300, 2), 2, 0, 10, kRepeatCount);
    stratify_folds(task, random);
    const TestSet set = task.make_test_set();
    const auto draw_biased_outcomes = [&](LabelId label) {
      return Outcomes(set,
                      {kRepeatCount, draw_predictions(random, std::vector(300, label), 2, 0.9)});
    };
    const Outcomes a = draw_biased_outcomes(LabelId{0});
    const Outcomes b = draw_biased_outcomes(LabelId{1});
    finding_count += is_difference_significant(set, a, b) ? 1 : 0;
    std::vector<double> differences;
    for (std::uint32_t repeat = 0; repeat < kRepeatCount; ++repeat) {
      std::ranges::transform(a.compute_scores(set.fold_partitions[repeat], repeat),
                             b.compute_scores(set.fold_partitions[repeat], repeat),
                             std::back_inserter(differences), std::minus{});
    }
    naive_count += run_corrected_t_test(differences, 10).p.is_significant() ? 1 : 0;
  }
  BOOST_TEST(report_finding_rate("stratified repeats", finding_count, run_count) <
             get_max_rate(run_count));
  BOOST_TEST(report_finding_rate("stratified repeats, the corrected t alone", naive_count,
                                 run_count) > 0.12);
}

BOOST_AUTO_TEST_CASE(equal_differences_in_every_fold_count_each_instance_once) {
  const auto compute_constants_log_p = [](std::size_t first_label_count) {
    std::vector gold(100, LabelId{1});
    std::fill_n(gold.begin(), first_label_count, LabelId{0});
    SyntheticTask task(gold, 2, 0, 5, 4);
    Random random{7};
    stratify_folds(task, random);
    const TestSet set = task.make_test_set();
    const auto predict_constant = [&](LabelId label) {
      return Outcomes(set, {4, std::vector(100, label)});
    };
    return select_test(set)
        .run(set, predict_constant(LabelId{0}), predict_constant(LabelId{1}), {})
        .p.log;
  };
  BOOST_CHECK_SMALL(compute_constants_log_p(55) - run_mcnemar_exact({0, 55, 45, 0}).log, 1e-9);
  BOOST_CHECK_SMALL(compute_constants_log_p(90) - run_mcnemar_exact({0, 90, 10, 0}).log, 1e-9);
}

/// Configs of equal true accuracy, and the index of the one with the best score.
struct EqualConfigs {
  std::vector<Outcomes> configs;
  std::size_t best_index = 0;
  double best_score = 0;

  EqualConfigs(Random& random, const TestSet& set, double accuracy) {
    const std::vector<LabelId>& gold = set.first_gold;
    while (configs.size() < 200) {
      configs.emplace_back(set, Predictions{draw_predictions(random, gold, 2, accuracy)});
      const double score = configs.back().compute_scores(set.fold_partitions[0], 0).front();
      if (score <= best_score) continue;
      best_index = configs.size() - 1;
      best_score = score;
    }
  }
};

BOOST_AUTO_TEST_CASE(the_best_of_two_hundred_configs) {
  const std::size_t run_count = get_run_count(200);
  Random random{4};
  const SyntheticTask task(draw_labels(random, 500, 2), 2);
  const TestSet set = task.make_test_set();
  std::size_t all_pairs_count = 0;
  std::size_t best_only_count = 0;
  for (std::size_t run = 0; run < run_count; ++run) {
    const EqualConfigs candidates(random, set, 0.8);
    std::vector<PValue> p_values;
    for (const Outcomes& candidate : candidates.configs) {
      const Outcomes& winner = candidates.configs[candidates.best_index];
      if (&candidate != &winner)
        p_values.push_back(select_test(set).run(set, candidate, winner, {}).p);
    }
    const auto has_finding = [&](std::uint64_t family_size) {
      return std::ranges::any_of(adjust_p_values(p_values, Correction::kHolm, family_size),
                                 &PValue::is_significant);
    };
    all_pairs_count += has_finding(count_pairs(200)) ? 1 : 0;
    best_only_count += has_finding(199) ? 1 : 0;
  }
  BOOST_TEST(report_finding_rate("best of 200", all_pairs_count, run_count) <
             get_max_rate(run_count));
  BOOST_TEST(report_finding_rate("best of 200, corrected over 199", best_only_count, run_count) >
             0.4);
}

BOOST_AUTO_TEST_CASE(bias_correction_gives_random_configs_an_accuracy_of_one_half) {
  const std::size_t run_count = get_run_count(30);
  Random random{5};
  const SyntheticTask task(draw_labels(random, 100, 2), 2);
  const TestSet set = task.make_test_set();
  double raw_mean = 0;
  double corrected_mean = 0;
  for (std::size_t run = 0; run < run_count; ++run) {
    const EqualConfigs candidates(random, set, 0.5);
    raw_mean += candidates.best_score / static_cast<double>(run_count);
    corrected_mean += set.get_bootstrap().estimate_best_score(
                          200, candidates.best_index,
                          [&](std::size_t config) {
                            return candidates.configs[config].compute_sums(set.get_blocks());
                          }) /
                      static_cast<double>(run_count);
  }
  std::print("best of 200 random configs, {} runs: raw {:.3f}, BBC-CV {:.3f}\n", run_count,
             raw_mean, corrected_mean);
  BOOST_CHECK_SMALL(raw_mean - 0.64, 0.015);
  BOOST_CHECK_SMALL(corrected_mean - 0.50, 0.02);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
