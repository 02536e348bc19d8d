#include <boost/test/unit_test.hpp>
#include <cmath>

#include "learn/classifier.hpp"
#include "learn/linear/matrices.hpp"
#include "learn/linear/svm/svm_solver.hpp"
#include "learn/linear/trainer.hpp"
#include "liblinear.hpp"
#include "random_dataset.hpp"
#include "tests/learn/reference_svm.hpp"

namespace foldgrid::test {

BOOST_AUTO_TEST_SUITE(svm_optimum_test)

constexpr double kMaxGap = 1e-4;

LinearModel fit_svm(const Dataset& dataset, const Cell& cell) {
  return std::get<LinearModel>(find_learner("svm")->make_trainer(dataset)->fit(cell));
}

/// Checks the relative duality gap of each of `objectives` against an independent dual bound.
void check_duality_gaps(const LiblinearCell& oracle, std::span<const double> objectives,
                        double max_gap = kMaxGap) {
  for (std::size_t rank = 0; rank < objectives.size(); ++rank) {
    BOOST_TEST_INFO_SCOPE("rank " << rank);
    const double bound = compute_dual_bound(oracle.make_binary_problem(rank), max_gap / 100);
    BOOST_TEST(objectives[rank] >= (1 - 1e-9) * bound);
    BOOST_TEST(objectives[rank] <= (1 + max_gap) * bound);
  }
}

/// Checks the duality gaps, and that no objective exceeds LIBLINEAR's by more than `max_gap`. At a
/// large C, LIBLINEAR reaches its iteration limit above the optimum, so the converse needs a small
/// C.
void check_optimality(const Dataset& dataset, const Config& config, double max_gap = kMaxGap) {
  using enum LiblinearCell::Solver;
  const Cell cell{&config, {}};
  const LinearModel model = fit_svm(dataset, cell);
  const bool is_hinge = config.get<std::string>("loss") == "hinge";
  for (std::uint32_t part = 0; part < dataset.part_count; ++part) {
    LiblinearCell oracle(dataset, cell, PartId{part});
    if (!oracle.has_training_rows()) continue;
    const auto expected =
        oracle.compute_objectives(*oracle.train(is_hinge ? kDual : kPrimal, 1e-9));
    const auto actual = oracle.compute_objectives(model);
    check_duality_gaps(oracle, actual, max_gap);
    for (std::size_t rank = 0; rank < actual.size(); ++rank) {
      BOOST_TEST(actual[rank] / expected[rank] - 1 <= max_gap);
      if (config.get<double>("c") > (is_hinge ? 0.1 : 10)) continue;
      BOOST_TEST(expected[rank] / actual[rank] - 1 <= kMaxGap);
    }
  }
}

BOOST_AUTO_TEST_CASE(the_duality_gap_detects_a_suboptimal_model) {
  const Dataset dataset = make_random_dataset(1, {.label_count = 2});
  for (const std::string loss : {"squared-hinge", "hinge"}) {
    const Config config = make_config("svm", {{"loss", loss}}, to_type_ids(15));
    const Cell cell{&config, {}};
    LinearModel model = fit_svm(dataset, cell);
    model.biases.items[0] += 0.05F;
    const LiblinearCell oracle(dataset, cell);
    const double bound = compute_dual_bound(oracle.make_binary_problem(0), kMaxGap / 100);
    BOOST_TEST(oracle.compute_objectives(model)[0] > (1 + kMaxGap) * bound);
    BOOST_TEST(oracle.compute_objectives(model)[0] < 1.1 * bound);
  }
}

BOOST_AUTO_TEST_CASE(a_solver_without_column_folding_reaches_the_optimum) {
  linear::Solver solver = linear::svm::get_solver();
  solver.unfold_weights = nullptr;
  for (const std::uint32_t fold_count : {1, 4}) {
    const Dataset dataset = make_random_dataset(2, {.value_count = 40, .fold_count = fold_count});
    BOOST_TEST(!linear::make_shared_matrices(dataset, linear::svm::get_solver())
                    ->get_parts()[0]
                    .owners.empty());
    BOOST_TEST(linear::make_shared_matrices(dataset, solver)->get_parts()[0].owners.empty());

    const Config config = make_config("svm", {}, to_type_ids(15));
    const Cell cell{&config, {}};
    const auto trainer = linear::make_trainer(dataset, solver);
    const Model model = trainer->fit(cell);
    const LiblinearCell oracle(dataset, cell);
    check_duality_gaps(oracle, oracle.compute_objectives(std::get<LinearModel>(model)));

    std::vector<LabelId> expected;
    for (const std::uint32_t i : get_test_indices(dataset.folds, cell.split)) {
      expected.push_back(Classifier(model).classify(dataset, i).label);
    }
    BOOST_TEST((run_cells(*trainer, {&cell, 1})[0].predictions == expected));
  }
}

BOOST_AUTO_TEST_CASE(objectives_match_liblinear) {
  std::uint64_t seed = 0;
  for (const std::string loss : {"squared-hinge", "hinge"}) {
    for (const std::string class_weight : {"none", "balanced"}) {
      for (const double c : {0.001, 0.01, 0.1, 0.5, 1.0, 10.0, 100.0}) {
        for (const std::uint32_t variant : {0, 1, 2, 3, 4, 5, 6, 7}) {
          const bool has_bias = variant % 2 == 0;
          ++seed;
          const Dataset dataset =
              make_random_dataset(seed, {.label_count = variant < 4 ? 2U : 4U,
                                         .value_count = seed % 3 == 0 ? 3U : 40U,
                                         .has_real_values = variant / 2 % 2 == 1});
          BOOST_TEST_CONTEXT(loss << " " << class_weight << " c " << c << " seed " << seed) {
            const Parameters parameters{
                {"c", c}, {"loss", loss}, {"bias", has_bias}, {"class_weight", class_weight}};
            check_optimality(dataset, make_config("svm", parameters, to_type_ids(0b1101)));
          }
        }
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(ill_conditioned_problems_reach_the_optimum) {
  const std::vector<DatasetShape> shapes{
      {.instance_count = 3000, .label_count = 2, .value_count = 3},
      {.instance_count = 3000, .label_count = 2, .value_count = 3, .has_real_values = true},
      {.instance_count = 1500, .label_count = 2, .value_count = 150},
      {.instance_count = 400, .label_count = 20, .value_count = 20, .fold_count = 1},
      {.instance_count = 400, .label_count = 3, .part_count = 30},
      {.instance_count = 12, .label_count = 3, .value_count = 1}};
  for (std::size_t shape = 0; shape < shapes.size(); ++shape) {
    for (const std::string loss : {"squared-hinge", "hinge"}) {
      BOOST_TEST_CONTEXT(loss << " shape " << shape) {
        check_optimality(make_random_dataset(shape, shapes[shape]),
                         make_config("svm", {{"c", 1000.0}, {"loss", loss}}, to_type_ids(15)));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(unscaled_values_reach_the_optimum) {
  for (const float scale : {1e-3F, 1e3F, 1e5F}) {
    Dataset dataset = make_random_dataset(1, {.instance_count = 500, .has_real_values = true});
    for (float& value : dataset.types[1].values) value *= scale;
    for (const std::string loss : {"squared-hinge", "hinge"}) {
      BOOST_TEST_CONTEXT(loss << " scale " << scale) {
        const Config config = make_config("svm", {{"loss", loss}}, to_type_ids(15));
        const Cell cell{&config, {}};
        LiblinearCell oracle(dataset, cell);
        const auto actual = oracle.compute_objectives(fit_svm(dataset, cell));
        const auto expected = oracle.compute_objectives(*oracle.train());
        check_duality_gaps(oracle, actual);
        for (std::size_t i = 0; i < actual.size(); ++i)
          BOOST_TEST(actual[i] <= (1 + kMaxGap) * expected[i]);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_smaller_tolerance_is_satisfied) {
  const Dataset dataset = make_random_dataset(5, {.value_count = 30});
  for (const std::string loss : {"squared-hinge", "hinge"}) {
    const Parameters parameters{{"c", 0.1}, {"loss", loss}, {"tolerance", 1e-6}};
    check_optimality(dataset, make_config("svm", parameters, to_type_ids(15)), 1e-6);
  }
}

/// The objective is 1-strongly convex, so a gap of g bounds the weight error by sqrt(2 g).
BOOST_AUTO_TEST_CASE(scores_and_objectives_match_the_reference) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    Random random{seed};
    const Dataset dataset =
        make_random_dataset(seed, {.instance_count = 90,
                                   .label_count = narrow<std::uint32_t>(2 + seed % 3),
                                   .value_count = narrow<std::uint32_t>(2 + seed),
                                   .fold_count = seed % 5 == 0 ? 1U : 4U,
                                   .has_real_values = seed % 4 == 3});
    const Config config =
        make_config("svm",
                    {{"c", std::pow(10, 3 * random.draw_uniform() - 2)},
                     {"loss", std::string(seed % 2 == 0 ? "hinge" : "squared-hinge")},
                     {"bias", random.draw_index(2) == 0},
                     {"train_share", random.draw_index(2) == 0 ? 1 : 0.6}},
                    to_type_ids(narrow<std::uint32_t>(1 + random.draw_index(15))));
    const Cell cell{&config, {}};
    const Model model = fit_svm(dataset, cell);
    const auto& linear_model = std::get<LinearModel>(model);
    const auto actual = LiblinearCell(dataset, cell).compute_objectives(linear_model);
    const auto test_indices = get_test_indices(dataset.folds, cell.split);
    for (std::size_t rank = 0; rank < actual.size(); ++rank) {
      BOOST_TEST_INFO_SCOPE("seed " << seed << " rank " << rank);
      const ReferenceSolution reference =
          solve_reference_svm(dataset, cell, linear_model.labels.by_part[0][rank].label);
      BOOST_TEST(actual[rank] >= (1 - 1e-9) * reference.lower_bound);
      BOOST_TEST(actual[rank] <= (1 + kMaxGap) * reference.lower_bound);
      constexpr double kMaxRowNorm = 3;
      for (std::size_t i = 0; i < test_indices.size(); ++i) {
        const float score = Classifier(model).classify(dataset, test_indices[i]).scores[rank];
        BOOST_TEST(std::abs(score - reference.scores[i]) <=
                   kMaxRowNorm * std::sqrt(2 * kMaxGap * actual[rank]));
      }
    }
  }
}

/// Large duals have large rounding errors, and the weights then drift from them.
BOOST_AUTO_TEST_CASE(conflicting_rows_at_a_large_c_reach_the_optimum) {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const Dataset dataset =
        make_random_dataset(seed, {.instance_count = 600, .label_count = 2, .value_count = 300});
    check_optimality(dataset, make_config("svm", {{"c", 1e5}}, to_type_ids(0b101)));
  }
}

BOOST_AUTO_TEST_CASE(a_cell_that_cannot_converge_is_reported_as_unconverged) {
  Dataset dataset = make_random_dataset(1, {.has_real_values = true});
  for (float& value : dataset.types[1].values) value *= 1e30F;
  const std::vector configs{make_config("svm", {}, to_type_ids(3)),
                            make_config("svm", {}, to_type_ids(1))};
  const std::vector<Cell> cells{{configs.data(), {}}, {&configs[1], {}}};
  const auto trainer = find_learner("svm")->make_trainer(dataset);
  const auto results = run_cells(*trainer, cells);
  BOOST_TEST((results[0].outcome == Outcome::kUnconverged));
  BOOST_TEST(results[0].reason.contains("scale large values"));
  BOOST_CHECK_THROW(std::ignore = trainer->fit(cells[0]), std::runtime_error);
  BOOST_TEST((results[1].outcome == Outcome::kDone));
  BOOST_TEST((results[1].predictions == run_cells(*trainer, {&cells[1], 1})[0].predictions));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace foldgrid::test
