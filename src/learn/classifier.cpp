#include "learn/classifier.hpp"

#include <algorithm>

namespace foldgrid {
namespace {

void add_weights(const SparseWeights& weights, const TypeEvidence& type, std::size_t instance,
                 std::span<float> scores) {
  for (auto item = type.rows.offsets[instance]; item < type.rows.offsets[instance + 1]; ++item) {
    const float value = type.values.empty() ? 1 : type.values[item];
    const auto [problems, problem_weights] = weights.get_row(type.rows.items[item]);
    // Clang's OpenMP cannot use a structured binding.
    const std::span row = problem_weights;
    if (row.size() == scores.size()) {
#pragma omp simd
      for (std::size_t i = 0; i < row.size(); ++i) scores[i] += row[i] * value;
    } else {
      for (std::size_t i = 0; i < row.size(); ++i) scores[problems[i]] += row[i] * value;
    }
  }
}

Prediction apply_linear(const LinearModel& model, const Dataset& dataset, std::size_t instance) {
  const std::size_t part = to_index(dataset.parts[instance]);
  if (part >= model.labels.by_part.size()) return {.label = model.labels.task_majority};
  const auto labels = model.labels.by_part[part];
  if (labels.size() < 2) return {.label = model.labels.get_majority(dataset.parts[instance])};

  std::vector<float> scores(model.biases[part].begin(), model.biases[part].end());
  for (std::size_t type = 0; type < model.weights.size(); ++type) {
    add_weights(model.weights[type], dataset.types[type], instance, scores);
  }
  std::size_t best_rank = std::ranges::max_element(scores) - scores.begin();
  if (labels.size() == 2) best_rank = scores.front() >= 0 ? 0 : 1;
  return {.label = labels[best_rank].label, .scores = std::move(scores)};
}

}  // namespace

Classifier::Classifier(const Model& model) : model_(&model) {
  const auto* list = std::get_if<ListModel>(&model);
  if (list == nullptr) return;
  for (const Rule& rule : list->rules) {
    rules_.resize(std::max(rules_.size(), to_index(rule.type) + 1));
    std::vector<const Rule*>& type_rules = rules_[to_index(rule.type)];
    type_rules.resize(std::max(type_rules.size(), to_index(rule.evidence) + 1));
    type_rules[to_index(rule.evidence)] = &rule;
  }
}

const Rule* Classifier::find_rule(TypeId type, EvidenceId evidence) const {
  if (to_index(type) >= rules_.size()) return nullptr;
  const std::vector<const Rule*>& type_rules = rules_[to_index(type)];
  return to_index(evidence) < type_rules.size() ? type_rules[to_index(evidence)] : nullptr;
}

Prediction Classifier::classify(const Dataset& dataset, std::size_t instance) const {
  const auto* list = std::get_if<ListModel>(model_);
  if (list == nullptr) return apply_linear(std::get<LinearModel>(*model_), dataset, instance);

  const Rule* first_rule = nullptr;
  for (std::size_t type = 0; type < rules_.size(); ++type) {
    for (const EvidenceId evidence : dataset.types[type].rows[instance]) {
      const Rule* rule = find_rule(narrow<TypeId>(type), evidence);
      if (rule != nullptr && (first_rule == nullptr || rule < first_rule)) first_rule = rule;
    }
  }
  if (first_rule != nullptr) return {.label = first_rule->label, .rule = first_rule};
  const std::size_t part = to_index(dataset.parts[instance]);
  return {.label = part < list->defaults.size() ? list->defaults[part].label : list->fallback};
}

}  // namespace foldgrid
