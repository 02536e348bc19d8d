#include "learn/linear/primal/primal_solver.hpp"

#include <boost/test/unit_test.hpp>
#include <cmath>
#include <ranges>

#include "dual_bound.hpp"
#include "learn/linear/sample_matrices.hpp"
#include "learn/linear/svm/svm_solver.hpp"
#include "learn/linear/trainer.hpp"
#include "random_dataset.hpp"

namespace foldgrid::test {

BOOST_AUTO_TEST_SUITE(primal_solver_test)

using linear::Matrix;

/// Calls `check` with each matrix of all types on the first fold.
void for_each_table(const Dataset& dataset, const std::function<void(const Matrix&)>& check) {
  const Config config = make_config("svm", {}, to_type_ids(15));
  const Cell cell{&config, {}};
  const linear::Solver& solver = linear::svm::get_solver();
  const auto settings = linear::group_by_setting({&cell, 1}, solver);
  linear::visit_sample_matrices(dataset, solver, settings,
                                [&](const linear::Matrices& matrices, auto) {
                                  for (const Matrix& matrix : matrices.get_parts()) {
                                    BOOST_TEST_REQUIRE(matrix.table.has_value());
                                    check(matrix);
                                  }
                                });
}

/// The reference for a table: dense rows by the matrix's columns, with the bias.
std::vector<std::vector<double>> make_dense_rows(const Matrix& matrix) {
  std::vector rows(matrix.trainable_count, std::vector<double>(matrix.columns.size()));
  for (std::size_t row = 0; row < rows.size(); ++row) {
    rows[row][linear::kBiasColumn] = 1;
    for (auto item = matrix.rows.offsets[row]; item < matrix.rows.offsets[row + 1]; ++item) {
      rows[row][matrix.rows.items[item]] = matrix.get_value(item);
    }
  }
  return rows;
}

BOOST_AUTO_TEST_CASE(sparse_columns_are_no_table_however_many_rows_there_are) {
  const linear::Solver& solver = linear::svm::get_solver();
  const Dataset sparse_dataset =
      make_random_dataset(1, {.instance_count = 5000, .value_count = 40});
  const Dataset dense_dataset = make_random_dataset(1, {.instance_count = 5000, .value_count = 4});
  BOOST_TEST(!linear::prefers_sample_matrices(sparse_dataset, solver));
  BOOST_TEST(linear::prefers_sample_matrices(dense_dataset, solver));
}

BOOST_AUTO_TEST_CASE(scatter_matches_the_dense_rows) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    for_each_table(make_random_table_dataset(seed), [&](const Matrix& matrix) {
      const linear::Table& table = *matrix.table;
      BOOST_TEST(!table.correlated_groups.empty());
      const auto rows = make_dense_rows(matrix);
      const auto is_real = [&](std::size_t slot) { return slot <= table.get_real_count(); };
      for (std::size_t i = 1; i < table.columns.size(); ++i) {
        for (std::size_t j = 1; j < table.columns.size(); ++j) {
          if (is_real(i) != is_real(j)) continue;
          std::array<double, 3> sums{};
          for (const std::vector<double>& row : rows) {
            sums[0] += row[table.columns[i]];
            sums[1] += row[table.columns[j]];
            sums[2] += row[table.columns[i]] * row[table.columns[j]];
          }
          const double expected = sums[2] - sums[0] * sums[1] / matrix.trainable_count;
          BOOST_TEST(std::abs(table.get_scatter(i, j) - expected) < 1e-3);
        }
      }
    });
  }
}

/// A problem of the types in `view` for the reference solver.
BinaryProblem make_reference_problem(const Matrix& matrix, const linear::Problem& problem,
                                     double c) {
  BinaryProblem reference{.column_count = matrix.columns.size()};
  for (const auto& [row, values] : std::views::enumerate(make_dense_rows(matrix))) {
    const double sign = matrix.labels[row] == problem.positive_label ? 1 : -1;
    BinaryProblem::Row& reference_row = reference.rows.emplace_back();
    reference_row.cost = c * problem.get_weight(matrix.labels[row]);
    for (std::size_t column = 0; column < values.size(); ++column) {
      const bool has_column =
          column == linear::kBiasColumn ? problem.has_bias : problem.view->has_column[column] != 0;
      if (has_column && values[column] != 0)
        reference_row.entries.emplace_back(column, sign * values[column]);
    }
  }
  return reference;
}

double compute_objective(const BinaryProblem& problem, std::span<const float> weights,
                         std::size_t stride) {
  double objective = 0;
  for (std::size_t i = 0; i < weights.size(); i += stride)
    objective += weights[i] * weights[i] / 2.0;
  for (const auto& [entries, cost] : problem.rows) {
    double violation = 1;
    for (const auto& [column, value] : entries) violation -= value * weights[column * stride];
    objective += violation > 0 ? cost * violation * violation : 0;
  }
  return objective;
}

// The trainer would hide a failure here, by falling back to Newton's method.
BOOST_AUTO_TEST_CASE(each_problem_converges_within_the_gap_of_an_independent_bound) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    for_each_table(make_random_table_dataset(seed), [&](const Matrix& matrix) {
      Random random{seed};
      std::vector<linear::View> views(std::array{1UZ, 3UZ, 9UZ}[seed % 3]);
      std::vector<linear::Problem> problems;
      for (linear::View& view : views) {
        view = linear::make_view(matrix,
                                 to_type_ids(narrow<std::uint32_t>(15 - random.draw_index(15))), 4);
        problems.push_back({.view = &view,
                            .positive_label = matrix.labels[random.draw_index(50)],
                            .has_bias = random.draw_index(3) != 0,
                            .positive_weight = random.draw_index(2) == 0 ? 1 : 2.5});
      }
      linear::PrimalSolver solver(matrix, problems);
      const linear::LaneMask all_problems = linear::to_first_lanes(problems.size());
      for (const double c : {0.001, 0.1, 1.0, 100.0}) {
        BOOST_TEST_INFO_SCOPE("seed " << seed << " c " << c);
        BOOST_TEST(solver.solve({c, 1e-4}, all_problems) == all_problems);
        const std::size_t index = random.draw_index(problems.size());
        const BinaryProblem reference = make_reference_problem(matrix, problems[index], c);
        const double objective =
            compute_objective(reference, solver.get_solution().subspan(index), solver.get_width());
        const double bound = compute_dual_bound(reference, 1e-6);
        BOOST_TEST(objective >= (1 - 1e-9) * bound);
        BOOST_TEST(objective <= (1 + 1e-4) * bound);
      }
    });
  }
}

BOOST_AUTO_TEST_CASE(an_inverse_times_its_matrix_is_the_identity) {
  for (const std::uint32_t size : {1, 7, 8, 21}) {
    Random random{size};
    linear::SquareMatrix matrix(size);
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = 0; j < i; ++j) matrix[i, j] = matrix[j, i] = random.draw_uniform();
      matrix[i, i] = size;
    }
    linear::SquareMatrix inverse = matrix;
    linear::invert_matrix(inverse);
    const std::vector<std::uint32_t> indices = random.draw_permutation(size);
    for (std::size_t i = 0; i < size; ++i) {
      std::vector<double> vector(size);
      for (std::size_t j = 0; j < size; ++j) vector[indices[j]] = matrix[i, j];
      linear::multiply_elements(inverse, indices, vector);
      for (std::size_t j = 0; j < size; ++j)
        BOOST_TEST(std::abs(vector[indices[j]] - (i == j ? 1 : 0)) < 1e-12);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace foldgrid::test
