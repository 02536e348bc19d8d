#include "core/text.hpp"
#include "tests/cluster/slurm_scenario.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(slurm_rules_test)

/// Runs functions of slurm_rules.sh in one sandbox, whose slurm.conf includes `settings`.
void expect_checks_pass(const std::vector<std::string>& checks, const std::string& settings) {
  const std::string output = run_slurm_scenario(
      ScratchDirectory(),
      "source \"$SOURCE/tests/cluster/slurm_rules.sh\"; run_checks " + join_strings(checks, " "),
      settings);
  BOOST_TEST(count_occurrences(output, "passed: ") == checks.size());
}

BOOST_AUTO_TEST_CASE(submission_and_launch_follow_the_rules_of_slurm, *needs_slurm()) {
  expect_checks_pass(
      {"check_submit_inside_a_step_gets_its_own_ranks",
       "check_a_failed_squeue_is_not_an_empty_queue", "check_submit_reports_the_outcome_of_sbatch",
       "check_options_override_sbatch_variables",
       "check_the_report_example_accepts_a_cluster_suffix",
       "check_an_interactive_step_runs_several_grids"},
      "");
}

BOOST_AUTO_TEST_CASE(jobs_survive_preemption_suspension_and_wait_time, *needs_slurm()) {
  expect_checks_pass(
      {"check_rank_0_may_outlast_the_wait_time",
       "check_only_the_signalled_job_of_an_array_is_requeued",
       "check_preemption_requeues_the_one_node_script",
       "check_preemption_requeues_mpirun_on_one_node",
       "check_a_step_signal_requeues_mpirun_on_two_nodes", "check_a_suspended_job_keeps_its_lease"},
      "WaitTime=1\n"
      "PreemptType=preempt/partition_prio\n"
      "PreemptMode=CANCEL\n"
      "PartitionName=preemptible Nodes=ALL GraceTime=60\n"
      "PartitionName=urgent Nodes=ALL PriorityTier=2\n");
}

BOOST_AUTO_TEST_CASE(private_data_does_not_release_a_lease,
                     *needs_slurm() * needs_tool("root, to act as a second user",
                                                 "setpriv --reuid=65534 --inh-caps=+dac_override "
                                                 "--ambient-caps=+dac_override true")) {
  expect_checks_pass({"check_a_hidden_job_of_another_user_keeps_its_lease"}, "PrivateData=jobs");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
