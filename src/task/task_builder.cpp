#include "task/task_builder.hpp"

#include <algorithm>

#include "core/suggest.hpp"
#include "corpus/token_field.hpp"
#include "task/retain_rows.hpp"

namespace foldgrid {
namespace {

/// Splitting, grouping or assigning folds by the label would leak it.
void reject_label_as_key(std::string_view key, const std::string& field, const TaskBuilder& builder,
                         const std::string& label) {
  if (field.empty()) return;
  const bool is_derived = key == "split_by" && !builder.spec->allow_gold_context &&
                          !builder.fields.columns.contains(field);
  const auto sources = is_derived ? list_token_field_sources(field) : std::vector{field};
  if (field != label && !std::ranges::contains(sources, label)) return;
  reject_key(
      *builder.spec, key,
      "{} = \"{}\" reads the label \"{}\", which would invalidate the results; name another field",
      key, field, label);
}

}  // namespace

void TaskBuilder::retain_instances(std::span<const std::uint32_t> retained_rows) {
  fields.retain_instances(retained_rows);
  retain_rows(ordinals, retained_rows);
}

std::vector<Symbol> TaskBuilder::get_first_values(std::string_view field) const {
  const RaggedArray<Symbol> rows = fields.get_values(field);
  std::vector<Symbol> first_values(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!rows[i].empty()) first_values[i] = rows[i].front();
  }
  return first_values;
}

std::string TaskBuilder::require_field(std::string_view name, std::string_view key) const {
  if (auto field = fields.resolve_name(name)) return *field;
  reject_key(*spec, key, "unknown {} \"{}\" for `{}` in {} ({})",
             fields.anchors.empty() ? "column" : "field", name, key, fields.get_location(0).file,
             suggest_name(name, fields.get_names()));
}

std::size_t TaskBuilder::count_instances(Role role) const {
  return std::ranges::equal_range(ordinals, role, {}, &InstanceOrdinal::role).size();
}

void TaskBuilder::reject_data(Role role, const std::string& message) const {
  const Location& location = spec->locations.get(get_role_key(role));
  if (!location.file.empty()) throw InputError(location, message);
  notices->warn("`run` will reject this grid: " + message);
}

std::string_view get_role_key(Role role) {
  if (role == Role::kTrain) return "train";
  return role == Role::kExtraTrain ? "extra_train" : "test";
}

KeyFields find_key_fields(const TaskBuilder& builder) {
  const TaskSpec& spec = *builder.spec;
  const Fields& fields = builder.fields;
  // An explicit empty value, as in group = "", disables the default.
  const auto resolve_key = [&](std::string_view key, const std::string& value,
                               std::string_view fallback) {
    if (value.empty() && spec.locations.keys.contains(key)) fallback = {};
    const std::string_view name = value.empty() ? fallback : value;
    if (name.empty()) return std::string();
    const bool is_required = !value.empty() && (!builder.is_new_data || key == "split_by");
    return is_required ? builder.require_field(name, key) : fields.resolve_name(name).value_or("");
  };

  KeyFields keys;
  keys.label = resolve_key("label", spec.label, "label");
  // A token's "id" in a CoNLL file is only its index in the sentence.
  keys.id = resolve_key("id", spec.id, fields.corpus.columns.contains("id") ? "" : "id");
  keys.split_by = resolve_key("split_by", spec.split_by, builder.kind->split_by);
  if (builder.is_new_data) return keys;

  if (keys.label.empty()) {
    reject_key(spec, "label",
               "set `label` to the field with the labels, as in label = \"pos\" ({})",
               suggest_name({}, fields.get_names()));
  }
  keys.group = resolve_key("group", spec.group, "document");
  keys.fold = resolve_key("fold", spec.fold, {});
  if (spec.id.empty() && keys.id == keys.label) keys.id.clear();
  if (spec.group.empty() && keys.group == keys.label) keys.group.clear();
  if (keys.group.empty() && !spec.group_period.empty()) {
    reject_key(spec, "group_period", "`group_period` needs a `group` that names a column of dates");
  }
  reject_label_as_key("group", keys.group, builder, keys.label);
  reject_label_as_key("fold", keys.fold, builder, keys.label);
  reject_label_as_key("split_by", keys.split_by, builder, keys.label);
  return keys;
}

}  // namespace foldgrid
