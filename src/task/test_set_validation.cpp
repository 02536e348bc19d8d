#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <format>
#include <ranges>

#include "core/text.hpp"
#include "task/label_mismatch.hpp"
#include "task/task_builder.hpp"

namespace foldgrid {
namespace {

/// The `label_map` that resolves `mismatch`, with "..." where the target is not evident.
std::map<std::string, std::string> suggest_label_map(const LabelMismatch& mismatch) {
  std::size_t placeholder_count = mismatch.is_almost_all_unknown() ? 10 : 0;
  std::map<std::string, std::string> label_map;
  for (const auto& [label, counterpart] : mismatch.counterparts) {
    if (counterpart.empty() && placeholder_count == 0) continue;
    if (counterpart.empty()) --placeholder_count;
    label_map[label] = counterpart.empty() ? "..." : counterpart;
  }
  return label_map;
}

/// Compares the labels of the instances of `role`, which start at `begin`, with the earlier ones.
void validate_role_labels(const TaskBuilder& builder, const Instances& instances, Role role,
                          std::size_t begin) {
  const std::size_t end = begin + builder.count_instances(role);
  if (begin == end) return;
  const LabelMismatch mismatch = find_label_mismatch(instances, begin, end);
  if (!mismatch.is_almost_all_unknown() && !mismatch.has_systematic_variants()) return;
  const std::string message = std::format(
      "{} of {} instances of `{}` have a label that the training data lacks (it has {}); map "
      "their labels to the training labels in the task, with {}",
      mismatch.unknown_count, mismatch.total_count, get_role_key(role),
      format_label_list(mismatch.known_labels), format_label_map(suggest_label_map(mismatch)));
  if (role == Role::kTest || mismatch.has_systematic_variants()) {
    builder.reject_data(role, message);
  } else {
    builder.notices->warn(message);
  }
}

void validate_categorical_field(const TaskBuilder& builder, const CategoricalField& field,
                                std::size_t test_begin) {
  const auto column =
      builder.fields.columns.find(builder.fields.resolve_name(field.name).value_or(""));
  if (column == builder.fields.columns.end()) return;
  const auto training_values =
      std::span(column->second.items).first(column->second.offsets[test_begin]);
  const auto test_values = std::span(column->second.items).subspan(training_values.size());
  if (training_values.empty() || test_values.empty()) return;

  const auto count_values = [&](std::span<const Symbol> values) {
    absl::flat_hash_map<Symbol, std::size_t> symbol_counts;
    for (const Symbol value : values) ++symbol_counts[value];
    std::map<std::string, std::size_t> counts;
    for (const auto& [value, count] : symbol_counts) {
      const std::string_view text = builder.get_text(value);
      counts[field.ignores_case ? to_lower(text) : std::string(text)] += count;
    }
    return counts;
  };
  const auto training_counts = count_values(training_values);
  std::size_t unseen_count = 0;
  std::string_view example;
  const auto test_counts = count_values(test_values);
  for (const auto& [value, count] : test_counts) {
    if (training_counts.contains(value)) continue;
    if (unseen_count == 0) example = value;
    unseen_count += count;
  }
  // The fraction of training values that occur once estimates the fraction of unseen test values
  // (Good-Turing), so an open vocabulary gives no warning.
  const std::size_t singleton_count = std::ranges::count(training_counts | std::views::values, 1U);
  const bool is_closed_set = 20 * singleton_count <= training_values.size();
  if (unseen_count < test_values.size() &&
      (!is_closed_set || 4 * unseen_count < test_values.size()))
    return;
  builder.notices->warn(std::format(
      "{} in training (test has \"{}\", training has \"{}\"), so they give no evidence; check that "
      "both files use the same format for the values",
      unseen_count == test_values.size()
          ? std::format("no test value of column \"{}\" occurs", column->first)
          : std::format("{} of {} test values of column \"{}\" never occur", unseen_count,
                        test_values.size(), column->first),
      example, training_counts.begin()->first));
}

}  // namespace

void validate_test_set(const TaskBuilder& builder, const Instances& instances) {
  const std::size_t test_begin = instances.size() - builder.count_instances(Role::kTest);
  validate_role_labels(builder, instances, Role::kExtraTrain,
                       builder.count_instances(Role::kTrain));
  validate_role_labels(builder, instances, Role::kTest, test_begin);
  if (builder.kind->name != "rows") return;
  for (const CategoricalField& field : builder.spec->categorical_fields) {
    validate_categorical_field(builder, field, test_begin);
  }
}

}  // namespace foldgrid
