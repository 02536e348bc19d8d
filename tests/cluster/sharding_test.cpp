#include <algorithm>
#include <functional>
#include <ranges>

#include "run/partial_merger.hpp"
#include "run/planner.hpp"
#include "store/log/record.hpp"
#include "tests/cluster/scenario.hpp"
#include "tests/learn/random_dataset.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(sharding_test)

constexpr std::uint32_t kShardedLabelCount = 40;

/// 16 settings with two values of C each, on a dataset that is large enough to be split.
struct ShardingFixture {
  Grid grid = parse_grid(
      "[[task]]\ntrain = 'd.csv'\n[features]\nt = 'x'\n"
      "[[model]]\nlearner = 'svm'\nc = [1, 1000]\nbias = [true, false]\ntrain_share = [0.9, 1]",
      "g.toml");
  Dataset dataset = make_random_dataset(
      1, {.instance_count = 20'000, .label_count = kShardedLabelCount, .value_count = 20'000});
  RunPlan run_plan{.is_missing = {std::vector<bool>(36, true)}};

  [[nodiscard]] Workload plan_batches(Capacity capacity) {
    // The first config is the baseline.
    std::fill_n(run_plan.is_missing[0].begin(),
                dataset.folds.count * dataset.folds.get_repeat_count(), false);
    return plan_workload(grid, {dataset}, run_plan, capacity);
  }
};

BOOST_FIXTURE_TEST_CASE(shards_cover_each_missing_subproblem_once, ShardingFixture) {
  Random random{1};
  for (int trial = 0; trial < 20; ++trial) {
    std::vector covered(36, SubproblemSet(kShardedLabelCount));
    run_plan.stored_partials.clear();
    for (CellIndex cell = 0; cell < covered.size(); ++cell) {
      run_plan.is_missing[0][cell] = cell >= 4 && random.draw_index(5) > 0;
      if (!run_plan.is_missing[0][cell]) {
        std::ranges::fill(covered[cell], 1);
      } else if (random.draw_index(4) < trial % 5UZ) {
        for (std::uint8_t& flag : covered[cell]) flag = random.draw_index(8) > 0 ? 1 : 0;
        covered[cell][random.draw_index(kShardedLabelCount)] = 0;
        run_plan.stored_partials[0][cell].subproblems = covered[cell];
      }
    }
    const Workload workload = plan_batches({narrow<std::uint32_t>(1 + random.draw_index(40)),
                                            narrow<std::uint32_t>(1 + random.draw_index(2))});
    for (const PlannedBatch& batch : workload.batches) {
      const ExpandedCells cells(workload.tasks[0], batch.cell_indices, batch.subproblems);
      BOOST_TEST(!batch.cell_indices.empty());
      for (const auto& [index, cell] : std::views::zip(batch.cell_indices, cells.get_cells())) {
        BOOST_TEST(std::ranges::contains(*cell.subproblems, 1));
        std::ranges::transform(covered[index], *cell.subproblems, covered[index].begin(),
                               std::plus());
      }
    }
    BOOST_TEST((covered == std::vector(36, SubproblemSet(kShardedLabelCount, 1))));
  }
}

BOOST_FIXTURE_TEST_CASE(more_ranks_get_smaller_shards_with_full_lanes, ShardingFixture) {
  BOOST_TEST(plan_batches({1, 8}).batches.size() == 1U);
  std::size_t previous_count = 1;
  for (const std::uint32_t rank_count : {2, 7}) {
    const Workload workload = plan_batches({rank_count, 1});
    BOOST_TEST(workload.batches.size() > std::max<std::size_t>(rank_count, previous_count));
    previous_count = workload.batches.size();
    for (const PlannedBatch& batch : workload.batches) BOOST_TEST(batch.cell_indices.size() == 32U);
  }
}

BOOST_FIXTURE_TEST_CASE(a_resumed_batch_precedes_longer_ones, ShardingFixture) {
  dataset.folds.assignments.push_back(dataset.folds.assignments.front());
  run_plan.is_missing[0].assign(72, true);
  const CellIndex last_cell = plan_batches({}).batches.back().cell_indices.front();
  SubproblemSet& stored = run_plan.stored_partials[0][last_cell].subproblems;
  stored.resize(kShardedLabelCount - 1, 1);
  stored.push_back(0);
  const Workload workload = plan_batches({});
  BOOST_TEST_REQUIRE(workload.batches.size() == 2U);
  BOOST_TEST(workload.batches[0].cell_indices.front() == last_cell);
  BOOST_TEST(workload.batches[0].cost_seconds < workload.batches[1].cost_seconds);
}

/// One test instance, for which subproblem `index` of three predicts its own label with `score`.
CellResult make_partial_result(std::uint16_t index, float score) {
  CellResult result{.predictions = {LabelId{index}}};
  result.partial = {SubproblemSet(3), {score}, {index}};
  result.partial.subproblems[index] = 1;
  return result;
}

BOOST_AUTO_TEST_CASE(only_the_owner_finishes_a_cell_and_only_once) {
  const Workload workload{.tasks = std::vector<TaskWork>(1)};
  PartialMerger owner(workload, 0);
  PartialMerger sender(workload, 1);
  BOOST_TEST(!sender.add_result({0, 5}, 0, make_partial_result(2, 1)));
  BOOST_TEST(!sender.add_result({0, 5}, 0, make_partial_result(1, 1)));
  BOOST_TEST(!owner.add_result({0, 5}, 0, make_partial_result(0, -1)));
  BOOST_TEST(owner.take_messages().empty());
  auto messages = sender.take_messages();
  BOOST_TEST_REQUIRE(messages.size() == 1U);
  BOOST_TEST(sender.take_messages().empty());
  const auto [cell, result] = unpack<PartialMessage>(std::move(messages[0].second));
  BOOST_TEST((owner.add_result(cell, 0, result).value().predictions == std::vector{LabelId{1}}));
  BOOST_TEST(!owner.get_checkpoint_bytes());

  const CellResult failed_result{.outcome = Outcome::kFailed, .reason = "out of memory"};
  BOOST_TEST(!owner.add_result({0, 6}, 0, make_partial_result(0, 1)));
  BOOST_TEST(owner.add_result({0, 6}, 0, failed_result).value().reason == "out of memory");
  BOOST_TEST(!owner.add_result({0, 6}, 0, failed_result));
  BOOST_TEST(!owner.add_result({0, 6}, 0, make_partial_result(1, 1)));
  BOOST_TEST(!owner.get_checkpoint_bytes());
}

BOOST_AUTO_TEST_CASE(an_index_keeps_only_the_checkpoints_that_add_subproblems) {
  const ScratchDirectory scratch;
  const std::string descriptor =
      LogDescriptor{"0123456789abcdef", "1", scratch.get_path()}.to_string();
  const auto write_checkpoint = [&](std::uint32_t rank, Digest key, const CellResult& result) {
    CheckpointWriter writer(descriptor, rank);
    writer.append(key, pack(result));
    writer.commit();
  };
  CellResult merged_result = make_partial_result(0, 1);
  write_checkpoint(0, {1}, merged_result);
  merge_results(merged_result, make_partial_result(1, 2));
  write_checkpoint(1, {1}, merged_result);
  write_checkpoint(2, {1}, make_partial_result(2, 0));
  write_checkpoint(3, {2}, merged_result);
  CheckpointWriter(descriptor, 4).append({3}, pack(merged_result));
  scratch.write_file("mine.checkpoint", "notes");

  CheckpointIndex index(scratch.get_path());
  BOOST_TEST(!index.select_records({3}));
  const StoredPartial partial = index.select_records({1}).value();
  BOOST_TEST((partial.subproblems == SubproblemSet{1, 1, 0}));
  BOOST_TEST(
      (pack(read_partial_result(descriptor, partial.locations.at(0))) == pack(merged_result)));
  index.remove_unused_files();
  BOOST_TEST(scratch.capture_output("echo *") ==
             "0123456789abcdef.1.checkpoint 0123456789abcdef.2.checkpoint mine.checkpoint\n");
}

BOOST_AUTO_TEST_CASE(a_corrupt_or_truncated_checkpoint_is_not_used) {
  const ScratchDirectory scratch;
  const std::string descriptor =
      LogDescriptor{"0123456789abcdef", "1", scratch.get_path()}.to_string();
  CheckpointWriter writer(descriptor, 0);
  writer.append({1}, pack(make_partial_result(0, 1)));
  writer.commit();
  const CheckpointLocation location =
      CheckpointIndex(scratch.get_path()).select_records({1}).value().locations.at(0);
  const std::string content = scratch.read_text(location.first);
  for (std::size_t offset = 0; offset < content.size(); ++offset) {
    std::string flipped_content = content;
    flipped_content[offset] ^= 0x40;
    for (const std::string& corrupt_content : {flipped_content, content.substr(0, offset)}) {
      scratch.write_file(location.first, corrupt_content);
      BOOST_TEST(CheckpointIndex(scratch.get_path()).is_empty());
      BOOST_CHECK_THROW(read_partial_result(descriptor, location), std::runtime_error);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
