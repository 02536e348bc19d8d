#include <cmath>
#include <numeric>

#include "core/stop.hpp"
#include "learn/classifier.hpp"
#include "learn/decision_list/key_sort.hpp"
#include "learn/decision_list/orderings.hpp"
#include "tests/learn/random_dataset.hpp"
#include "tests/learn/reference_list.hpp"
#include "tests/support/checks.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(decision_list_test)

const Learner& get_list_learner() { return *find_learner("decision-list"); }

Parameters draw_parameters(Random& random, std::string_view ordering) {
  const auto draw_value = [&](std::vector<ParameterValue> values) {
    return values[random.draw_index(values.size())];
  };
  Parameters parameters{{"ordering", std::string(ordering)},
                        {"alpha", draw_value({0.1, 0.5, 1.0, 7.0, 1e-30, 1e30})},
                        {"min_count", draw_value({1.0, 1.0, 2.0, 5.0})},
                        {"train_share", draw_value({1.0, 1.0, 0.5, 0.05})}};
  if (ordering == "type" || ordering == "fixed" || ordering == "type-loo") {
    parameters["within"] = draw_value({"likelihood", "probability"});
  }
  if (ordering == "fixed")
    parameters["type_order"] = TypeTable{"x", {{"t3", 0}, {"t0", 1}, {"t1", 1}}};
  if (ordering == "weighted")
    parameters["type_weights"] = TypeTable{"x", {{"t1", 2.6}, {"t2", 0.3}}};
  return parameters;
}

/// For a few draws of the parameters: all four types, each drop-one, and some other subsets.
std::vector<Config> draw_configs(std::uint64_t seed, std::string_view ordering) {
  Random random{seed, 1};
  std::vector<Config> configs;
  for (int draw = 0; draw < 3; ++draw) {
    const Parameters parameters = draw_parameters(random, ordering);
    for (std::uint32_t mask = 0; mask < 16; ++mask) {
      if (random.draw_index(std::popcount(mask) >= 3 ? 2 : 5) != 0) continue;
      configs.push_back(make_config("decision-list", parameters, to_type_ids(mask)));
    }
  }
  return configs;
}

void check_equal_results(const CellResult& actual, const CellResult& expected, double tolerance) {
  BOOST_REQUIRE(actual.predictions == expected.predictions);
  BOOST_REQUIRE_EQUAL(actual.covered_count, expected.covered_count);
  BOOST_REQUIRE(
      std::ranges::equal(actual.type_precisions, expected.type_precisions,
                         [&](double a, double b) { return std::abs(a - b) <= tolerance; }));
}

void check_against_reference(std::uint64_t seed_count, const DatasetShape& shape) {
  for (std::uint64_t seed = 0; seed < seed_count; ++seed) {
    const Dataset dataset = make_random_dataset(seed, shape);
    const auto trainer = get_list_learner().make_trainer(dataset);
    for (const lists::Ordering& ordering : lists::get_orderings()) {
      const std::vector<Config> configs = draw_configs(seed, ordering.name);
      const std::vector<Cell> cells = make_all_cells(dataset, configs);
      const std::vector<CellResult> results = run_cells(*trainer, cells);
      // The reference implementation fits priors slowly, so only some "bayes" cells are compared.
      for (std::size_t index = 0; index < cells.size(); index += ordering.name == "bayes" ? 5 : 1) {
        BOOST_TEST_CONTEXT(ordering.name << ", seed " << seed << ", cell " << index) {
          check_equal_results(results[index], run_reference_list(dataset, cells[index]), 1e-12);
        }
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(every_ordering_matches_the_reference) {
  check_against_reference(8, {.instance_count = 150, .fold_count = 3, .repeat_count = 2});
}

BOOST_AUTO_TEST_CASE(every_ordering_matches_the_reference_with_parts) {
  check_against_reference(
      8, {.instance_count = 150, .label_count = 4, .value_count = 3, .part_count = 12});
}

BOOST_AUTO_TEST_CASE(every_ordering_matches_the_reference_with_many_ties) {
  check_against_reference(
      20, {.instance_count = 12, .label_count = 2, .value_count = 2, .fold_count = 11});
  check_against_reference(
      3, {.instance_count = 90, .label_count = 40, .value_count = 2, .fold_count = 2});
}

BOOST_AUTO_TEST_CASE(every_ordering_matches_the_reference_on_a_large_fixed_split) {
  check_against_reference(
      1, {.instance_count = 7'000, .label_count = 5, .value_count = 60, .fold_count = 1});
  check_against_reference(
      1, {.instance_count = 4'000, .label_count = 2, .value_count = 1, .fold_count = 1});
}

BOOST_AUTO_TEST_CASE(single_cells_and_fitted_lists_match_the_batch_results) {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const Dataset dataset = make_random_dataset(seed, {.part_count = seed % 2 == 0 ? 1U : 30U});
    const auto trainer = get_list_learner().make_trainer(dataset);
    std::vector<Config> configs;
    for (const lists::Ordering& ordering : lists::get_orderings()) {
      std::ranges::move(draw_configs(seed, ordering.name), std::back_inserter(configs));
    }
    std::vector<Cell> cells = make_all_cells(dataset, configs);
    Random{seed}.shuffle(cells);
    const std::vector<CellResult> batch_results = run_cells(*trainer, cells);

    for (std::size_t index = 0; index < cells.size(); ++index) {
      check_equal_results(run_cells(*trainer, std::span(&cells[index], 1)).front(),
                          batch_results[index], 0);
      const Model model = trainer->fit(cells[index]);
      const Classifier classifier(model);
      CellResult model_result{.type_precisions = batch_results[index].type_precisions};
      for (const std::uint32_t i : get_test_indices(dataset.folds, cells[index].split)) {
        const Prediction prediction = classifier.classify(dataset, i);
        model_result.predictions.push_back(prediction.label);
        model_result.covered_count += prediction.rule != nullptr ? 1 : 0;
      }
      check_equal_results(model_result, batch_results[index], 0);
    }
  }
}

/// One type. Each string holds the labels (a, b ...) of the instances of one evidence id.
Dataset make_training_data(const std::vector<std::string>& labels_by_evidence) {
  Dataset dataset{.label_names = {"a", "b"}, .folds = {.count = 1}, .types = {{.name = "t"}}};
  TypeEvidence& type = dataset.types.front();
  for (const std::string& labels : labels_by_evidence) {
    const EvidenceId evidence{type.evidence_count++};
    for (const char letter : labels) {
      const auto label = narrow<LabelId>(letter - 'a');
      dataset.gold.add_row(std::span(&label, 1));
      type.rows.add_row(std::span(&evidence, 1));
    }
  }
  dataset.parts.resize(dataset.size());
  dataset.folds.assignments = {std::vector(dataset.size(), kNeverTested)};
  return dataset;
}

std::vector<std::size_t> get_evidence_order(const Dataset& dataset, const std::string& ordering) {
  const Config config = make_config("decision-list", {{"ordering", ordering}}, to_type_ids(1));
  const Model model = get_list_learner().make_trainer(dataset)->fit({.config = &config});
  std::vector<std::size_t> order;
  for (const Rule& rule : std::get<ListModel>(model).rules)
    order.push_back(to_index(rule.evidence));
  return order;
}

BOOST_AUTO_TEST_CASE(
    ties_break_by_hit_count_then_label_rank_and_rules_below_the_default_are_removed) {
  // The likelihoods are 3, 3, 3, 1, 5 and 3.67; the default rule gives b, with 11.5 / 6.5.
  const Dataset dataset = make_training_data({"a", "b", "bbbba", "ab", "aa", "bbbbba"});
  using Order = std::vector<std::size_t>;
  BOOST_TEST(get_evidence_order(dataset, "likelihood") == (Order{4, 5, 2, 1, 0}));
  BOOST_TEST(get_evidence_order(dataset, "probability") == (Order{4, 1, 0, 5, 2}));
  BOOST_TEST(get_evidence_order(dataset, "type") == (Order{4, 5, 2, 1, 0, 3}));
}

BOOST_AUTO_TEST_CASE(a_rule_that_equals_the_default_rule_is_kept) {
  for (const char* ordering : {"likelihood", "probability"}) {
    BOOST_TEST(get_evidence_order(make_training_data({"aab"}), ordering).size() == 1U);
  }
}

BOOST_AUTO_TEST_CASE(type_precisions_match_the_expected_values) {
  const Dataset dataset = make_training_data({"a", "aab", "bbbb", "ab"});
  const auto compute_precision = [&](const std::string& ordering, double min_count) {
    const Config config = make_config(
        "decision-list", {{"ordering", ordering}, {"min_count", min_count}}, to_type_ids(1));
    const Cell cell{.config = &config};
    return run_cells(*get_list_learner().make_trainer(dataset), std::span(&cell, 1))
        .at(0)
        .type_precisions.at(0);
  };
  BOOST_CHECK_CLOSE(compute_precision("type", 1), (1 + 2 / 3.0 + 1 + 0.5) / 4, 1e-9);
  BOOST_CHECK_CLOSE(compute_precision("type", 3), (2 / 3.0 + 1) / 2, 1e-9);
  BOOST_TEST(compute_precision("type", 5) == 0);
  // Without one a, "aab" is a tie, which the more frequent label b wins.
  BOOST_TEST(compute_precision("type-loo", 1) == 4 / 9.0);
}

BOOST_AUTO_TEST_CASE(a_plan_contains_each_cell_once_and_uses_all_threads) {
  for (const std::uint32_t fold_count : {1, 10, 5'000}) {
    const Dataset dataset = make_random_dataset(
        1, {.instance_count = 20'000, .type_count = 8, .fold_count = fold_count});
    std::vector<Config> configs;
    for (std::uint32_t index = 0; index < 5'000 / fold_count; ++index) {
      configs.push_back(
          make_config("decision-list", {{"alpha", 1.0 + (index >> 4U)}}, to_type_ids(index % 16)));
    }
    const std::vector<Cell> cells = make_all_cells(dataset, configs);
    for (const std::uint32_t rank_count : {1, 4}) {
      const auto batches = get_list_learner().plan_batches(
          dataset, cells, {.rank_count = rank_count, .threads_per_rank = 4});
      BOOST_TEST(batches.size() >= 4 * rank_count);
      BOOST_TEST(batches.size() <= 32 * rank_count);
      std::vector<int> frequencies(cells.size());
      for (const Batch& batch : batches) {
        for (const std::uint32_t cell : batch.cell_indices) ++frequencies.at(cell);
      }
      BOOST_TEST(frequencies == std::vector(cells.size(), 1));
    }
  }
}

BOOST_AUTO_TEST_CASE(keys_sort_stably_in_the_order_of_their_scores) {
  Random random{3};
  for (const std::uint32_t size : {0, 50, 5'000}) {
    std::vector<double> scores;
    std::vector<lists::KeyedIndex> items;
    for (std::uint32_t index = 0; index < size; ++index) {
      const double rounded_score = std::round(std::tan(3 * random.draw_uniform()) * 20) / 7;
      scores.push_back(rounded_score *
                       (1 + 1e-15 * static_cast<double>(random.draw_index(index % 2 * 99 + 1))));
      items.push_back({.key = lists::to_sort_key(scores.back()), .index = index});
    }
    std::vector<std::uint32_t> order(size);
    std::iota(order.begin(), order.end(), 0U);
    std::ranges::stable_sort(order, {}, [&](std::uint32_t index) { return scores[index]; });
    lists::sort_by_key(items);
    BOOST_TEST(std::ranges::equal(items, order, {}, &lists::KeyedIndex::index));
  }
}

BOOST_AUTO_TEST_CASE(a_stop_request_ends_a_batch) {
  const Dataset dataset = make_random_dataset(1);
  const auto trainer = get_list_learner().make_trainer(dataset);
  const std::vector<Config> configs = draw_configs(1, "likelihood");
  int finished_count = 0;
  const auto stop_immediately = [&](std::size_t, const CellResult&) {
    ++finished_count;
    request_stop();
  };
  BOOST_CHECK_THROW(trainer->run(make_all_cells(dataset, configs), stop_immediately),
                    StopException);
  clear_stop_request();
  BOOST_TEST(finished_count == 1);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
