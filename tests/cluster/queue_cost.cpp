#include <ctime>
#include <print>
#include <thread>

#include "run/batch_queue.hpp"
#include "run/worker.hpp"
#include "tests/support/checks.hpp"

/// A benchmark, which runs only when it is selected explicitly:
///   mpirun -np 4 build/tests/test_cluster --run_test=queue_cost
/// The workers request one batch at a time, and sleep briefly instead of computing it.
namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(queue_cost, *boost::unit_test::disabled())

constexpr std::size_t kBatchCount = 20'000;

double get_cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

void serve_requests(Communicator& communicator) {
  BatchQueue queue(std::vector<double>(kBatchCount, 1),
                   std::vector<std::uint32_t>(communicator.get_rank_count(), 1));
  std::size_t granted_count = queue.pop_batch(0) ? 1 : 0;
  const double start_seconds = get_cpu_seconds();
  std::uint32_t active_worker_count = communicator.get_rank_count() - 1;
  for (; active_worker_count > 0; communicator.poll()) {
    while (auto message = communicator.receive()) {
      const auto report = unpack<RankReport>(std::move(message->payload));
      const Grant grant = queue.make_grant(message->source, report.idle_thread_count.value_or(0));
      granted_count += grant.batch_indices.size();
      if (grant.is_last) --active_worker_count;
      communicator.send(message->source, MessageTag::kGrant, pack(grant));
    }
  }
  BOOST_TEST(granted_count == kBatchCount);
  std::print("rank 0: {:.1f} us of CPU a batch\n",
             (get_cpu_seconds() - start_seconds) * 1e6 / kBatchCount);
}

void send_requests(Communicator& communicator) {
  std::vector<std::chrono::duration<double, std::micro>> latencies;
  for (bool is_last = false; !is_last;) {
    const auto start_time = std::chrono::steady_clock::now();
    communicator.send(0, MessageTag::kReport, pack(RankReport{.idle_thread_count = 1}));
    is_last = unpack<Grant>(communicator.wait_for_message().payload).is_last;
    latencies.emplace_back(std::chrono::steady_clock::now() - start_time);
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  std::ranges::sort(latencies);
  std::print("rank {}: a median wait of {:.0f} us\n", communicator.get_rank(),
             latencies[latencies.size() / 2].count());
}

BOOST_AUTO_TEST_CASE(one_batch_per_request) {
  Communicator communicator(detect_launch(), std::chrono::seconds(30));
  BOOST_REQUIRE(communicator.get_rank_count() > 1);
  communicator.get_rank() == 0 ? serve_requests(communicator) : send_requests(communicator);
  communicator.finalize();
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
