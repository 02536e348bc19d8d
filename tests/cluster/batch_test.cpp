#include <set>
#include <stdexcept>

#include "core/random.hpp"
#include "core/stop.hpp"
#include "metric/correct_counter.hpp"
#include "run/executor.hpp"
#include "run/planner.hpp"
#include "run/progress.hpp"
#include "tests/support/checks.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(batch_test)

constexpr std::uint32_t kLabelCount = 4;

/// Has one to three gold labels per instance, and some instances that are never tested.
Dataset make_random_dataset(Random& random, std::size_t instance_count) {
  Dataset dataset{.label_names = {"a", "b", "c", "d"},
                  .parts = std::vector<PartId>(instance_count)};
  dataset.folds = {.count = 3, .assignments = {{}, {}}, .seed = 5};
  TypeEvidence& type = dataset.types.emplace_back(TypeEvidence{.name = "t", .evidence_count = 9});
  for (std::size_t instance = 0; instance < instance_count; ++instance) {
    for (std::size_t gold_count = 1 + random.draw_index(3); gold_count > 0; --gold_count) {
      dataset.gold.items.push_back(narrow<LabelId>(random.draw_index(kLabelCount)));
    }
    dataset.gold.end_row();
    for (auto& fold_ids : dataset.folds.assignments) {
      fold_ids.push_back(instance % 7 == 0 ? kNeverTested : narrow<FoldId>(random.draw_index(3)));
    }
    type.rows.items.push_back(narrow<EvidenceId>(random.draw_index(type.evidence_count)));
    type.rows.end_row();
    type.values.push_back(static_cast<float>(random.draw_uniform()));
  }
  return dataset;
}

BOOST_AUTO_TEST_CASE(correct_counter_matches_a_loop_over_the_instances) {
  Random random{1};
  for (int trial = 0; trial < 50; ++trial) {
    const Dataset dataset = make_random_dataset(random, random.draw_index(300));
    const Split split{narrow<std::uint32_t>(random.draw_index(2)),
                      narrow<FoldId>(random.draw_index(3))};
    std::vector<LabelId> predictions;
    std::uint32_t correct_count = 0;
    for (const std::uint32_t instance : get_test_indices(dataset.folds, split)) {
      predictions.push_back(narrow<LabelId>(random.draw_index(kLabelCount)));
      correct_count += is_correct(dataset.gold[instance], predictions.back()) ? 1 : 0;
    }
    BOOST_TEST(CorrectCounter(dataset.gold, dataset.folds).count_correct(split, predictions) ==
               correct_count);
  }
}

Grid make_grid(const std::string& models) {
  return parse_grid("[[task]]\ntrain = 'd.csv'\n[features]\nt = 'x'\n" + models, "g.toml");
}

BOOST_AUTO_TEST_CASE(tiles_of_any_size_put_each_missing_cell_in_one_batch_of_its_learner) {
  const Grid grid = make_grid(
      "[[model]]\nlearner = ['svm', 'decision-list']\nalpha = [1, 2, 3]\n"
      "c = [1, 2, 3]\ntrain_share = [0.5, 1]");
  Random random{3};
  for (int trial = 0; trial < 100; ++trial) {
    RunPlan run_plan{.is_missing = {std::vector<bool>(grid.tasks[0].configs.size() * 6)}};
    std::vector<CellIndex> missing_cells;
    const double missing_fraction = random.draw_uniform();
    for (CellIndex cell = 0; cell < run_plan.is_missing[0].size(); ++cell) {
      run_plan.is_missing[0][cell] = random.draw_uniform() < missing_fraction;
      if (run_plan.is_missing[0][cell]) missing_cells.push_back(cell);
    }
    TileSize tile{.config_count = 1 + random.draw_index(8)};
    tile.cell_count = tile.config_count + random.draw_index(30);
    const Capacity capacity{narrow<std::uint32_t>(1 + random.draw_index(3)),
                            narrow<std::uint32_t>(1 + random.draw_index(4))};
    const Workload workload =
        plan_workload(grid, {make_random_dataset(random, 40)}, run_plan, capacity, tile);

    std::vector<CellIndex> planned_cells;
    for (const PlannedBatch& batch : workload.batches) {
      const ExpandedCells expanded_cells(workload.tasks[0], batch.cell_indices);
      std::set<const Config*> configs;
      for (std::size_t i = 0; i < batch.cell_indices.size(); ++i) {
        const auto& [config, split, subproblems] = expanded_cells.get_cells()[i];
        configs.insert(config);
        BOOST_TEST(config->learner == expanded_cells.get_cells()[0].config->learner);
        BOOST_TEST(
            (config->parameters == grid.tasks[0].configs[batch.cell_indices[i] / 6].parameters));
        BOOST_TEST(split.repeat * 3 + to_index(split.fold) == batch.cell_indices[i] % 6);
        planned_cells.push_back(batch.cell_indices[i]);
      }
      BOOST_TEST(batch.cell_indices.size() <= tile.cell_count);
      BOOST_TEST(configs.size() <= tile.config_count);
    }
    std::ranges::sort(planned_cells);
    BOOST_TEST(planned_cells == missing_cells);
  }
}

BOOST_AUTO_TEST_CASE(tiles_do_not_split_a_regularization_path) {
  const Grid grid = make_grid("[[model]]\nlearner = 'svm'\nc = [0.1, 1, 10]\nbias = [true, false]");
  RunPlan run_plan{.is_missing = {std::vector<bool>(grid.tasks[0].configs.size() * 6, true)}};
  std::fill_n(run_plan.is_missing[0].begin(), 6, false);
  Random random{4};
  const Workload workload =
      plan_workload(grid, {make_random_dataset(random, 40)}, run_plan, {}, {.config_count = 3});
  BOOST_TEST_REQUIRE(workload.batches.size() == 2U);
  for (const PlannedBatch& batch : workload.batches) {
    const ExpandedCells expanded_cells(workload.tasks[0], batch.cell_indices);
    std::set<double> c_values;
    for (const Cell& cell : expanded_cells.get_cells())
      c_values.insert(cell.config->get<double>("c"));
    BOOST_TEST(c_values.size() == 3U);
  }
}

BOOST_AUTO_TEST_CASE(a_workload_round_trips_in_chunks_of_any_size) {
  Random random{2};
  const Grid grid = make_grid(
      "[[model]]\nlearner = 'svm'\nloss = 'hinge'\n"
      "[[model]]\nlearner = 'decision-list'\nordering = 'fixed'\ntype_order.mine = 't'");
  const ConfigList& configs = grid.tasks[0].configs;
  Workload sent_workload{{{make_random_dataset(random, 40), configs}, {}}, {{0, {5, 4}, 3}}, "t"};
  for (const std::size_t chunk_bytes : {1, 7, 64, 100'000}) {
    std::vector<Bytes> chunks;
    Packer packer(chunk_bytes, [&](const Bytes& chunk) { chunks.push_back(chunk); });
    transfer(packer, sent_workload);
    chunks.push_back(packer.take_bytes());

    std::size_t next_index = 0;
    Unpacker unpacker([&](Bytes& chunk) { chunk = chunks.at(next_index++); });
    Workload received_workload;
    transfer(unpacker, received_workload);
    BOOST_TEST(next_index == chunks.size());
    BOOST_TEST((pack(received_workload) == pack(sent_workload)));
    for (std::size_t config = 0; config < configs.size(); ++config) {
      BOOST_TEST(
          (received_workload.tasks.at(0).configs[config].parameters == configs[config].parameters));
      BOOST_TEST(
          (received_workload.tasks[0].configs.make_name(config) == configs.make_name(config)));
    }
    BOOST_TEST((received_workload.tasks[0].dataset.folds == sent_workload.tasks[0].dataset.folds));
    BOOST_TEST(received_workload.tasks[0].dataset.types.at(0).values ==
               sent_workload.tasks[0].dataset.types[0].values);
  }
}

/// Computes the cells in order, and throws `Error` at the first one with an odd repeat index.
template <class Error>
class ThrowingTrainer : public Trainer {
 public:
  void run(std::span<const Cell> cells, const ResultSink& sink) const override {
    for (std::size_t index = 0; index < cells.size(); ++index) {
      if (cells[index].split.repeat % 2 == 1) throw Error();
      sink(index, {.covered_count = cells[index].split.repeat});
    }
  }
  [[nodiscard]] Model fit(const Cell& /*cell*/) const override { return {}; }
};

BOOST_AUTO_TEST_CASE(only_cells_that_fail_in_isolation_are_marked_failed) {
  std::vector<Cell> cells;
  for (const std::uint32_t repeat : {0, 3, 2, 4, 6, 5, 7, 8, 10})
    cells.push_back({nullptr, {repeat}});
  std::vector<int> result_counts(cells.size());
  run_cells_with_retry(ThrowingTrainer<std::bad_alloc>(), cells,
                       [&](std::size_t index, const CellResult& result) {
                         ++result_counts[index];
                         const std::uint32_t repeat = cells[index].split.repeat;
                         BOOST_TEST((result.outcome == Outcome::kFailed) == (repeat % 2 == 1));
                         BOOST_TEST(result.reason == (repeat % 2 == 1 ? "out of memory" : ""));
                         BOOST_TEST(result.covered_count == (repeat % 2 == 1 ? 0 : repeat));
                       });
  BOOST_TEST(result_counts == std::vector(cells.size(), 1));
}

BOOST_AUTO_TEST_CASE(a_stop_fails_no_cell) {
  const std::vector<Cell> cells{{nullptr, {0}}, {nullptr, {1}}};
  std::vector<Outcome> outcomes;
  const auto record_outcome = [&](std::size_t, const CellResult& result) {
    outcomes.push_back(result.outcome);
  };
  BOOST_CHECK_THROW(run_cells_with_retry(ThrowingTrainer<StopException>(), cells, record_outcome),
                    StopException);
  BOOST_TEST((outcomes == std::vector{Outcome::kDone}));
}

BOOST_AUTO_TEST_CASE(remaining_time_is_weighted_by_cost) {
  const ComputedCells total{.done_count = 100, .cost_seconds = 40};
  BOOST_TEST(format_progress({}, total, 3) == "0/100 cells, 0%");
  BOOST_TEST(format_progress({.done_count = 4, .failed_count = 1, .cost_seconds = 10}, total, 30) ==
             "5/100 cells, 25%, 1 failed, about 1 min 30 s left");
  BOOST_TEST(format_duration(7'500) == "2 h 5 min");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
