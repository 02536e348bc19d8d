#include "run/batch_queue.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <utility>

#include "core/ids.hpp"
#include "core/random.hpp"
#include "tests/support/checks.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(queue_test)

using Batches = std::vector<std::uint32_t>;

/// Returns the makespan if single-threaded ranks prefetch whenever they may.
double simulate_prefetch_makespan(const std::vector<double>& costs, std::size_t rank_count,
                                  Batches& dispatched_batches) {
  BatchQueue queue(costs, Batches(rank_count, 1));
  std::vector<double> idle_times(rank_count);
  std::vector<std::deque<std::uint32_t>> local_queues(rank_count);
  double makespan = 0;
  for (std::size_t active_count = rank_count; active_count > 0;) {
    const auto rank =
        narrow<std::uint32_t>(std::ranges::min_element(idle_times) - idle_times.begin());
    if (local_queues[rank].size() <= 1) {
      const Grant grant = queue.make_grant(rank, local_queues[rank].empty() ? 1 : 0);
      local_queues[rank].append_range(grant.batch_indices);
    }
    if (local_queues[rank].empty()) {
      makespan = std::max(makespan, std::exchange(idle_times[rank], 1e300));
      --active_count;
      continue;
    }
    dispatched_batches.push_back(local_queues[rank].front());
    idle_times[rank] += costs[local_queues[rank].front()];
    local_queues[rank].pop_front();
  }
  return makespan;
}

/// The reference implementation: each batch in order goes to the rank that becomes idle first.
double compute_reference_makespan(const std::vector<double>& costs, std::size_t rank_count) {
  std::vector<double> idle_times(rank_count);
  for (const double cost : costs) *std::ranges::min_element(idle_times) += cost;
  return std::ranges::max(idle_times);
}

BOOST_AUTO_TEST_CASE(each_batch_is_dispatched_once_and_prefetching_preserves_load_balance) {
  Random random{7};
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<double> costs(1 + random.draw_index(400));
    const double scale = std::pow(10.0, 2 - 6 * random.draw_uniform());
    for (double& cost : costs) cost = scale * std::pow(100.0, -random.draw_uniform());
    std::ranges::sort(costs, std::greater<>());
    const std::size_t rank_count = 1 + random.draw_index(8);

    Batches dispatched_batches;
    const double makespan = simulate_prefetch_makespan(costs, rank_count, dispatched_batches);
    BOOST_TEST(makespan <= 1.05 * compute_reference_makespan(costs, rank_count));
    Batches expected(costs.size());
    std::iota(expected.begin(), expected.end(), 0);
    std::ranges::sort(dispatched_batches);
    BOOST_TEST(dispatched_batches == expected);
  }
}

BOOST_AUTO_TEST_CASE(a_rank_cannot_pop_batches_preassigned_to_another) {
  BatchQueue queue({9, 8, 7}, {4, 4});
  BOOST_TEST(*queue.pop_batch(0) == 0U);
  BOOST_TEST(*queue.pop_batch(0) == 2U);
  BOOST_TEST(!queue.pop_batch(0).has_value());
  const Grant grant = queue.make_grant(1, 4);
  BOOST_TEST(grant.batch_indices == Batches{1});
  BOOST_TEST(grant.is_last);
}

BOOST_AUTO_TEST_CASE(only_short_batches_are_prefetched) {
  BatchQueue long_queue(std::vector<double>(1000, 5.0), {1, 1});
  BOOST_TEST(long_queue.make_grant(1, 1).batch_indices.size() == 1U);
  BatchQueue short_queue(std::vector<double>(10'000, 0.001), {1, 1});
  BOOST_TEST(short_queue.make_grant(1, 1).prefetch_count >= 50U);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
