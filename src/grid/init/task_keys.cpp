#include <algorithm>
#include <format>
#include <map>
#include <ranges>

#include "grid/init/proposal.hpp"
#include "grid/leaks/column_names.hpp"

namespace foldgrid {
namespace {

/// Resolves `spec.group`. The default column "document" is disabled if it is constant or text.
void propose_named_group(const Task& task, const ColumnProfiles& profiles, TaskSpec& spec) {
  const bool has_explicit_group = !spec.group.empty();
  const auto name = task.fields.resolve_name(has_explicit_group ? spec.group : "document");
  if (!name || *name == spec.label) return;
  const ColumnProfile& profile = profiles.at(*name);
  if (has_explicit_group || (profile.distinct_count > 1 && !profile.is_text())) {
    spec.group = *name;
  } else {
    spec.locations.keys.try_emplace("group");
  }
}

/// The columns with repeated values and no role that are named like an id or a subject, keyed by
/// their number of distinct values.
std::multimap<std::size_t, std::string> find_repeated_id_columns(const ColumnProfiles& profiles,
                                                                 const ProposedTask& proposal) {
  const TaskSpec& spec = proposal.spec;
  std::multimap<std::size_t, std::string> columns;
  for (const auto& [name, profile] : profiles) {
    const bool has_subject_values =
        !profile.is_text() && (profile.is_all_integer || !profile.is_numeric());
    if (name == spec.label || name == spec.id || name == spec.group ||
        !(is_id_name(name) || (is_subject_name(name) && has_subject_values))) {
      continue;
    }
    if (profile.distinct_count > 1 && profile.distinct_count < profile.filled_count &&
        proposal.find_leak(name) == nullptr) {
      columns.emplace(profile.distinct_count, name);
    }
  }
  return columns;
}

/// Sets `label` and `id` to the exact column names, and infers `id` and the default `group`.
void propose_table_keys(const Task& task, const ColumnProfiles& profiles, TaskSpec& spec) {
  spec.label = task.label_field;
  if (!spec.id.empty()) spec.id = task.fields.resolve_name(spec.id).value_or(spec.id);
  propose_named_group(task, profiles, spec);
  for (const auto& [name, profile] : profiles) {
    if (spec.id.empty() && name != spec.label && name != spec.group && is_id_name(name) &&
        profile.distinct_count == task.instances.size()) {
      spec.id = name;
    }
  }
}

/// Makes the best subject or period of `proposal.leaks` the group, unless that would split a group.
/// Without a group, falls back on a column named like an id or a subject. Returns whether it chose
/// one.
bool propose_group(const ColumnProfiles& profiles, ProposedTask& proposal, Notices& notices) {
  TaskSpec& spec = proposal.spec;
  const Leak* const leak = find_best_group(proposal.leaks);
  std::string reason;
  if (leak != nullptr && (leak->contains_groups || spec.group.empty())) {
    spec.group = leak->column;
    if (leak->period != nullptr) spec.group_period = leak->period->name;
    reason = leak->reason;
  } else {
    // The column with the minimum number of distinct values gives the largest groups.
    const auto columns = find_repeated_id_columns(profiles, proposal);
    const auto column = columns.lower_bound(FoldSpec().k);
    if (!spec.group.empty() || column == columns.end()) return false;
    spec.group = column->second;
    reason = std::format("rows that share {} may be alike", quote_toml_string(spec.group));
  }
  notices.warn(std::format(
      "{}, so they will stay in one fold; remove `group`{} from the grid if they are independent",
      reason, spec.group_period.empty() ? "" : " and `group_period`"));
  return true;
}

/// Adds a comment line for each other candidate for `group`.
void add_group_hints(const ColumnProfiles& profiles, ProposedTask& proposal, Notices& notices) {
  const auto add_hint = [&](const std::string& column) {
    proposal.hints.push_back(
        std::format("group = {}  # if rows that share it are alike, and must stay in one fold",
                    quote_toml_string(column)));
  };
  for (const auto& [count, name] : find_repeated_id_columns(profiles, proposal)) add_hint(name);
  for (const Leak& leak : proposal.leaks) {
    if (leak.kind == LeakKind::kUngroupableSubject) {
      notices.warn(std::format("{}, so the scores may be too high; {}", leak.reason, leak.hint));
    }
    if (leak.kind != LeakKind::kSubject && leak.kind != LeakKind::kPossibleSubject) continue;
    add_hint(leak.column);
    if (leak.kind == LeakKind::kSubject) continue;
    notices.warn(std::format(
        "{}; it is kept as a feature, but if it names a subject or a period, give --group",
        leak.reason));
  }
}

/// Loads the task as `run` does, with duplicate instances grouped.
Task load_task_with_groups(const TaskSpec& spec) {
  Notices duplicate_notices;
  try {
    return load_task(spec, {.k = 2}, duplicate_notices);
  } catch (const InputError&) {
    // Too few groups for two folds; `propose_task` gives the remedy.
    if (!spec.test.empty()) throw;
    return load_training_data(spec, 1, duplicate_notices);
  }
}

}  // namespace

const Leak* ProposedTask::find_leak(std::string_view column) const {
  const auto leak_it = std::ranges::lower_bound(leaks, column, {}, &Leak::column);
  return leak_it != leaks.end() && leak_it->column == column ? &*leak_it : nullptr;
}

void propose_keys(Task& task, const ColumnProfiles& profiles, ProposedTask& proposal,
                  Notices& notices) {
  TaskSpec& spec = proposal.spec;
  const bool has_explicit_group = !spec.group.empty();
  const auto reload_task = [&] {
    task = {};
    task = load_task_with_groups(spec);
  };
  std::vector<std::string> fields;
  if (spec.format == "table") {
    propose_table_keys(task, profiles, spec);
    reload_task();
    fields.append_range(std::views::keys(profiles));
  } else {
    fields.append_range(std::views::keys(task.fields.corpus.columns));
  }
  proposal.leaks = find_leaks(task, spec, fields);
  if (!has_explicit_group && propose_group(profiles, proposal, notices)) {
    // A column that only identifies the subject, such as a height, no longer leaks.
    reload_task();
    proposal.leaks = find_leaks(task, spec, fields);
  }
  add_group_hints(profiles, proposal, notices);
}

}  // namespace foldgrid
