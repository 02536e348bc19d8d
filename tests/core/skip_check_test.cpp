#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace foldgrid::test {
BOOST_FIXTURE_TEST_SUITE(skip_check_test, ScratchDirectory)

BOOST_AUTO_TEST_CASE(only_a_skip_on_the_allow_list_passes) {
  const auto check_skips = [&](std::string_view log) {
    write_file("log", log);
    write_file("allowed", "# A comment.\na_test/slurm  # no cluster\n");
    return run_script(R"("$SOURCE/tests/check-skips" log allowed)");
  };
  BOOST_TEST(check_skips("1/1 Test: e2e/a_test\n").status == 0);
  BOOST_TEST(check_skips("1/1 Test: e2e/a_test\nSKIPPED a_test/slurm: needs Slurm\n").status == 0);
  for (const auto& [log, expected] :
       {std::pair{"1/1 Test: e2e/a_test\nSKIPPED a_test/latex: needs LaTeX\n", "a_test/latex"},
        {"1/1 Test: e2e/b_test\nTest setup error: no test cases matching filter\n",
         "e2e/b_test"}}) {
    const CommandResult result = check_skips(log);
    BOOST_TEST(result.status == 1);
    BOOST_TEST(contains_substrings(result.err, {expected}));
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
