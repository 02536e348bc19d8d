#include "core/text.hpp"
#include "run/slurm/sbatch_options.hpp"
#include "run/slurm/script.hpp"
#include "tests/cluster/scenario.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(submit_test)

BOOST_AUTO_TEST_CASE(time_limits_are_parsed_in_slurm_format) {
  const std::map<std::string, std::uint64_t> limits{{"90", 5'400},      {"1:30", 90},
                                                    {"1:30:00", 5'400}, {"2-12", 216'000},
                                                    {"1-0:30", 88'200}, {"1-1:1:1", 90'061}};
  for (const auto& [text, expected_seconds] : limits)
    BOOST_TEST(*parse_time_limit(text) == expected_seconds);
  for (const char* text : {"0", "0:00", "0-0", "-1", "UNLIMITED", "infinite"}) {
    BOOST_TEST((parse_time_limit(text) == kUnlimitedSeconds), text);
  }
  for (const char* text : {"", "2h", "-2", "1:", "1:2:3:4", "1-2-3", "1\n#SBATCH -N9"}) {
    BOOST_TEST(!parse_time_limit(text).has_value(), text);
  }
  BOOST_TEST(contains_substrings(
      capture_input_error([] { make_batch_script({.time_limit = "2h"}, "a", {}, {"true"}); }),
      {"\"2h\"", "1:30:00"}));
}

BOOST_AUTO_TEST_CASE(signal_lead_time_follows_the_time_limit_from_either_option) {
  const auto make_script = [](const JobRequest& request) {
    return make_batch_script(request, "a", {}, {});
  };
  BOOST_TEST(contains_substrings(make_script({.time_limit = "1"}),
                                 {"--signal=B:USR1@10\n", "--exclusive"}));
  BOOST_TEST(contains_substrings(make_script({.time_limit = "1-0"}), {"--signal=B:USR1@120\n"}));
  const std::string overridden_script =
      make_script({.time_limit = "1-0", .sbatch_arguments = {"-t", "2", "-c4"}});
  BOOST_TEST(contains_substrings(overridden_script, {"--signal=B:USR1@10\n"}));
  BOOST_TEST(count_occurrences(overridden_script, "--exclusive") == 0U);
}

BOOST_AUTO_TEST_CASE(sbatch_options_may_be_abbreviated_or_combined) {
  using Arguments = std::vector<std::string>;
  for (const Arguments& arguments : {Arguments{"--dependency=afterok:1"},
                                     {"--depend=afterok:1"},
                                     {"--hold", "--dep", "afterok:1"},
                                     {"-Hdafterok:1"},
                                     {"-d", "singleton", "-k", "-WHd", "afterok:1"},
                                     {"-d", "afterok:1", "--comment", "-done", "-J", "--dep=x"}}) {
    JobRequest request{.sbatch_arguments = arguments};
    add_job_dependencies(request, {"7"});
    BOOST_TEST(request.sbatch_arguments.back() == "--dependency=afterok:1,afterany:7");
  }
  BOOST_TEST(!find_sbatch_option({"--time-min=5", "--ntasks-per-core=1"}, "--time", "-t"));
  const Arguments arguments{"-QWQc4", "--qui", "--comment", "-Quiet", "-q", "low", "", "-", "-vQ"};
  BOOST_TEST(join_strings(remove_sbatch_option(arguments, "--quiet", "-Q"), "|") ==
             "-W|-c4|--comment|-Quiet|-q|low||-|-v");
}

BOOST_AUTO_TEST_CASE(a_dry_run_checks_the_data_and_writes_nothing) {
  const ScratchDirectory scratch;
  const std::string script = run_scenario(scratch, R"sh(
    write_sweep 40 2
    foldgrid submit sweep.toml --dry-run --nodes 3 --time 2:00:00 -- --mem=1G 2>dry.log | tee job.sh
    bash -n job.sh
    rm data.tsv
    expect_status 2 foldgrid submit sweep.toml 2>missing.log
    test ! -e results)sh");
  BOOST_TEST(contains_substrings(script,
                                 {"#SBATCH --nodes=3\n", "#SBATCH --time=2:00:00\n", "--requeue"}));
  BOOST_TEST(contains_substrings(scratch.read_text("dry.log"), {"sbatch --mem=1G"}));
  BOOST_TEST(contains_substrings(scratch.read_text("missing.log"), {"data.tsv"}));
}

BOOST_AUTO_TEST_CASE(without_sbatch_the_job_directory_is_removed) {
  const std::string log = run_scenario(ScratchDirectory(), R"sh(
    write_sweep 40 2
    expect_status 2 env PATH=/nowhere "$BUILD/foldgrid" submit sweep.toml 2>&1
    test ! -e results/sweep.jobs)sh");
  BOOST_TEST(contains_substrings(log, {"sbatch is not on the PATH"}));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
