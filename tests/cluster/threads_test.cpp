#include "run/resources.hpp"

#include <numeric>

#include "tests/support/checks.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(threads_test)

using Counts = std::vector<std::uint32_t>;

RankResources make_resources(std::uint32_t first_core, std::uint32_t core_count,
                             std::uint32_t allocated_count, const std::string& host = "n1") {
  RankResources resources{
      .host = host, .cores = Counts(core_count), .allocated_core_count = allocated_count};
  std::iota(resources.cores.begin(), resources.cores.end(), first_core);
  return resources;
}

/// Returns the only warning, or an empty string.
std::string check_thread_counts(const std::vector<RankResources>& resources,
                                std::uint32_t requested_count, const Counts& expected) {
  Notices notices;
  BOOST_TEST(choose_thread_counts(resources, requested_count, notices) == expected,
             boost::test_tools::per_element());
  BOOST_TEST(notices.format_lines().size() <= 1U);
  return notices.format_lines().empty() ? "" : notices.format_lines().front();
}

BOOST_AUTO_TEST_CASE(ranks_divide_the_cores_in_their_affinity_masks) {
  BOOST_TEST(check_thread_counts({make_resources(0, 8, 8)}, 0, {8}) == "");
  BOOST_TEST(check_thread_counts(
                 {make_resources(0, 8, 8), make_resources(0, 8, 8), make_resources(0, 8, 8)}, 0,
                 {2, 3, 3}) == "");
  BOOST_TEST(check_thread_counts({make_resources(0, 6, 8), make_resources(6, 2, 8)}, 0, {6, 2}) ==
             "");
  BOOST_TEST(check_thread_counts({make_resources(0, 8, 8), make_resources(0, 4, 4, "n2")}, 0,
                                 {8, 4}) == "");
}

BOOST_AUTO_TEST_CASE(an_unenforced_allocation_limits_the_thread_counts) {
  BOOST_TEST(check_thread_counts({make_resources(0, 64, 6), make_resources(0, 64, 6)}, 0, {3, 3}) ==
             "");
}

BOOST_AUTO_TEST_CASE(pinning_that_leaves_cores_idle_gets_one_warning_with_a_remedy) {
  BOOST_TEST(contains_substrings(
      check_thread_counts(
          {make_resources(0, 1, 8), make_resources(1, 1, 8), make_resources(0, 1, 8, "n2")}, 0,
          {1, 1, 1}),
      {"n1", "pinned to 2 of 8 cores", "--bind-to none"}));
  BOOST_TEST(contains_substrings(check_thread_counts({make_resources(0, 1, 8)}, 8, {8}),
                                 {"8 threads of rank 0 are pinned to 1 of 8", "--cpus-per-task"}));
  std::vector bound_ranks(2, make_resources(0, 8, 8));
  bound_ranks[0].has_thread_binding = bound_ranks[1].has_thread_binding = true;
  BOOST_TEST(contains_substrings(check_thread_counts(bound_ranks, 0, {4, 4}),
                                 {"same cores", "OMP_PROC_BIND"}));
}

BOOST_AUTO_TEST_CASE(oversubscription_warns_and_idle_cores_warn_unless_requested) {
  BOOST_TEST(contains_substrings(
      check_thread_counts(std::vector(3, make_resources(0, 2, 2)), 0, {1, 1, 1}),
      {"3 threads oversubscribe 2 cores"}));
  RankResources limited_rank = make_resources(0, 8, 8);
  limited_rank.omp_thread_count = 1;
  BOOST_TEST(contains_substrings(check_thread_counts({limited_rank}, 0, {1}),
                                 {"OMP_NUM_THREADS leaves 7 of 8"}));
  BOOST_TEST(check_thread_counts({limited_rank}, 2, {2}) == "");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
