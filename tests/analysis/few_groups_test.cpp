#include <functional>

#include "analysis/stats/cv_correction.hpp"
#include "analysis/stats/distributions.hpp"
#include "analysis/stats/student_t.hpp"
#include "tests/analysis/simulation.hpp"
#include "tests/analysis/synthetic.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(few_groups_test)
using namespace analysis;

constexpr std::size_t kGroupSize = 100;
constexpr std::size_t kFamilySize = 28;
constexpr double kFamilyLevel = kAlpha / kFamilySize;
/// The threshold for an unadjusted p under cross-validation.
const double kThreshold = get_unadjusted_level(kFamilyLevel, 2);

/// Draws the accuracy of a config in one group.
using AccuracyDistribution = std::function<double(Random&)>;

Outcomes draw_outcomes(Random& random, const TestSet& set, const AccuracyDistribution& accuracy) {
  std::vector<LabelId> predicted = set.first_gold;
  for (std::size_t group = 0; group < set.units.size(); ++group) {
    const double group_accuracy = accuracy(random);
    for (const std::uint32_t i : set.units.members[group]) {
      predicted[i] = draw_prediction(random, predicted[i], 2, group_accuracy);
    }
  }
  return {set, {predicted}};
}

TestResult test_in_family(const TestSet& set, const Outcomes& a, const Outcomes& b) {
  return select_test(set).run(
      set, a, b, {.thresholds = {kThreshold, kThreshold}, .family_level = kFamilyLevel});
}

double draw_uniform_accuracy(Random& random) { return 0.5 + 0.4 * random.draw_uniform(); }
double get_fixed_accuracy(Random& /*random*/) { return 0.7; }
/// As for the two above, its mean is 0.7.
double draw_skewed_accuracy(Random& random) { return random.draw_uniform() < 0.2 ? 0.3 : 0.8; }
double draw_bimodal_accuracy(Random& random) { return random.draw_uniform() < 0.5 ? 0.45 : 0.95; }

struct Scenario {
  std::string_view name;
  AccuracyDistribution a;
  AccuracyDistribution b;
  std::size_t metric_index = 0;
};

BOOST_AUTO_TEST_CASE(families_of_equal_configs_on_few_groups) {
  const std::size_t run_count = get_run_count(50);
  Random random{1};
  double max_naive_rate = 0;
  for (const Scenario& scenario :
       {Scenario{"uniform", draw_uniform_accuracy, draw_uniform_accuracy},
        {"uniform, macro-F1", draw_uniform_accuracy, draw_uniform_accuracy, 1},
        {"skewed", draw_skewed_accuracy, get_fixed_accuracy},
        {"bimodal", draw_bimodal_accuracy, get_fixed_accuracy}}) {
    for (const std::size_t group_count : {6, 12}) {
      const SyntheticTask task(draw_labels(random, group_count * kGroupSize, 2), 2, kGroupSize);
      const TestSet set(task.instances, task.folds,
                        list_metrics(task.instances)[scenario.metric_index]);
      std::size_t finding_count = 0;
      std::size_t naive_count = 0;
      for (std::size_t run = 0; run < run_count; ++run) {
        const Outcomes b = draw_outcomes(random, set, scenario.b);
        PValue min_p;
        PValue min_naive_p;
        for (std::size_t config = 0; config < kFamilySize; ++config) {
          const Outcomes a = draw_outcomes(random, set, scenario.a);
          min_p = std::min(min_p, test_in_family(set, a, b).p);
          const std::vector<std::int64_t> differences = a.compute_differences(b);
          min_naive_p = std::min(
              min_naive_p,
              run_student_t_test(std::vector<double>(differences.begin(), differences.end())).p);
        }
        finding_count += min_p.get_value() < kThreshold ? 1 : 0;
        naive_count += min_naive_p.get_value() < kFamilyLevel ? 1 : 0;
      }
      const std::string name = std::format("{} groups, {}", group_count, scenario.name);
      BOOST_TEST(report_finding_rate(name, finding_count, run_count) < get_max_rate(run_count),
                 name);
      max_naive_rate =
          std::max(max_naive_rate, report_finding_rate(name + ", t alone", naive_count, run_count));
    }
  }
  BOOST_TEST(max_naive_rate > 0.3);
}

BOOST_AUTO_TEST_CASE(student_t_replaces_the_minimum_p_only_on_large_groups_of_mixed_labels) {
  const auto test_large_difference = [](const std::vector<LabelId>& gold, std::size_t group_size) {
    Random random{2};
    const SyntheticTask task(gold, 2, group_size);
    const TestSet set = task.make_test_set();
    return test_in_family(set, draw_outcomes(random, set, [](Random&) { return 1.0; }),
                          draw_outcomes(random, set, [](Random&) { return 0.4; }));
  };
  Random random{3};
  const TestResult mixed_result = test_large_difference(draw_labels(random, 1200, 2), 100);
  BOOST_TEST(mixed_result.test == "group-t");
  BOOST_TEST(mixed_result.p.get_value() < kThreshold);

  for (const TestResult& result : {test_large_difference(draw_labels(random, 1000, 2), 100),
                                   test_large_difference(draw_labels(random, 96, 2), 8),
                                   test_large_difference(std::vector(1200, LabelId{0}), 100)}) {
    BOOST_TEST(result.test == "sign-flip");
    BOOST_TEST(result.min_p.get_value() > kThreshold);
  }
}

BOOST_AUTO_TEST_CASE(standard_error_of_groups_is_at_least_that_of_instances) {
  Random random{4};
  const std::vector<LabelId> gold = draw_labels(random, 1200, 2);
  const SyntheticTask task(gold, 2, 100);
  const TestSet set = task.make_test_set();
  std::vector<LabelId> predicted = gold;
  for (std::size_t i = 0; i < 1200; i += 100) predicted[i] = draw_prediction(random, gold[i], 2, 0);
  const TestResult result = test_in_family(set, {set, {gold}}, {set, {predicted}});
  BOOST_TEST(result.test == "group-t");
  // t = 12 / sqrt(12), with 11 degrees of freedom.
  BOOST_CHECK_CLOSE(result.p.log, compute_student_p(std::sqrt(12.0), 11).log, 1e-3);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
