#include "tests/learn/reference_svm.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/random.hpp"

namespace foldgrid::test {
namespace {

using SparseRow = std::vector<std::pair<std::size_t, double>>;

SparseRow make_sparse_row(const Dataset& dataset, const Config& config, std::uint32_t instance) {
  SparseRow row{{0, config.get<bool>("bias") ? 1 : 0}};
  std::size_t offset = 1;
  for (const TypeId id : config.types) {
    const TypeEvidence& type = dataset.types[to_index(id)];
    for (auto item = type.rows.offsets[instance]; item < type.rows.offsets[instance + 1]; ++item) {
      row.emplace_back(offset + to_index(type.rows.items[item]),
                       type.values.empty() ? 1 : type.values[item]);
    }
    offset += type.evidence_count;
  }
  return row;
}

double compute_sparse_dot(const SparseRow& row, const std::vector<double>& weights) {
  double sum = 0;
  for (const auto& [column, value] : row) sum += value * weights[column];
  return sum;
}

}  // namespace

ReferenceSolution solve_reference_svm(const Dataset& dataset, const Cell& cell,
                                      LabelId positive_label) {
  const Config& config = *cell.config;
  const double c = config.get<double>("c");
  const bool is_hinge = config.get<std::string>("loss") == "hinge";
  const double diagonal = is_hinge ? 1e-300 : 0.5 / c;

  std::vector<SparseRow> rows;
  for (const auto i :
       get_training_instances(dataset, cell.split, config.get<double>("train_share"))) {
    for (auto& [column, value] : rows.emplace_back(make_sparse_row(dataset, config, i))) {
      if (dataset.get_label(i) != positive_label) value = -value;
    }
  }
  std::vector<double> weights(1);
  for (const TypeId type : config.types) {
    weights.resize(weights.size() + dataset.types[to_index(type)].evidence_count);
  }

  std::vector<double> duals(rows.size());
  Random random{1};
  ReferenceSolution solution;
  for (double primal = 1; primal - solution.lower_bound > 1e-7 * primal;) {
    for (const std::uint32_t i : random.draw_permutation(rows.size())) {
      double curvature = diagonal;
      for (const auto& [column, value] : rows[i]) curvature += value * value;
      const double slope = 1 - compute_sparse_dot(rows[i], weights) - diagonal * duals[i];
      const double dual = std::clamp(duals[i] + slope / curvature, 0.0, is_hinge ? c : HUGE_VAL);
      for (const auto& [column, value] : rows[i]) weights[column] += (dual - duals[i]) * value;
      duals[i] = dual;
    }
    primal = std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0) / 2;
    solution.lower_bound = -primal;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const double violation = std::max(0.0, 1 - compute_sparse_dot(rows[i], weights));
      primal += c * (is_hinge ? violation : violation * violation);
      solution.lower_bound += duals[i] * (1 - diagonal * duals[i] / 2);
    }
  }
  for (const std::uint32_t i : get_test_indices(dataset.folds, cell.split)) {
    solution.scores.push_back(compute_sparse_dot(make_sparse_row(dataset, config, i), weights));
  }
  return solution;
}

}  // namespace foldgrid::test
