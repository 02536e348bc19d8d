#include "tests/analysis/synthetic.hpp"
#include "tests/support/checks.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(metrics_test)
using namespace analysis;

constexpr LabelId kA{0};
constexpr LabelId kB{1};
constexpr LabelId kC{2};

BOOST_AUTO_TEST_CASE(macro_f1_averages_over_the_gold_labels_that_occur) {
  const SyntheticTask task({kA, kA, kA, kB, kB}, 3);
  const std::vector predicted{kA, kA, kB, kC, kB};
  const Scores scores = Scores(task.instances).add(predicted, list_tested_instances(task.folds));
  BOOST_TEST(scores.get_accuracy() == 0.6);
  BOOST_CHECK_SMALL(scores.get_macro_f1() - (0.8 + 0.5) / 2, 1e-12);
  BOOST_TEST(scores.get_label_counts()[0].get_precision() == 1);
  BOOST_TEST(scores.get_label_counts()[1].get_recall() == 0.5);
  BOOST_TEST(std::isnan(scores.get_label_counts()[2].get_recall()));
}

BOOST_AUTO_TEST_CASE(an_instance_without_a_prediction_is_excluded) {
  const SyntheticTask task({kA, kB}, 2);
  Scores scores(task.instances);
  BOOST_TEST(std::isnan(scores.get_accuracy()));
  BOOST_TEST(std::isnan(scores.get_macro_f1()));
  BOOST_TEST(scores.add(std::vector{kA, kNoLabel}, list_tested_instances(task.folds)).get_count() ==
             1U);
}

BOOST_AUTO_TEST_CASE(credits_sum_over_gold_labels_to_at_most_one) {
  const Scoring scoring{"mixed", {{kA, kC, 0.75}, {kB, kC, 0.5}}};
  BOOST_TEST(compute_credit(scoring, std::vector{kA}, kC) == 0.75);
  BOOST_TEST(compute_credit(scoring, std::vector{kA, kB}, kC) == 1);
  BOOST_TEST(compute_credit(scoring, std::vector{kA, kB}, kB) == 1);
  BOOST_TEST(compute_credit(scoring, std::vector{kC}, kA) == 0);
}

BOOST_AUTO_TEST_CASE(paired_test_is_selected_by_data_and_metric) {
  const std::vector gold{kA, kB, kA, kB, kA, kB};
  const auto get_test_name = [&](const SyntheticTask& task, const char* metric) {
    const TestSet set = task.make_test_set(metric);
    const Outcomes outcomes(set, Predictions(task.folds.get_repeat_count(), gold));
    const TestResult result = select_test(set).run(set, outcomes, outcomes, {});
    BOOST_TEST(result.p.get_value() == 1);
    return result.test;
  };
  BOOST_TEST(get_test_name({gold, 2}, "accuracy") == "mcnemar-exact");
  BOOST_TEST(get_test_name({gold, 2, 1}, "accuracy") == "mcnemar-exact");
  BOOST_TEST(get_test_name({gold, 2, 2}, "accuracy") == "sign-flip");
  BOOST_TEST(get_test_name({gold, 2, 2}, "macro_F1") == "permutation");
  BOOST_TEST(get_test_name({gold, 2, 0, 3, 2}, "accuracy") == "nadeau-bengio");
  BOOST_TEST(get_test_name({gold, 2, 0, 3, 2}, "macro-f1") == "nadeau-bengio");
  BOOST_TEST(contains_substrings(capture_input_error([&] { get_test_name({gold, 2}, "mixed"); }),
                                 {"mixed", "macro-f1"}));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
