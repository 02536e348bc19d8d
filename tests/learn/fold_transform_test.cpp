#include "feature/fold_transform.hpp"

#include <boost/test/unit_test.hpp>
#include <ranges>
#include <set>

#include "learn/classifier.hpp"
#include "random_dataset.hpp"
#include "random_table.hpp"

namespace foldgrid::test {

/// The reference implementation of a fold is the same split given as `train` and `test` files.
struct SplitTable : RandomTable {
  Task load_split(const Dataset& dataset, const Cell& cell) {
    const auto write_rows = [&](const std::string& name, std::span<const std::uint32_t> rows) {
      std::string text(kHeader);
      for (const std::uint32_t row : rows) text += lines[row];
      return write_file(name, text);
    };
    const double train_share = cell.config->get<double>("train_share");
    spec.train = write_rows("part.csv", get_training_instances(dataset, cell.split, train_share));
    spec.test = write_rows("fold.csv", get_test_indices(dataset.folds, cell.split));
    return load();
  }

  void check_folds_equal_splits(const Task& task, std::span<const Config> configs) {
    const Dataset dataset = extract_dataset(task);
    const auto cells = make_all_cells(dataset, configs);
    const Learner& learner = *find_learner(configs.front().learner);
    const auto results = run_cells(*learner.make_trainer(dataset), cells);
    for (const auto& [cell, result] : std::views::zip(cells, results)) {
      const Dataset split = extract_dataset(load_split(dataset, cell));
      Config config = *cell.config;
      config.parameters["train_share"] = 1.0;
      const CellResult expected =
          run_cells(*learner.make_trainer(split), std::array{Cell{&config}})[0];
      BOOST_TEST_INFO_SCOPE("config " << cell.config - configs.data() << " fold "
                                      << to_index(cell.split.fold));
      BOOST_TEST((result.outcome == Outcome::kDone));
      BOOST_TEST((result.predictions == expected.predictions));
      BOOST_TEST(result.covered_count == expected.covered_count);
      BOOST_TEST(result.type_precisions == expected.type_precisions);
    }
  }
};

BOOST_FIXTURE_TEST_SUITE(fold_transform_test, SplitTable)

std::vector<Config> make_list_configs(double train_share) {
  std::vector<Config> configs;
  for (const char* ordering : {"likelihood", "type", "type-loo", "bayes"}) {
    configs.push_back(make_config(
        "decision-list", {{"ordering", std::string(ordering)}, {"train_share", train_share}},
        to_type_ids(0b111)));
  }
  return configs;
}

std::vector<Config> make_svm_configs(double train_share) {
  std::vector<Config> configs;
  for (const std::uint32_t mask : {0b00011U, 0b01000U, 0b11111U}) {
    // At this tolerance, any difference in the order of rows or columns changes predictions.
    for (const char* loss : {"squared-hinge", "hinge"}) {
      configs.push_back(make_config(
          "svm", {{"loss", std::string(loss)}, {"tolerance", 0.1}, {"train_share", train_share}},
          to_type_ids(mask)));
    }
    configs.push_back(make_config("svm", {{"train_share", train_share}}, to_type_ids(mask)));
  }
  return configs;
}

BOOST_AUTO_TEST_CASE(a_fold_matches_the_same_split_in_files) {
  folds.k = 6;
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    spec.split_by = seed == 3 ? "site" : "";
    const double train_share = seed == 2 ? 0.6 : 1;
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    for (const auto make_configs : {make_list_configs, make_svm_configs}) {
      check_folds_equal_splits(load_random_table(seed, 150, 2 + seed % 2),
                               make_configs(train_share));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_rebalanced_fold_matches_the_same_split_in_files) {
  folds.k = 24;
  for (const auto make_configs : {make_list_configs, make_svm_configs}) {
    const Task task = load_random_table(7, 60, 3);
    BOOST_TEST(task.folds.is_rebalanced);
    check_folds_equal_splits(task, make_configs(1));
  }
}

BOOST_AUTO_TEST_CASE(rebalancing_gives_each_label_one_count_in_all_training_parts) {
  const auto get_distinct_counts = [&](const Dataset& dataset) {
    std::set<std::vector<std::size_t>> distinct_counts;
    for (const Cell& cell : make_all_cells(dataset, std::array{Config{}})) {
      std::vector<std::size_t> counts(dataset.label_names.size());
      for (const auto i : get_training_instances(dataset, cell.split)) {
        BOOST_REQUIRE(dataset.folds.assignments[cell.split.repeat][i] != cell.split.fold);
        ++counts[to_index(dataset.get_label(i))];
      }
      distinct_counts.insert(counts);
    }
    return distinct_counts;
  };
  folds.k = 90;
  const auto counts = get_distinct_counts(extract_dataset(load_random_table(1, 90, 3)));
  BOOST_TEST(counts.size() == 1U);
  BOOST_TEST(std::ranges::fold_left(*counts.begin(), 0UZ, std::plus()) == 87U);

  folds.k = 21;
  BOOST_TEST(get_distinct_counts(extract_dataset(load_random_table(1, 90, 3))).size() == 1U);
  BOOST_TEST(!load_random_table(1, 210, 3).folds.is_rebalanced);
  folds.rebalance = false;
  BOOST_TEST(get_distinct_counts(extract_dataset(load_random_table(1, 90, 3))).size() > 1U);
}

BOOST_AUTO_TEST_CASE(refitted_evidence_equals_a_new_extraction) {
  const Task task = load_random_table(5, 400, 2);
  const Dataset dataset = extract_dataset(task);
  for (std::uint32_t fold = 0; fold < dataset.folds.count; ++fold) {
    const auto excluded_indices = get_excluded_instances(dataset, {.fold = FoldId{fold}});
    const Dataset expected = extract_dataset(task, {.excluded = excluded_indices});
    for (const TypeId type : to_type_ids(0b11011)) {
      const TypeEvidence actual = refit_evidence(
          dataset, type, fit_type_scales(dataset.types[to_index(type)], excluded_indices));
      BOOST_TEST((actual.rows == expected.types[to_index(type)].rows));
      BOOST_TEST(actual.values == expected.types[to_index(type)].values);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_fitted_model_matches_its_cell_predictions) {
  folds.k = 4;
  const Task task = load_random_table(9, 150, 3);
  const Dataset dataset = extract_dataset(task);
  for (const auto& configs : {make_list_configs(0.7), make_svm_configs(1)}) {
    const auto trainer = find_learner(configs.front().learner)->make_trainer(dataset);
    const auto cells = make_all_cells(dataset, configs);
    for (const auto& [cell, result] : std::views::zip(cells, run_cells(*trainer, cells))) {
      const auto excluded_indices =
          get_excluded_instances(dataset, cell.split, cell.config->get<double>("train_share"));
      const Dataset refitted_dataset = extract_dataset(task, {.excluded = excluded_indices});
      const Model model = trainer->fit(cell);
      const Classifier classifier(model);
      std::vector<LabelId> predictions;
      for (const std::uint32_t instance : get_test_indices(dataset.folds, cell.split)) {
        predictions.push_back(classifier.classify(refitted_dataset, instance).label);
      }
      BOOST_TEST((predictions == result.predictions));
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace foldgrid::test
