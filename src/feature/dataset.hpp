#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/hash.hpp"
#include "core/ids.hpp"
#include "core/ragged.hpp"
#include "feature/unfitted_term.hpp"
#include "task/folds.hpp"
#include "task/rebalancing.hpp"

namespace foldgrid {

/// The evidence of one feature type. It depends on that type's templates and on no other type.
struct TypeEvidence {
  std::string name;
  /// Ids run from 0 to evidence_count - 1, in order of first occurrence. With `split_by`, no two
  /// parts share an id.
  std::uint32_t evidence_count = 0;
  /// A row per instance, without repeats. Its order depends on that instance and the type's sorted
  /// templates alone, so that sums over it round alike in any dataset.
  RaggedArray<EvidenceId> rows;
  /// Indexed like `rows.items`; empty if every value is 1.
  std::vector<float> values;
  /// Of `rows` and `values`.
  Digest digest;
  /// Empty unless a template has a fitted function. The members above then hold for one set of
  /// training instances alone, and a learner must consult `needs_refit` (fold_transform.hpp).
  std::vector<UnfittedTemplate> unfitted_templates;
  Digest unfitted_digest;
};

/// All that a learner sees of a task.
struct Dataset {
  /// By LabelId, for parameters that name a label.
  std::vector<std::string> label_names;
  RaggedArray<LabelId> gold;
  /// Per instance; all zero, with a count of 1, without `split_by`.
  std::vector<PartId> parts;
  std::uint32_t part_count = 1;
  Folds folds;
  /// By TypeId.
  std::vector<TypeEvidence> types;
  Rebalancing rebalancing;
  /// Whether there is one fold, and it trains on exactly the instances of the `train` files.
  bool trains_on_train_files = false;

  [[nodiscard]] std::size_t size() const { return gold.size(); }
  /// The label that an instance trains as.
  [[nodiscard]] LabelId get_label(std::size_t instance) const {
    return gold.items[gold.offsets[instance]];
  }
};

/// The instances that a cell trains on, ascending: after rebalancing, then `train_share`.
std::vector<std::uint32_t> get_training_instances(const Dataset& dataset, Split split,
                                                  double train_share = 1);

/// All the others, ascending.
std::vector<std::uint32_t> get_excluded_instances(const Dataset& dataset, Split split,
                                                  double train_share = 1);

}  // namespace foldgrid
