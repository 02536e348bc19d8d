#include <hwy/targets.h>

#include <boost/test/unit_test.hpp>
#include <numeric>
#include <ranges>
#include <set>

#include "learn/classifier.hpp"
#include "learn/linear/problem_set.hpp"
#include "learn/linear/sample_matrices.hpp"
#include "learn/linear/svm/lane_kernels.hpp"
#include "learn/linear/svm/svm_solver.hpp"
#include "learn/linear/trainer.hpp"
#include "random_dataset.hpp"
#include "random_table.hpp"

namespace foldgrid::test {

BOOST_AUTO_TEST_SUITE(svm_determinism_test)

namespace svm = linear::svm;

Dataset make_varied_dataset(std::uint64_t seed) {
  return make_random_dataset(seed, {.instance_count = seed == 0 ? 2500U : 250U,
                                    .label_count = narrow<std::uint32_t>(2 + seed % 3),
                                    .value_count = seed % 2 == 0 ? 40U : 4U,
                                    .part_count = seed == 4 ? 6U : 1U,
                                    .fold_count = seed % 3 == 2 ? 1U : 2U,
                                    .has_real_values = seed % 4 == 1});
}

/// Settings whose values of C overlap only partly.
std::vector<Config> make_varied_configs(std::uint64_t seed) {
  Random random{seed};
  std::vector<Config> configs;
  for (int setting = 0; setting < 12; ++setting) {
    Parameters parameters{
        {"loss", std::string(random.draw_index(3) == 0 ? "hinge" : "squared-hinge")},
        {"class_weight", std::string(random.draw_index(3) == 0 ? "balanced" : "none")},
        {"bias", random.draw_index(3) != 0},
        {"train_share", random.draw_index(3) == 0 ? 0.5 : 1}};
    const auto types = to_type_ids(narrow<std::uint32_t>(1 + random.draw_index(15)));
    for (const double c : {0.003, 0.1, 0.5, 1.0, 30.0}) {
      parameters["c"] = c;
      parameters["tolerance"] = std::array{1e-2, 1e-4, 1e-4, 1e-5}[random.draw_index(4)];
      if (random.draw_index(2) == 0) configs.push_back(make_config("svm", parameters, types));
    }
  }
  return configs;
}

/// All weights, by cell, part and label rank. Unlike predictions, they reveal a difference in the
/// last bit.
using Weights = std::vector<std::map<std::pair<std::size_t, std::uint32_t>, std::vector<float>>>;

Weights solve_weights(const linear::Matrices& matrices,
                      std::span<const linear::SettingCells> settings, std::size_t cell_count) {
  Weights weights(cell_count);
  std::mutex mutex;
  const auto copy_weights = [&](std::size_t part, const linear::Solutions& solutions) {
    const std::scoped_lock lock(mutex);
    for (const auto& [problem, lane, is_converged] : solutions.entries) {
      const auto& [setting, targets, cell_indices] = settings[problem->setting_index];
      const auto target_index = std::ranges::find(targets, solutions.target) - targets.begin();
      for (const std::uint32_t cell : cell_indices[target_index]) {
        for (std::size_t i = lane; i < solutions.weights.size(); i += solutions.width) {
          weights[cell][{part, problem->rank}].push_back(solutions.weights[i]);
        }
      }
    }
  };
  linear::ProblemSet(matrices, settings).solve(linear::ColumnScope::kAll, copy_weights);
  return weights;
}

Weights solve_weights(const linear::Matrices& matrices, std::span<const Cell> cells) {
  return solve_weights(matrices, linear::group_by_setting(cells, svm::get_solver()), cells.size());
}

void check_batch_independence(const Dataset& dataset, std::span<const Config> configs) {
  const auto matrices = linear::make_shared_matrices(dataset, svm::get_solver());
  const auto cells = make_all_cells(dataset, configs);
  const Weights batch_weights = solve_weights(*matrices, cells);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    BOOST_TEST_INFO_SCOPE("seed " << dataset.folds.seed << " cell " << i);
    BOOST_TEST(!batch_weights[i].empty());
    BOOST_TEST((solve_weights(*matrices, {&cells[i], 1})[0] == batch_weights[i]));
  }
}

BOOST_AUTO_TEST_CASE(weights_are_independent_of_the_batch) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    check_batch_independence(make_varied_dataset(seed), make_varied_configs(seed));
  }
}

BOOST_AUTO_TEST_CASE(real_valued_binary_weights_are_independent_of_the_batch) {
  check_batch_independence(
      make_random_dataset(
          2, {.instance_count = 250, .label_count = 2, .value_count = 40, .has_real_values = true}),
      make_varied_configs(2));
}

BOOST_AUTO_TEST_CASE(drift_corrected_weights_are_independent_of_the_batch) {
  check_batch_independence(
      make_random_dataset(1, {.instance_count = 600, .label_count = 2, .value_count = 300}),
      std::vector{make_config("svm", {{"c", 1e5}}, to_type_ids(0b101)),
                  make_config("svm", {{"c", 3e4}}, to_type_ids(0b111))});
}

BOOST_AUTO_TEST_CASE(every_highway_target_gives_the_same_weights) {
  const std::int64_t supported_targets = hwy::SupportedTargets();
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const Dataset dataset = make_varied_dataset(seed);
    const auto matrices = linear::make_shared_matrices(dataset, svm::get_solver());
    const auto configs = make_varied_configs(seed);
    const auto cells = make_all_cells(dataset, configs);
    const Weights expected = solve_weights(*matrices, cells);
    std::set<decltype(svm::LaneKernels::run_descent_pass)> kernels;
    for (std::int64_t targets = supported_targets; targets != 0; targets &= targets - 1) {
      hwy::SetSupportedTargetsForTest(targets);
      const auto selected_kernels =
          svm::select_lane_kernels(matrices->get_parts()[0], linear::kMaxLanes);
      if (!kernels.insert(selected_kernels.run_descent_pass).second) continue;
      BOOST_TEST_INFO(hwy::TargetName(targets & -targets) << " seed " << seed);
      BOOST_TEST((solve_weights(*matrices, cells) == expected));
    }
    hwy::SetSupportedTargetsForTest(0);
    if ((supported_targets & HWY_AVX2) != 0) BOOST_TEST(kernels.size() >= 2);
  }
}

/// The nonzero weights by cell, for cells of one sample. Zeros are omitted, as the columns of other
/// types are interleaved. `table_count` counts the cells that have a table.
std::vector<std::vector<float>> solve_sample_weights(const Dataset& dataset,
                                                     std::span<const Cell> cells,
                                                     std::size_t& table_count) {
  std::vector<std::vector<float>> cell_weights(cells.size());
  const auto add_weights = [&](const linear::Matrices& matrices,
                               std::span<const linear::SettingCells> settings) {
    for (const auto& [cell, problems] :
         std::views::enumerate(solve_weights(matrices, settings, cells.size()))) {
      for (const auto& [key, weights] : problems) cell_weights[cell].append_range(weights);
      std::erase(cell_weights[cell], 0.0F);
      if (!problems.empty() && matrices.get_parts()[0].table) ++table_count;
    }
  };
  const linear::Solver& solver = svm::get_solver();
  linear::visit_sample_matrices(dataset, solver, linear::group_by_setting(cells, solver),
                                add_weights);
  return cell_weights;
}

/// Returns the number of `configs` that have a table.
std::size_t check_sample_independence(const Dataset& dataset, std::span<const Config> configs) {
  std::vector<Cell> cells;
  for (const Config& config : configs) cells.push_back({&config, {}});
  std::size_t table_count = 0;
  std::size_t ignored_count = 0;
  const auto batch_weights = solve_sample_weights(dataset, cells, table_count);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    BOOST_TEST_INFO_SCOPE("seed " << dataset.folds.seed << " cell " << i);
    BOOST_TEST(!batch_weights[i].empty());
    BOOST_TEST(
        (solve_sample_weights(dataset, {&cells[i], 1}, ignored_count)[0] == batch_weights[i]));
  }
  for (std::int64_t targets = hwy::SupportedTargets(); targets != 0; targets &= targets - 1) {
    hwy::SetSupportedTargetsForTest(targets);
    BOOST_TEST((solve_sample_weights(dataset, cells, ignored_count) == batch_weights));
  }
  hwy::SetSupportedTargetsForTest(0);
  return table_count;
}

BOOST_FIXTURE_TEST_CASE(refitted_weights_are_independent_of_batch_and_simd_target, RandomTable) {
  folds.k = 4;
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    spec.split_by = seed == 3 ? "site" : "";
    const Dataset dataset = extract_dataset(load_random_table(seed, 300, 2 + seed % 2));
    const std::string loss = seed == 1 ? "hinge" : "squared-hinge";
    const std::vector configs{
        make_config("svm", {{"c", 0.05}, {"loss", loss}}, to_type_ids(0b11111)),
        make_config("svm", {{"c", 100.0}}, to_type_ids(0b01101)),
        make_config("svm", {}, to_type_ids(0b00011)), make_config("svm", {}, to_type_ids(0b01000))};
    const std::size_t table_count = check_sample_independence(dataset, configs);
    BOOST_TEST((table_count > 0 && table_count < configs.size()));
  }
}

BOOST_AUTO_TEST_CASE(table_weights_are_independent_of_batch_and_simd_target) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    const Dataset dataset = make_random_table_dataset(seed);
    auto configs = make_varied_configs(seed);
    for (Config& config : configs) {
      config.parameters["train_share"] = 1.0;
      config.parameters["loss"] = std::string("squared-hinge");
    }
    BOOST_TEST(check_sample_independence(dataset, configs) == configs.size());
  }
}

BOOST_AUTO_TEST_CASE(types_outside_a_config_change_no_weight) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    const Dataset dataset = make_varied_dataset(seed);
    Dataset reduced_dataset = dataset;
    reduced_dataset.types = {dataset.types[1], dataset.types[3]};
    for (const double c : {0.1, 200.0}) {
      const Config full_config = make_config("svm", {{"c", c}}, to_type_ids(0b1010));
      const Config reduced_config = make_config("svm", {{"c", c}}, to_type_ids(0b11));
      const auto a = std::get<LinearModel>(
          find_learner("svm")->make_trainer(dataset)->fit({&full_config, {}}));
      const auto b = std::get<LinearModel>(
          find_learner("svm")->make_trainer(reduced_dataset)->fit({&reduced_config, {}}));
      BOOST_TEST(
          (a.biases == b.biases && a.weights[1] == b.weights[0] && a.weights[3] == b.weights[1]));
    }
  }
}

BOOST_AUTO_TEST_CASE(batch_predictions_match_the_fitted_model) {
  for (std::uint64_t seed = 1; seed < 6; ++seed) {
    const Dataset dataset = make_varied_dataset(seed);
    const auto trainer = find_learner("svm")->make_trainer(dataset);
    const auto configs = make_varied_configs(seed);
    const auto cells = make_all_cells(dataset, configs);
    const auto results = run_cells(*trainer, cells);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const Model model = trainer->fit(cells[i]);
      const Classifier classifier(model);
      std::vector<LabelId> predictions;
      for (const std::uint32_t instance : get_test_indices(dataset.folds, cells[i].split)) {
        predictions.push_back(classifier.classify(dataset, instance).label);
      }
      BOOST_TEST_INFO("seed " << seed << " cell " << i);
      BOOST_TEST((predictions == results[i].predictions));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_plan_contains_each_cell_once) {
  const Dataset dataset = make_varied_dataset(1);
  const auto configs = make_varied_configs(1);
  const auto cells = make_all_cells(dataset, configs);
  std::vector<std::uint32_t> all_indices(cells.size());
  std::iota(all_indices.begin(), all_indices.end(), 0);
  for (const std::uint32_t rank_count : {1, 2, 3, 100}) {
    std::vector<std::uint32_t> planned_indices;
    for (const Batch& batch : find_learner("svm")->plan_batches(dataset, cells, {rank_count, 2})) {
      planned_indices.append_range(batch.cell_indices);
    }
    std::ranges::sort(planned_indices);
    BOOST_TEST(planned_indices == all_indices);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace foldgrid::test
