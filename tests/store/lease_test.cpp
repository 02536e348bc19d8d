#include "store/lease/lease.hpp"

#include <atomic>
#include <barrier>
#include <cstdlib>

#include "core/error.hpp"
#include "tests/store/sweep.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(lease_test)

struct ResultsFixture {
  ScratchDirectory scratch;
  std::filesystem::path file = scratch.get_path() / "r.h5";

  /// Creates the lease of a killed or remote writer.
  void write_lease(const std::string& owner, std::chrono::seconds heartbeat_age = {}) const {
    last_write_time(scratch.write_file("r.h5.logs/lease/0123456789abcdef/owner", owner),
                    std::filesystem::file_time_type::clock::now() - heartbeat_age);
  }

  [[nodiscard]] std::string get_acquire_error() const {
    return capture_input_error([&] { const Lease lease(file); });
  }
};

LeaseOwner make_modified_owner(std::string LeaseOwner::* field, std::string value) {
  LeaseOwner owner = LeaseOwner::describe_this_process();
  owner.*field = std::move(value);
  return owner;
}

BOOST_FIXTURE_TEST_CASE(second_writer_is_rejected_while_lease_is_held, ResultsFixture) {
  {
    const Lease first_lease(file);
    BOOST_TEST(contains_substrings(get_acquire_error(),
                                   {"r.h5", "another run", std::to_string(getpid())}));
    BOOST_TEST(list_file_names(scratch.get_path() / "r.h5.logs") == "lease ");
  }
  BOOST_TEST(get_acquire_error() == "(no error)");
  BOOST_TEST(list_file_names(scratch.get_path()) == "");
}

BOOST_FIXTURE_TEST_CASE(live_owner_keeps_lease_despite_stale_heartbeat, ResultsFixture) {
  write_lease(LeaseOwner::describe_this_process().to_string(), std::chrono::hours(1));
  BOOST_TEST(contains_substrings(get_acquire_error(), {"another run"}));
}

BOOST_FIXTURE_TEST_CASE(lease_of_dead_owner_is_acquired_immediately, ResultsFixture) {
  const std::string exited_pid = scratch.capture_output("printf %s $$");
  for (const std::string& owner :
       {make_modified_owner(&LeaseOwner::pid, exited_pid).to_string(),
        make_modified_owner(&LeaseOwner::start_time, "0").to_string(),
        make_modified_owner(&LeaseOwner::boot_id, "earlier").to_string(), std::string()}) {
    write_lease(owner);
    BOOST_TEST(!find_live_writer(file));
    BOOST_TEST(get_acquire_error() == "(no error)");
    BOOST_TEST(list_file_names(scratch.get_path()) == "");
  }
}

BOOST_FIXTURE_TEST_CASE(lease_of_remote_owner_expires_after_timeout, ResultsFixture) {
  LeaseOwner container_owner = make_modified_owner(&LeaseOwner::pid_namespace, "pid:[1]");
  container_owner.start_time = "0";
  for (const LeaseOwner& owner : {LeaseOwner{.host = "node7", .pid = "42"}, container_owner}) {
    write_lease(owner.to_string(), std::chrono::seconds(30));
    BOOST_TEST(contains_substrings(get_acquire_error(), {"another run", owner.host}));
    write_lease(owner.to_string(), std::chrono::seconds(90));
    BOOST_TEST(get_acquire_error() == "(no error)");
  }
}

BOOST_FIXTURE_TEST_CASE(requeued_job_acquires_lease_of_its_previous_attempt, ResultsFixture) {
  write_lease(
      LeaseOwner{.host = "node7", .pid = "42", .slurm_cluster = "c", .slurm_job = "9"}.to_string());
  setenv("SLURM_CLUSTER_NAME", "c", 1);
  setenv("SLURM_JOB_ID", "9", 1);
  BOOST_TEST(contains_substrings(get_acquire_error(), {"Slurm job 9"}));
  setenv("SLURM_RESTART_COUNT", "1", 1);
  BOOST_TEST(get_acquire_error() == "(no error)");
  for (const char* name : {"SLURM_CLUSTER_NAME", "SLURM_JOB_ID", "SLURM_RESTART_COUNT"})
    unsetenv(name);
}

BOOST_FIXTURE_TEST_CASE(exactly_one_concurrent_takeover_succeeds, ResultsFixture) {
  constexpr int kThreadCount = 6;
  for (int iteration = 0; iteration < 30; ++iteration) {
    write_lease(make_modified_owner(&LeaseOwner::start_time, "0").to_string());
    std::atomic<int> holder_count = 0;
    std::barrier barrier(kThreadCount);
    const auto acquire_lease = [&] {
      std::optional<Lease> lease;
      barrier.arrive_and_wait();
      if (capture_input_error([&] { lease.emplace(file); }) == "(no error)") ++holder_count;
      barrier.arrive_and_wait();
    };
    std::vector<std::jthread> threads(kThreadCount);
    for (std::jthread& thread : threads) thread = std::jthread(acquire_lease);
    threads.clear();
    BOOST_TEST(holder_count.load() == 1);
  }
}

BOOST_FIXTURE_TEST_CASE(a_writer_that_lost_its_lease_replaces_nothing, ResultsFixture) {
  const Sweep sweep;
  Writer stale_writer(file);
  const RunPlan plan = sweep.begin(stale_writer);
  sweep.log_cells(plan, sweep.list_missing_cells(plan, 3));
  for (const auto& owner_directory :
       std::filesystem::directory_iterator(scratch.get_path() / "r.h5.logs/lease")) {
    scratch.write_file(owner_directory.path() / "owner",
                       make_modified_owner(&LeaseOwner::start_time, "0").to_string());
  }
  sweep.run_partially(file, 4);
  const std::string original_bytes = scratch.read_text("r.h5");

  const auto is_lease_lost = [](const std::exception& error) {
    return contains_substrings(error.what(), {"taken over"});
  };
  BOOST_CHECK_EXCEPTION(stale_writer.finish(3), std::runtime_error, is_lease_lost);
  BOOST_CHECK_EXCEPTION(sweep.begin(stale_writer), std::runtime_error, is_lease_lost);
  BOOST_TEST((scratch.read_text("r.h5") == original_bytes));
  BOOST_TEST(sweep.verify_results(Results(file)) == 7U);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
