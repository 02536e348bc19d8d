#pragma once

#include <vector>

#include "feature/dataset.hpp"
#include "learn/model.hpp"

namespace foldgrid {

/// An instance's label, and the rule or scores that determine it.
struct Prediction {
  LabelId label{};
  /// The deciding rule of a list; null where a default decided, and for a linear model.
  const Rule* rule = nullptr;
  /// For a linear model, one per problem of the instance's part.
  std::vector<float> scores;
};

/// Applies a model, which must outlive it, to instances whose evidence is in the model's ids.
class Classifier {
 public:
  explicit Classifier(const Model& model);

  /// Evidence and parts with ids beyond the model's are treated as unseen in training.
  [[nodiscard]] Prediction classify(const Dataset& dataset, std::size_t instance) const;

  /// Null if the model is not a list, or has no rule for the evidence.
  [[nodiscard]] const Rule* find_rule(TypeId type, EvidenceId evidence) const;

 private:
  const Model* model_;
  /// [type][evidence]
  std::vector<std::vector<const Rule*>> rules_;
};

}  // namespace foldgrid
