#include "learn/partial_result.hpp"

#include <omp.h>

#include <boost/test/unit_test.hpp>
#include <functional>

#include "core/stop.hpp"
#include "random_dataset.hpp"

namespace foldgrid::test {

BOOST_AUTO_TEST_SUITE(partial_result_test)

std::size_t count_subproblems(const Dataset& dataset) {
  return find_learner("svm")->estimate_subproblem_costs(dataset).size();
}

/// Without a bias, the instances that lack evidence tie at a score of 0.
std::vector<Config> make_tying_configs() {
  std::vector<Config> configs;
  for (const double c : {0.1, 3.0}) {
    for (const bool has_bias : {true, false}) {
      configs.push_back(make_config("svm", {{"c", c}, {"bias", has_bias}}, to_type_ids(2)));
    }
  }
  return configs;
}

void check_final_result(const CellResult& actual, const CellResult& expected) {
  BOOST_TEST(!actual.is_partial());
  BOOST_TEST((actual.predictions == expected.predictions));
  BOOST_TEST((actual.outcome == expected.outcome));
  BOOST_TEST(actual.covered_count == expected.covered_count);
}

BOOST_AUTO_TEST_CASE(any_cover_of_the_subproblems_merges_to_the_undivided_result) {
  const std::vector<Config> configs = make_tying_configs();
  for (std::uint32_t seed = 0; seed < 12; ++seed) {
    const Dataset dataset = make_random_dataset(seed, {.label_count = 2 + seed * 2,
                                                       .part_count = seed % 3 == 0 ? 30U : 1U,
                                                       .fold_count = seed % 4 == 0 ? 1U : 3U,
                                                       .has_real_values = seed % 2 == 1});
    const auto trainer = find_learner("svm")->make_trainer(dataset);
    std::vector<Cell> cells = make_all_cells(dataset, configs);
    const std::vector<CellResult> expected_results = run_cells(*trainer, cells);

    // [shard][cell]. Each cell has its own cover, in which some subproblems occur twice.
    Random random{seed};
    const SubproblemSet empty_set(count_subproblems(dataset));
    std::vector shards(2 + random.draw_index(4), std::vector(cells.size(), empty_set));
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
      for (std::size_t i = 0; i < empty_set.size() * 5 / 4; ++i) {
        shards[random.draw_index(shards.size())][cell][i % empty_set.size()] = 1;
      }
    }
    std::vector<std::vector<CellResult>> results(cells.size());
    for (const std::vector<SubproblemSet>& shard : shards) {
      for (std::size_t i = 0; i < cells.size(); ++i) cells[i].subproblems = &shard[i];
      trainer->run(cells, [&](std::size_t i, const CellResult& result) {
        results[i].push_back(unpack<CellResult>(pack(result)));
      });
      for (std::size_t i = 0; i < cells.size(); ++i) {
        const CellResult& result = results[i].back();
        BOOST_TEST(
            (is_full(shard[i]) ? !result.is_partial() : result.partial.subproblems == shard[i]));
      }
    }
    for (std::size_t i = 0; i < cells.size(); ++i) {
      BOOST_TEST_INFO_SCOPE("seed " << seed << " cell " << i);
      random.shuffle(results[i]);
      CellResult merged_result = results[i].front();
      for (const CellResult& result : results[i]) merge_results(merged_result, result);
      check_final_result(merged_result, expected_results[i]);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_stopped_run_emits_its_finished_values_of_c_and_labels) {
  const Dataset dataset =
      make_random_dataset(1, {.instance_count = 600, .label_count = 40, .fold_count = 1});
  const std::vector configs{make_config("svm", {{"c", 0.01}}, to_type_ids(15)),
                            make_config("svm", {{"c", 100.0}}, to_type_ids(15))};
  const auto trainer = find_learner("svm")->make_trainer(dataset);
  std::vector<Cell> cells = make_all_cells(dataset, configs);
  const std::vector<CellResult> expected_results = run_cells(*trainer, cells);

  // The first cell is finished by the first C of the last block, and the last cell is not.
  std::vector subproblems(cells.size(), SubproblemSet(count_subproblems(dataset), 1));
  for (std::size_t i = 0; i < cells.size(); ++i) cells[i].subproblems = &subproblems[i];
  std::vector<CellResult> results(cells.size());
  const auto stop_at_first_cell = [&](std::size_t i, const CellResult& result) {
    results[i] = result;
    if (!result.is_partial()) request_stop();
  };
  // One thread solves the blocks in order.
  const int thread_count = omp_get_max_threads();
  omp_set_num_threads(1);
  BOOST_CHECK_THROW(trainer->run(cells, stop_at_first_cell), StopException);
  omp_set_num_threads(thread_count);
  clear_stop_request();
  check_final_result(results.front(), expected_results.front());
  BOOST_TEST_REQUIRE(results.back().is_partial());
  BOOST_TEST(std::ranges::count(results.back().partial.subproblems, 1) >= 16);

  std::ranges::transform(results.back().partial.subproblems, subproblems.back().begin(),
                         std::logical_not());
  merge_results(results.back(), run_cells(*trainer, std::span(cells).last(1)).front());
  check_final_result(results.back(), expected_results.back());
}

BOOST_AUTO_TEST_CASE(a_trainer_with_packed_state_gives_the_same_results) {
  const std::vector<Config> configs = make_tying_configs();
  const Dataset dataset = make_random_dataset(
      1, {.label_count = 5, .value_count = 300, .part_count = 3, .has_real_values = true});
  const std::vector<Cell> cells = make_all_cells(dataset, configs);
  const auto source = find_learner("svm")->make_trainer(dataset);
  const auto copy = find_learner("svm")->make_trainer(dataset);
  const std::vector type_sets{to_type_ids(3), to_type_ids(2)};
  Bytes state = source->pack_state(type_sets);
  BOOST_TEST_REQUIRE(!state.empty());
  copy->precompute(std::move(state));
  BOOST_TEST((pack(run_cells(*copy, cells)) == pack(run_cells(*source, cells))));
}

BOOST_AUTO_TEST_CASE(a_merge_keeps_the_worse_outcome) {
  const CellResult done{.partial = {{1, 0}}};
  const CellResult unconverged{
      .outcome = Outcome::kUnconverged, .reason = "gap", .partial = {{0, 1}}};
  const CellResult failed{.outcome = Outcome::kFailed, .reason = "out of memory"};
  for (const CellResult& expected : {unconverged, failed}) {
    for (auto [target, source] : {std::pair(done, expected), std::pair(expected, done)}) {
      merge_results(target, source);
      check_final_result(target, expected);
      BOOST_TEST(target.reason == expected.reason);
    }
  }
}

BOOST_AUTO_TEST_CASE(the_checkpoint_interval_grows_with_the_elapsed_time_and_the_size) {
  using std::chrono::seconds;
  CheckpointTimer timer;
  const auto start_time = CheckpointTimer::Clock::now();
  BOOST_TEST(timer.is_due(1'000, start_time + seconds(1)));
  BOOST_TEST(!timer.is_due(100'000'000, start_time + seconds(10)));
  timer.restart(start_time + seconds(3'600));
  BOOST_TEST(!timer.is_due(1'000, start_time + seconds(3'610)));
  BOOST_TEST(timer.is_due(1'000, start_time + seconds(3'616)));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace foldgrid::test
