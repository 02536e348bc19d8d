#include "learn/classifier.hpp"
#include "learn/label_ranks.hpp"
#include "tests/learn/random_dataset.hpp"
#include "tests/support/checks.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(baselines_test)

/// Both `run` and the fitted model must predict `get_expected(cell, instance)`.
template <class GetExpected>
void check_baseline(const Dataset& dataset, const std::vector<Config>& configs,
                    GetExpected get_expected) {
  const auto trainer = find_learner(configs.front().learner)->make_trainer(dataset);
  const std::vector<Cell> cells = make_all_cells(dataset, configs);
  const std::vector<CellResult> results = run_cells(*trainer, cells);
  for (std::size_t index = 0; index < cells.size(); ++index) {
    const Model model = trainer->fit(cells[index]);
    std::vector<LabelId> labels;
    for (const std::uint32_t i : get_test_indices(dataset.folds, cells[index].split)) {
      labels.push_back(get_expected(cells[index], i));
      BOOST_REQUIRE(Classifier(model).classify(dataset, i).label == labels.back());
    }
    BOOST_REQUIRE(results[index].predictions == labels);
    BOOST_TEST(results[index].covered_count == 0U);
  }
}

BOOST_AUTO_TEST_CASE(majority_predicts_the_part_majority_with_the_task_majority_as_fallback) {
  const std::vector<Config> configs{make_config("majority", {}, {}),
                                    make_config("majority", {{"train_share", 0.2}}, {})};
  for (std::uint32_t seed = 0; seed < 30; ++seed) {
    const Dataset dataset = make_random_dataset(
        seed, {.instance_count = 40, .part_count = 1 + seed, .repeat_count = 2});
    check_baseline(dataset, configs, [&](const Cell& cell, std::uint32_t i) {
      const double train_share = cell.config->get<double>("train_share");
      return rank_labels(dataset, get_training_instances(dataset, cell.split, train_share))
          .get_majority(dataset.parts[i]);
    });
  }
}

BOOST_AUTO_TEST_CASE(constant_predicts_its_label_in_every_part) {
  const Dataset dataset = make_random_dataset(1, {.part_count = 40});
  check_baseline(dataset, {make_config("constant", {{"label", dataset.label_names[2]}}, {})},
                 [](const Cell&, std::uint32_t) { return LabelId{2}; });
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
