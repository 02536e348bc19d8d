#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "task/folds.hpp"
#include "task/formats.hpp"

/// The steps from the fields that were read to a task's Instances, in the order in which
/// `load_task` takes them.
namespace foldgrid {

/// The fields that the task's keys, or their defaults, name. Empty where there is none.
struct KeyFields {
  std::string label;
  std::string id;
  std::string group;
  std::string fold;
  std::string split_by;

  /// Whether equal instances may differ in `field`.
  [[nodiscard]] bool is_metadata(std::string_view field) const {
    return field != split_by && (field == id || field == group || field == fold);
  }
};

/// An instance's role, and its 1-based position within that role before any instance was dropped.
struct InstanceOrdinal {
  Role role = Role::kTrain;
  std::uint32_t number = 0;
};

/// A task under construction.
struct TaskBuilder {
  const TaskSpec* spec = nullptr;
  Notices* notices = nullptr;
  const InstanceKind* kind = nullptr;
  bool is_new_data = false;

  Fields fields;
  /// Per instance.
  std::vector<InstanceOrdinal> ordinals;
  KeyFields keys;

  /// Drops the instances that are not in `retained_rows`, which must be sorted.
  void retain_instances(std::span<const std::uint32_t> retained_rows);
  /// The first value of a field for each instance.
  [[nodiscard]] std::vector<Symbol> get_first_values(std::string_view field) const;
  [[nodiscard]] std::string_view get_text(Symbol symbol) const {
    return fields.corpus.strings[symbol];
  }
  /// The exact name of the field `name`. Throws InputError at `key` if there is none.
  [[nodiscard]] std::string require_field(std::string_view name, std::string_view key) const;
  [[nodiscard]] std::size_t count_instances(Role role) const;
  /// Counts one occurrence of `description`, with the location of `instance` as the example.
  void count_notice(std::string_view description, std::size_t instance) const {
    notices->count(description, fields.format_location(instance));
  }
  /// Throws an InputError at the key of `role`, for data that a grid key can fix. During `init`
  /// there is no grid file yet, so `message` becomes a warning.
  void reject_data(Role role, const std::string& message) const;
};

/// The task's key that names the files of this role.
std::string_view get_role_key(Role role);

KeyFields find_key_fields(const TaskBuilder& builder);

/// Rewrites the numbers in table columns to the format of the training data, so that "1.0" matches
/// "1": `extra_train` follows `train`, `test` follows both, and new data follows
/// `TaskSpec::number_formats`. Ids and the keys of `label_map` are not rewritten. The result for a
/// test value never depends on the other test rows.
void reformat_numbers(TaskBuilder& builder);

/// Per table column, its distinct values in order of first occurrence.
DistinctValues collect_distinct_values(const TaskBuilder& builder);

void apply_where(TaskBuilder& builder);

/// The labels of each instance, after `label_map`. Except in new data, unlabelled instances are
/// dropped and counted.
RaggedArray<Symbol> resolve_labels(TaskBuilder& builder);

/// Drops training instances that equal an earlier one from `builder` and `labels`.
void drop_duplicates(TaskBuilder& builder, RaggedArray<Symbol>& labels);

std::vector<std::string> make_instance_ids(const TaskBuilder& builder);

Instances make_instances(TaskBuilder& builder, const RaggedArray<Symbol>& labels);

/// Compares `test` and `extra_train` with the training data. Rejects test labels that are variants
/// of the training labels, and warns about categorical columns with unseen test values.
void validate_test_set(const TaskBuilder& builder, const Instances& instances);

/// Returns the fixed test set, the predefined folds or the folds that `spec` requests. With
/// `group_duplicates`, copies in the same fold become one group of `instances`.
Folds assign_folds(const TaskBuilder& builder, Instances& instances, const FoldSpec& spec);

/// Warns about labels, parts and fold sizes that make the scores unreliable.
void warn_about_folds(const TaskBuilder& builder, const Instances& instances, const Folds& folds);

}  // namespace foldgrid
