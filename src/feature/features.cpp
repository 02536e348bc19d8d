#include "feature/features.hpp"

#include <algorithm>
#include <format>
#include <ranges>

#include "core/parallel.hpp"
#include "feature/evidence.hpp"
#include "feature/index_ranges.hpp"
#include "feature/type_evaluator.hpp"

namespace foldgrid {
namespace {

struct NamesByType : EvidenceNames {
  std::vector<TypeNames> types;

  [[nodiscard]] EvidenceName get_name(TypeId type, EvidenceId evidence) const override {
    return types[to_index(type)].get_name(evidence);
  }
};

bool has_only_train_files_in_training(const Task& task) {
  const auto is_training_fold = [](FoldId fold) { return fold == kNeverTested; };
  const std::span<const FoldId> fold_ids = task.folds.assignments.front();
  return task.folds.count == 1 &&
         std::ranges::all_of(fold_ids.first(task.train_count), is_training_fold) &&
         std::ranges::none_of(fold_ids.subspan(task.train_count), is_training_fold);
}

Dataset make_empty_dataset(const Task& task) {
  const Instances& instances = task.instances;
  Dataset dataset{.label_names = instances.label_names,
                  .gold = instances.gold,
                  .parts = instances.parts,
                  .folds = task.folds,
                  .rebalancing = plan_rebalancing(instances, task.folds),
                  .trains_on_train_files = has_only_train_files_in_training(task)};
  dataset.parts.resize(instances.size());
  if (!instances.parts.empty())
    dataset.part_count = narrow<std::uint32_t>(instances.part_names.size());
  return dataset;
}

/// A type without evidence on one side of a fixed split probably lacks its field there.
void warn_of_empty_type(const Task& task, const TypeSpec& spec, const TypeEvidence& type,
                        Notices& notices) {
  const std::size_t train_item_count = type.rows.offsets[task.train_count];
  const bool has_test_set = task.folds.count == 1 && task.train_count < type.rows.size();
  const bool lacks_test_evidence = has_test_set && train_item_count == type.rows.items.size();
  if (train_item_count > 0 && !lacks_test_evidence) return;
  notices.warn(std::format("{}: type \"{}\" gives no evidence in the {} files",
                           to_string(spec.location), spec.name,
                           train_item_count == 0 ? "train" : "test"));
}

}  // namespace

Features extract_features(const Task& task, std::span<const TypeSpec> types,
                          const FeatureOptions& options, Notices& notices) {
  const bool has_numbered_values = !task.fields.sparse_rows.empty();
  TermColumns columns(task, /*is_new_data=*/options.scales != nullptr);
  std::vector<TypeEvaluator> evaluators;
  std::vector<std::vector<IndexRange>> ranges(types.size());
  for (std::size_t t = 0; t < types.size(); ++t) {
    if (has_numbered_values) {
      ranges[t] = parse_index_ranges(types[t]);
    } else {
      evaluators.emplace_back(task, types[t], options, columns, notices);
    }
  }

  Dataset dataset = make_empty_dataset(task);
  dataset.types.resize(types.size());
  const auto non_train_indices = std::ranges::to<std::vector>(std::views::iota(
      narrow<std::uint32_t>(task.train_count), narrow<std::uint32_t>(dataset.size())));
  const auto excluded_indices = options.excluded.value_or(non_train_indices);
  auto names = std::make_unique<NamesByType>();
  names->types.resize(types.size());
  parallel_for(types.size(), [&](std::size_t t) {
    TypeEvidence& type = dataset.types[t];
    type.name = types[t].name;
    try {
      std::vector<TemplateColumn> template_columns;
      if (has_numbered_values) {
        template_columns.push_back({"index", std::make_shared<const ValueColumn>(make_index_column(
                                                 task.fields.sparse_rows, ranges[t]))});
      } else {
        template_columns = evaluators[t].evaluate_templates(excluded_indices, type);
      }
      names->types[t].assemble_evidence(template_columns, dataset, type);
      type.digest = Hasher().add(type.rows).add(type.values).get_digest();
    } catch (const InputError& error) {
      throw InputError(types[t].location,
                       std::format("type \"{}\": {}", types[t].name, error.what()));
    }
  });

  if (options.scales == nullptr) {
    for (std::size_t t = 0; t < types.size(); ++t) {
      warn_of_empty_type(task, types[t], dataset.types[t], notices);
    }
    if (has_numbered_values) warn_of_unused_indices(task.fields, types, notices);
  }
  columns.warn_of_empty_fields(notices);
  Scales scales;
  for (const TypeEvaluator& evaluator : evaluators) evaluator.report_fitted_terms(scales, notices);
  return {std::move(dataset), std::move(scales), std::move(names)};
}

}  // namespace foldgrid
