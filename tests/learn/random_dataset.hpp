#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "core/random.hpp"
#include "feature/dataset.hpp"
#include "learn/learner.hpp"

namespace foldgrid::test {

struct DatasetShape {
  std::uint32_t instance_count = 200;
  std::uint32_t label_count = 3;
  /// Named t0, t1 ... in byte order, for up to ten.
  std::uint32_t type_count = 4;
  /// Type t draws from this many values times t + 1.
  std::uint32_t value_count = 6;
  /// The maximum number of evidence ids per instance for odd types; for even types it is 1.
  std::uint32_t max_row_size = 3;
  std::uint32_t part_count = 1;
  /// With 1, a third of the instances are a fixed test set.
  std::uint32_t fold_count = 4;
  std::uint32_t repeat_count = 1;
  bool has_real_values = false;
};

/// Small values are the most likely, so that there are both rare and frequent values.
inline std::uint32_t draw_skewed_index(Random& random, std::uint32_t bound) {
  return narrow<std::uint32_t>(random.draw_index(random.draw_index(bound) + 1));
}

inline TypeEvidence make_random_type(Random& random, const Dataset& dataset,
                                     const DatasetShape& shape) {
  const auto index = narrow<std::uint32_t>(dataset.types.size());
  const std::uint32_t value_count = shape.value_count * (index + 1);
  TypeEvidence type{.name = "t" + std::to_string(index)};
  std::map<std::pair<PartId, std::size_t>, EvidenceId> ids;
  for (std::size_t i = 0; i < dataset.size(); ++i) {
    const std::size_t width = index % 2 == 1 ? 1 + random.draw_index(shape.max_row_size) : 1;
    for (std::size_t draw_count = random.draw_index(10) == 0 ? width : 0; draw_count < width;
         ++draw_count) {
      const std::size_t shift = random.draw_index(2) * to_index(dataset.get_label(i));
      const std::size_t value = (draw_skewed_index(random, value_count) + shift) % value_count;
      const EvidenceId id =
          ids.try_emplace({dataset.parts[i], value}, narrow<EvidenceId>(ids.size())).first->second;
      const auto row = std::span(type.rows.items).subspan(type.rows.offsets.back());
      if (std::ranges::contains(row, id)) continue;
      type.rows.items.push_back(id);
      if (shape.has_real_values)
        type.values.push_back(static_cast<float>(2 * random.draw_uniform() - 1));
    }
    type.rows.end_row();
  }
  type.evidence_count = narrow<std::uint32_t>(ids.size());
  return type;
}

/// Evidence is correlated with labels. Some instances have two gold labels, some are never tested,
/// and some labels and parts are rare enough to be missing from a fold's training instances.
inline Dataset make_random_dataset(std::uint64_t seed, const DatasetShape& shape = {}) {
  Random random{seed};
  Dataset dataset{.part_count = shape.part_count,
                  .folds = {.count = shape.fold_count, .seed = seed}};
  for (std::uint32_t label = 0; label < shape.label_count; ++label) {
    dataset.label_names.push_back("L" + std::to_string(100'000 + label));
  }
  const std::vector<std::uint32_t> label_order = random.draw_permutation(shape.label_count);
  for (std::uint32_t i = 0; i < shape.instance_count; ++i) {
    const auto label = narrow<LabelId>(label_order[draw_skewed_index(random, shape.label_count)]);
    const auto second_label = narrow<LabelId>(random.draw_index(shape.label_count));
    dataset.gold.items.push_back(label);
    if (second_label != label && random.draw_index(10) == 0)
      dataset.gold.items.push_back(second_label);
    dataset.gold.end_row();
    dataset.parts.push_back(PartId{draw_skewed_index(random, shape.part_count)});
  }

  const std::uint32_t test_count =
      shape.fold_count == 1 ? shape.instance_count / 3 : shape.instance_count * 19 / 20;
  for (std::uint32_t repeat = 0; repeat < shape.repeat_count; ++repeat) {
    auto& instance_folds =
        dataset.folds.assignments.emplace_back(shape.instance_count - test_count, kNeverTested);
    for (const std::uint32_t index : random.draw_permutation(test_count)) {
      instance_folds.push_back(FoldId{index % shape.fold_count});
    }
  }
  while (dataset.types.size() < shape.type_count) {
    dataset.types.push_back(make_random_type(random, dataset, shape));
  }
  return dataset;
}

/// Many rows of few columns. Type 3 has real values, and type 2 is a noisy copy of type 0.
inline Dataset make_random_table_dataset(std::uint64_t seed) {
  const DatasetShape shape{.instance_count = seed == 0 ? 2200U : 900U,
                           .label_count = narrow<std::uint32_t>(2 + seed % 2),
                           .value_count = 3,
                           .part_count = seed % 3 == 2 ? 2U : 1U,
                           .fold_count = seed % 4 == 1 ? 1U : 4U};
  Dataset dataset = make_random_dataset(seed, shape);
  Random random{seed, 1};
  for (std::size_t i = 0; i < dataset.types[3].rows.items.size(); ++i) {
    dataset.types[3].values.push_back(static_cast<float>(3 * random.draw_uniform() - 1));
  }
  const TypeEvidence& original_type = dataset.types[0];
  TypeEvidence copied_type{.name = "t2", .evidence_count = original_type.evidence_count};
  for (std::size_t i = 0; i < dataset.size(); ++i) {
    copied_type.rows.add_row(
        original_type.rows[i].first(random.draw_index(8) == 0 ? 0 : original_type.rows[i].size()));
  }
  dataset.types[2] = std::move(copied_type);
  return dataset;
}

/// A config with the learner's defaults for the keys that `parameters` lacks.
inline Config make_config(const std::string& learner, Parameters parameters,
                          std::vector<TypeId> types) {
  for (const ParameterSpec& spec : find_learner(learner)->parameters) {
    if (spec.is_applicable(parameters)) parameters.try_emplace(spec.name, spec.default_value);
  }
  return {.learner = learner, .parameters = std::move(parameters), .types = std::move(types)};
}

/// The types whose bits are set.
inline std::vector<TypeId> to_type_ids(std::uint32_t mask) {
  std::vector<TypeId> types;
  for (std::uint16_t type = 0; mask != 0; ++type, mask /= 2) {
    if (mask % 2 == 1) types.push_back(TypeId{type});
  }
  return types;
}

/// Each config on each fold of each repeat.
inline std::vector<Cell> make_all_cells(const Dataset& dataset, std::span<const Config> configs) {
  std::vector<Cell> cells;
  for (const Config& config : configs) {
    for (std::uint32_t repeat = 0; repeat < dataset.folds.get_repeat_count(); ++repeat) {
      for (std::uint32_t fold = 0; fold < dataset.folds.count; ++fold) {
        cells.push_back({.config = &config, .split = {.repeat = repeat, .fold = FoldId{fold}}});
      }
    }
  }
  return cells;
}

/// Runs `cells` as one batch. The result is indexed like `cells`.
inline std::vector<CellResult> run_cells(const Trainer& trainer, std::span<const Cell> cells) {
  std::vector<CellResult> results(cells.size());
  trainer.run(cells, [&](std::size_t index, const CellResult& result) { results[index] = result; });
  return results;
}

}  // namespace foldgrid::test
