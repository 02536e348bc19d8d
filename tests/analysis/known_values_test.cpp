#include <array>

#include "analysis/document/formatting.hpp"
#include "analysis/stats/correction.hpp"
#include "analysis/stats/cv_correction.hpp"
#include "analysis/stats/distributions.hpp"
#include "analysis/stats/mcnemar.hpp"
#include "analysis/stats/sign_flip.hpp"
#include "analysis/stats/student_t.hpp"
#include "tests/support/checks.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(known_values_test)
using namespace analysis;

BOOST_AUTO_TEST_CASE(mcnemar_and_tango_on_the_table_of_fagerland) {
  const Agreement table{59, 6, 16, 80};
  BOOST_CHECK_SMALL(run_mcnemar_exact(table).get_value() - 0.052479, 5e-7);
  BOOST_CHECK_SMALL(run_mcnemar_mid_p(table).get_value() - 0.034690, 5e-7);
  BOOST_CHECK_SMALL(run_mcnemar_chi_square(table).get_value() - 0.033006, 5e-7);
  BOOST_CHECK_SMALL(compute_tango_interval(table).low + 0.1240, 5e-5);
  BOOST_CHECK_SMALL(compute_tango_interval(table).high + 0.0054, 5e-5);
}

BOOST_AUTO_TEST_CASE(mcnemar_and_tango_on_a_small_table) {
  const Agreement table{1, 1, 7, 12};
  BOOST_CHECK_SMALL(run_mcnemar_exact(table).get_value() - 0.0703125, 1e-12);
  BOOST_CHECK_SMALL(run_mcnemar_mid_p(table).get_value() - 0.0390625, 1e-12);
  BOOST_CHECK_SMALL(compute_tango_interval(table).low + 0.5172, 5e-5);
  BOOST_CHECK_SMALL(compute_tango_interval(table).high + 0.0260, 5e-5);
}

BOOST_AUTO_TEST_CASE(mcnemar_on_a_tie) {
  BOOST_TEST(run_mcnemar_exact({0, 5, 5, 0}).get_value() == 1);
  BOOST_CHECK_SMALL(run_mcnemar_mid_p({0, 5, 5, 0}).get_value() - 0.876953, 5e-7);
  for (const McnemarForm& form : kMcnemarForms) BOOST_TEST(form.run({7, 0, 0, 3}).get_value() == 1);
}

BOOST_AUTO_TEST_CASE(tango_at_the_extremes) {
  // Without disagreements the limit is z^2 / (n + z^2).
  BOOST_CHECK_SMALL(compute_tango_interval({90, 0, 0, 10}).high - 3.841459 / 103.841459, 1e-6);
  BOOST_CHECK_SMALL(compute_tango_interval({90, 0, 0, 10}).low + 3.841459 / 103.841459, 1e-6);
  BOOST_TEST(compute_tango_interval({0, 10, 0, 0}).high == 1);
  BOOST_CHECK_SMALL(compute_tango_interval({0, 10, 0, 0}).low - (2 * 10 / 13.841459 - 1), 1e-6);
}

BOOST_AUTO_TEST_CASE(mcnemar_on_large_counts) {
  BOOST_CHECK_SMALL(run_mcnemar_exact({0, 5200, 4800, 0}).get_value() - 6.59352e-5, 5e-11);
  const PValue underflow_p = run_mcnemar_exact({0, 0, 2000, 0});
  BOOST_CHECK_SMALL(underflow_p.get_log10() + 601.759, 5e-4);
  BOOST_TEST(to_string(underflow_p, 3) == "1.74e-602");
}

BOOST_AUTO_TEST_CASE(the_cross_validation_correction) {
  BOOST_CHECK_CLOSE(inflate_p_value(PValue::from_value(0.05), 2).get_value(), 0.165776, 5e-4);
  BOOST_CHECK_CLOSE(inflate_p_value(PValue::from_value(0.05), 3).get_value(), 0.257809, 5e-4);
  BOOST_CHECK_CLOSE(inflate_p_value(PValue::from_value(0.001), 2).get_value(), 0.0199784, 5e-4);
  BOOST_CHECK_CLOSE(inflate_p_value(PValue::from_value(1e-20), 2).get_value(), 4.06797e-11, 5e-4);
  BOOST_TEST(inflate_p_value({}, 2).get_value() == 1);
  BOOST_CHECK_CLOSE(get_unadjusted_level(0.165776, 2), 0.05, 1e-3);
  for (const double z : {30.0, 37.0, 60.0, 1000.0}) {
    BOOST_CHECK_CLOSE(inflate_p_value(compute_normal_p(z), 2).log,
                      compute_normal_p(z / std::numbers::sqrt2).log, 1e-6);
  }
}

BOOST_AUTO_TEST_CASE(a_p_value_rounds_up_to_the_next_power_of_ten) {
  BOOST_TEST(to_string(PValue::from_value(9.99e-7), 2) == "1.0e-6");
  BOOST_TEST(to_string(PValue::from_value(0.0525), 3) == "0.0525");
  BOOST_TEST(to_string(PValue{}, 2) == "1");
}

BOOST_AUTO_TEST_CASE(log_tails_are_finite_below_the_smallest_double) {
  // From SciPy: log_ndtr, and a numerical integral of the density.
  BOOST_CHECK_SMALL(compute_normal_p(50).get_log10() + 544.66531, 1e-4);
  BOOST_CHECK_SMALL(compute_student_p(200, 499).get_log10() + 477.8259, 1e-3);
}

BOOST_AUTO_TEST_CASE(sign_flip_test_accounts_for_groups_unlike_mcnemar) {
  std::vector<std::int64_t> groups{-2, -2, -1, -1, -1, +1};
  groups.resize(21);
  BOOST_CHECK_SMALL(run_sign_flip_test(groups).p.get_value() - 0.15625, 1e-12);
  BOOST_CHECK_SMALL(run_mcnemar_chi_square({0, 1, 7, 0}).get_value() - 0.0339, 5e-5);
}

BOOST_AUTO_TEST_CASE(nadeau_bengio_on_two_repeats_of_five_folds) {
  const std::array differences{.02, .01, .03, 0., .04, .01, .02, .02, -.01, .03};
  const TTestResult result = run_corrected_t_test(differences, 5);
  BOOST_CHECK_SMALL(result.t - 1.92282, 5e-6);
  BOOST_CHECK_SMALL(result.p.get_value() - 0.086664, 5e-7);
  BOOST_CHECK_SMALL(result.interval.high - 0.017 * (1 + 2.262157 / 1.92282), 1e-6);
}

BOOST_AUTO_TEST_CASE(t_is_undefined_for_folds_with_zero_variance) {
  const TTestResult result = run_corrected_t_test(std::vector(10, 0.1), 5);
  BOOST_TEST(std::isnan(result.t));
  BOOST_TEST(result.p.get_value() == 1);
}

BOOST_AUTO_TEST_CASE(sign_flip_test_is_exact_for_few_large_groups) {
  const std::vector<std::int64_t> groups{9'000'000, 9'000'001, 9'000'002, 9'000'003, 9'000'004};
  BOOST_CHECK_SMALL(run_sign_flip_test(groups).p.get_value() - 0.0625, 1e-12);
}

BOOST_AUTO_TEST_CASE(holm_and_benjamini_hochberg) {
  std::vector<PValue> p_values;
  for (const double p : {.0001, .0004, .0019, .0095, .0201, .0278, .0298, .0344, .0459, .3240,
                         .4262, .5719, .6528, .7590, 1.}) {
    p_values.insert(p_values.begin(), PValue::from_value(p));
  }
  const std::vector<PValue> holm_p = adjust_p_values(p_values, Correction::kHolm, 15);
  const std::vector<PValue> bh_p = adjust_p_values(p_values, Correction::kBenjaminiHochberg, 15);
  BOOST_TEST(std::ranges::count_if(holm_p, &PValue::is_significant) == 3);
  BOOST_TEST(std::ranges::count_if(bh_p, &PValue::is_significant) == 4);
  BOOST_CHECK_SMALL(holm_p[11].get_value() - 0.114, 1e-12);
  BOOST_CHECK_SMALL(bh_p[11].get_value() - 0.035625, 1e-12);
}

BOOST_AUTO_TEST_CASE(untested_members_of_a_family_count_as_one) {
  const std::vector<PValue> subset{PValue::from_value(0.004), PValue::from_value(0.001),
                                   PValue::from_value(0.2)};
  std::vector<PValue> family = subset;
  family.resize(10);
  for (const Correction correction : {Correction::kHolm, Correction::kBenjaminiHochberg}) {
    std::vector<PValue> expected = adjust_p_values(family, correction, 10);
    expected.resize(3);
    BOOST_TEST((adjust_p_values(subset, correction, 10) == expected));
  }
}

BOOST_AUTO_TEST_CASE(wilcoxon_on_darwin_maize_data) {
  const std::array<double, 15> heights{6, 8, 14, 16, 23, 24, 28, 29, 41, -48, 49, 56, 60, -67, 75};
  BOOST_CHECK_SMALL(run_wilcoxon_test(heights).get_value() - 0.041259765625, 1e-12);
  // The ranks are 1.5, 1.5, 3 and 4, and 6 of 16 sign patterns put 1.5 or less on one side.
  BOOST_CHECK_SMALL(
      run_wilcoxon_test(std::array{0.0, 0.3 - 0.2, -0.1, 0.2, 0.5}).get_value() - 0.375, 1e-12);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
