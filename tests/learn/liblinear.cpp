#include "liblinear.hpp"

#include <algorithm>
#include <numeric>

namespace foldgrid::test {

LiblinearCell::LiblinearCell(const Dataset& dataset, const Cell& cell, PartId part)
    : dataset_(&dataset),
      part_(part),
      c_(cell.config->get<double>("c")),
      is_hinge_(cell.config->get<std::string>("loss") == "hinge"),
      has_bias_(cell.config->get<bool>("bias")) {
  auto training_indices =
      get_training_instances(dataset, cell.split, cell.config->get<double>("train_share"));
  std::erase_if(training_indices, [&](std::uint32_t i) { return dataset.parts[i] != part; });
  if (training_indices.empty()) return;

  const LabelRanks ranks = rank_labels(dataset, training_indices);
  const auto ranked_labels = ranks.by_part[to_index(part)];
  const bool is_balanced = cell.config->get<std::string>("class_weight") == "balanced";
  const double mean =
      static_cast<double>(training_indices.size()) / static_cast<double>(ranked_labels.size());
  for (const auto& [label, count] : ranked_labels) {
    labels_.push_back(static_cast<int>(label));
    label_weights_.push_back(is_balanced ? mean / count : 1);
  }

  std::vector<std::vector<int>> indices(dataset.types.size());
  for (const TypeId type : cell.config->types) {
    const TypeEvidence& evidence = dataset.types[to_index(type)];
    std::vector<int>& index = indices[to_index(type)];
    index.resize(evidence.evidence_count);
    for (const std::uint32_t i : training_indices) {
      for (const EvidenceId id : evidence.rows[i]) index[to_index(id)] = 1;
    }
    for (std::uint32_t id = 0; id < evidence.evidence_count; ++id) {
      if (index[id] == 0) continue;
      columns_.push_back({type, EvidenceId{id}});
      index[id] = narrow<int>(columns_.size());
    }
  }
  for (const std::uint32_t i : training_indices) {
    add_row(i, indices);
    targets_.push_back(static_cast<double>(dataset.get_label(i)));
  }
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    row_pointers_.push_back(&rows_.items[rows_.offsets[row]]);
  }
}

void LiblinearCell::add_row(std::uint32_t instance,
                            const std::vector<std::vector<int>>& feature_indices) {
  for (std::size_t type = 0; type < feature_indices.size(); ++type) {
    if (feature_indices[type].empty()) continue;
    const TypeEvidence& evidence = dataset_->types[type];
    for (auto item = evidence.rows.offsets[instance]; item < evidence.rows.offsets[instance + 1];
         ++item) {
      const int index = feature_indices[type][to_index(evidence.rows.items[item])];
      if (index > 0)
        rows_.items.push_back({index, evidence.values.empty() ? 1 : evidence.values[item]});
    }
  }
  std::ranges::sort(std::span(rows_.items).subspan(rows_.offsets.back()), {}, &feature_node::index);
  if (has_bias_) rows_.items.push_back({narrow<int>(columns_.size() + 1), 1});
  rows_.items.push_back({-1, 0});
  rows_.end_row();
}

problem LiblinearCell::make_problem() {
  return {narrow<int>(targets_.size()), narrow<int>(columns_.size()) + (has_bias_ ? 1 : 0),
          targets_.data(), row_pointers_.data(), has_bias_ ? 1.0 : -1.0};
}

parameter LiblinearCell::make_parameters(Solver solver, double eps) {
  set_print_string_function([](const char*) {});
  const int dual = is_hinge_ ? L2R_L1LOSS_SVC_DUAL : L2R_L2LOSS_SVC_DUAL;
  const double default_eps = solver == Solver::kDual ? 0.1 : 0.01;
  return {.solver_type = solver == Solver::kDual ? dual : int{L2R_L2LOSS_SVC},
          .eps = eps > 0 ? eps : default_eps,
          .C = c_,
          .nr_weight = narrow<int>(labels_.size()),
          .weight_label = labels_.data(),
          .weight = label_weights_.data()};
}

LiblinearCell::ModelPointer LiblinearCell::train(Solver solver, double eps) {
  const problem training_problem = make_problem();
  const parameter parameters = make_parameters(solver, eps);
  return ModelPointer(::train(&training_problem, &parameters));
}

std::size_t LiblinearCell::count_problems() const {
  return labels_.size() > 2 ? labels_.size() : labels_.size() / 2;
}

BinaryProblem LiblinearCell::make_binary_problem(std::size_t rank) const {
  BinaryProblem binary_problem{.column_count = columns_.size() + 1, .is_hinge = is_hinge_};
  const double negative_weight = labels_.size() == 2 ? label_weights_[1] : 1;
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    const bool is_positive = targets_[i] == labels_[rank];
    BinaryProblem::Row& row = binary_problem.rows.emplace_back();
    row.cost = c_ * (is_positive ? label_weights_[rank] : negative_weight);
    for (const auto [index, value] : rows_[i]) {
      if (index > 0) row.entries.emplace_back(index - 1, is_positive ? value : -value);
    }
  }
  return binary_problem;
}

double LiblinearCell::compute_objective(std::size_t rank, std::span<const double> weights) const {
  double total = std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0) / 2;
  for (const auto& [entries, cost] : make_binary_problem(rank).rows) {
    double margin = 0;
    for (const auto& [column, value] : entries) margin += value * weights[column];
    const double violation = std::max(0.0, 1 - margin);
    total += cost * (is_hinge_ ? violation : violation * violation);
  }
  return total;
}

std::vector<double> LiblinearCell::compute_objectives(const model& trained_model) const {
  std::vector<double> objectives;
  const std::span<const int> liblinear_labels(trained_model.label, trained_model.nr_class);
  for (std::size_t rank = 0; rank < count_problems(); ++rank) {
    const auto label =
        narrow<int>(std::ranges::find(liblinear_labels, labels_[rank]) - liblinear_labels.begin());
    std::vector<double> weights;
    for (int index = 1; index <= narrow<int>(columns_.size()); ++index) {
      weights.push_back(get_decfun_coef(&trained_model, index, label));
    }
    weights.push_back(get_decfun_bias(&trained_model, label));
    objectives.push_back(compute_objective(rank, weights));
  }
  return objectives;
}

std::vector<double> LiblinearCell::compute_objectives(const LinearModel& linear_model) const {
  std::vector<double> objectives;
  for (std::size_t rank = 0; rank < count_problems(); ++rank) {
    std::vector<double> weights;
    for (const auto& [type, evidence] : columns_) {
      weights.push_back(linear_model.weights[to_index(type)].find_weight(evidence, rank));
    }
    weights.push_back(linear_model.biases[to_index(part_)][rank]);
    objectives.push_back(compute_objective(rank, weights));
  }
  return objectives;
}

}  // namespace foldgrid::test
