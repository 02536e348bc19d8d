#include <algorithm>
#include <cmath>
#include <format>
#include <print>
#include <ranges>

#include "cli/explanation.hpp"
#include "cli/tsv.hpp"

namespace foldgrid {
namespace {

/// The weight of the label at `label_rank` in its part. Two labels have a single binary problem,
/// whose weight is negated for the second.
float get_label_weight(std::span<const float> weights, std::size_t label_rank) {
  if (weights.empty()) return 0;
  return weights.size() == 1 && label_rank == 1 ? 0 - weights.front() : weights[label_rank];
}

struct WeightedEvidence {
  float weight = 0;
  TypeId type{};
  EvidenceId evidence{};
};

/// Keeps the `max_count` largest positive weights; ties go to the one added first.
class TopWeights {
 public:
  void add(const WeightedEvidence& candidate, std::size_t max_count) {
    if (candidate.weight <= threshold_) return;
    entries_.push_back(candidate);
    if (entries_.size() / 2 >= max_count) threshold_ = sort_and_truncate(max_count).back().weight;
  }

  const std::vector<WeightedEvidence>& sort_and_truncate(std::size_t max_count) {
    std::ranges::stable_sort(entries_, std::greater(), &WeightedEvidence::weight);
    entries_.resize(std::min(entries_.size(), max_count));
    return entries_;
  }

 private:
  std::vector<WeightedEvidence> entries_;
  float threshold_ = 0;
};

/// The result is indexed like `linear.labels.by_part.items`.
std::vector<TopWeights> find_top_weights(const LinearModel& linear_model, const ExplainScope& scope,
                                         std::size_t max_count) {
  const RaggedArray<LabelCount>& labels = linear_model.labels.by_part;
  std::vector<TopWeights> top_weights(labels.items.size());
  for (const TypeId type : scope.loaded_config.config.types) {
    const SparseWeights& weights = linear_model.weights[to_index(type)];
    for (std::uint32_t id = 0; id < weights.problems.size(); ++id) {
      const EvidenceId evidence{id};
      const auto [problems, values] = weights.get_row(evidence);
      if (values.empty()) continue;
      const std::size_t part =
          labels.size() == 1 ? 0 : to_index(scope.get_evidence_name(type, evidence).part);
      const std::span part_weights(&top_weights[labels.offsets[part]], labels[part].size());
      for (const auto [problem, weight] : std::views::zip(problems, values)) {
        part_weights[problem].add({weight, type, evidence}, max_count);
        if (part_weights.size() == 2) part_weights[1].add({-weight, type, evidence}, max_count);
      }
    }
  }
  return top_weights;
}

/// The contribution of one evidence item to the scores of the two highest-scoring labels.
struct ScoreTerm {
  std::string cells;
  float predicted_score = 0;
  float runner_up_score = 0;
};

std::vector<ScoreTerm> compute_score_terms(const LinearModel& linear_model,
                                           const ExplainScope& scope, std::size_t instance,
                                           std::size_t predicted_rank, std::size_t runner_up_rank) {
  const Dataset& dataset = scope.loaded_config.get_dataset();
  const bool is_binary = linear_model.biases[to_index(dataset.parts[instance])].size() == 1;
  std::vector<ScoreTerm> terms;
  for (const TypeId type : scope.loaded_config.config.types) {
    const TypeEvidence& evidence = dataset.types[to_index(type)];
    const SparseWeights& weights = linear_model.weights[to_index(type)];
    const RaggedArray<EvidenceId>& rows = evidence.rows;
    for (std::size_t item = rows.offsets[instance]; item < rows.offsets[instance + 1]; ++item) {
      const EvidenceId id = rows.items[item];
      const float value = evidence.values.empty() ? 1 : evidence.values[item];
      const auto compute_score = [&](std::size_t rank) {
        const float weight = is_binary ? get_label_weight(weights.get_row(id).second, rank)
                                       : weights.find_weight(id, rank);
        return weight == 0 ? 0 : weight * value;
      };
      terms.push_back({scope.format_evidence_cells(type, id), compute_score(predicted_rank),
                       compute_score(runner_up_rank)});
    }
  }
  std::ranges::stable_sort(terms, std::greater(), [](const ScoreTerm& term) {
    return std::abs(term.predicted_score - term.runner_up_score);
  });
  return terms;
}

}  // namespace

void explain_model(const LinearModel& linear_model, const ExplainScope& scope) {
  constexpr std::size_t kDefaultMaxRows = 20;
  const std::size_t max_count = scope.max_rows == 0 ? kDefaultMaxRows : scope.max_rows;
  std::vector<TopWeights> top_weights = find_top_weights(linear_model, scope, max_count);
  const RaggedArray<LabelCount>& labels = linear_model.labels.by_part;

  scope.print_header("label\trank\ttype\ttemplate\tvalue\tweight");
  for (std::uint32_t part = 0; part < labels.size(); ++part) {
    if (!scope.includes_part(PartId{part})) continue;
    for (std::size_t label_rank = 0; label_rank < labels[part].size(); ++label_rank) {
      const std::string label = escape_tsv(scope.get_label_name(labels[part][label_rank].label));
      std::size_t rank = 0;
      for (const auto [weight, type, evidence] :
           top_weights[labels.offsets[part] + label_rank].sort_and_truncate(max_count)) {
        scope.print_row(PartId{part},
                        std::format("{}\t{}\t{}\t{:.6g}", label, ++rank,
                                    scope.format_evidence_cells(type, evidence), weight));
      }
      scope.print_row(PartId{part},
                      std::format("{}\t\t(bias)\t\t\t{:.6g}", label,
                                  get_label_weight(linear_model.biases[part], label_rank)));
    }
  }
}

void explain_prediction(const LinearModel& linear_model, const ExplainScope& scope,
                        std::size_t instance, const Prediction& prediction) {
  const PartId part = scope.loaded_config.get_dataset().parts[instance];
  const auto labels = linear_model.labels.by_part[to_index(part)];
  if (labels.size() < 2) {
    std::print("{}\n", labels.empty()
                           ? "Training never saw its part, so it gets the most frequent label."
                           : "Training saw no other label.");
    return;
  }

  const auto get_score = [&](std::size_t rank) {
    return get_label_weight(prediction.scores, rank);
  };
  const std::size_t predicted_rank =
      std::ranges::find(labels, prediction.label, &LabelCount::label) - labels.begin();
  std::size_t runner_up_rank = predicted_rank == 0 ? 1 : 0;
  for (std::size_t rank = 0; rank < labels.size(); ++rank) {
    if (rank != predicted_rank && get_score(rank) > get_score(runner_up_rank))
      runner_up_rank = rank;
  }
  std::print("It scores {:.6g}, and the runner-up, {}, scores {:.6g}. The scores are sums of:\n\n",
             get_score(predicted_rank),
             escape_tsv(scope.get_label_name(labels[runner_up_rank].label)),
             get_score(runner_up_rank));

  std::vector<ScoreTerm> terms =
      compute_score_terms(linear_model, scope, instance, predicted_rank, runner_up_rank);
  if (scope.max_rows != 0 && terms.size() > scope.max_rows) terms.resize(scope.max_rows);
  const auto biases = linear_model.biases[to_index(part)];
  terms.push_back({"(bias)\t\t", get_label_weight(biases, predicted_rank),
                   get_label_weight(biases, runner_up_rank)});
  scope.print_header("type\ttemplate\tvalue\tfor_predicted\tfor_runner_up");
  for (const ScoreTerm& term : terms) {
    scope.print_row(part, std::format("{}\t{:.6g}\t{:.6g}", term.cells, term.predicted_score,
                                      term.runner_up_score));
  }
}

}  // namespace foldgrid
