#include <algorithm>
#include <format>
#include <map>
#include <ranges>
#include <set>

#include "core/group_by.hpp"
#include "core/text.hpp"
#include "task/copies.hpp"
#include "task/random_folds.hpp"
#include "task/task_builder.hpp"

namespace foldgrid {
namespace {

/// `[folds]` applies to all tasks of a grid, so a task that overrides it is not an error.
void warn_about_unused_fold_keys(const TaskBuilder& builder, const FoldSpec& spec,
                                 const Folds& folds, std::string_view reason) {
  const bool has_different_k = spec.locations.keys.contains("k") && spec.k != folds.count;
  if (has_different_k || spec.repeat_count > 1 || spec.assign != FoldAssignment::kStratified) {
    builder.notices->warn(std::format("[folds] does not apply to this task, which has {}", reason));
  }
}

Folds read_predefined_folds(const TaskBuilder& builder, std::size_t tested_count) {
  const std::vector<Symbol> names = builder.get_first_values(builder.keys.fold);
  std::map<Symbol, FoldId> fold_by_name;
  for (std::size_t i = 0; i < tested_count; ++i) {
    if (names[i] == kEmpty) {
      throw InputError(builder.fields.get_location(i),
                       std::format("\"{}\" is empty here, but the task's `fold` names it; give "
                                   "every instance a fold",
                                   builder.keys.fold));
    }
    fold_by_name.try_emplace(names[i]);
  }
  if (fold_by_name.size() < 2) {
    reject_key(*builder.spec, "fold",
               "every instance is in fold \"{}\", which leaves none to train on; give two folds or "
               "more, or remove `fold`",
               builder.get_text(names[0]));
  }

  auto sorted_names = fold_by_name | std::views::keys | std::ranges::to<std::vector>();
  std::ranges::sort(sorted_names, {}, [&](Symbol name) {
    const auto number = parse_number(builder.get_text(name));
    return std::tuple(!number, number.value_or(0), builder.get_text(name));
  });
  for (std::size_t i = 0; i < sorted_names.size(); ++i)
    fold_by_name[sorted_names[i]] = narrow<FoldId>(i);

  std::vector<FoldId> fold_ids(names.size(), kNeverTested);
  for (std::size_t i = 0; i < tested_count; ++i) fold_ids[i] = fold_by_name[names[i]];
  return {.count = narrow<std::uint32_t>(sorted_names.size()),
          .assignments = {std::move(fold_ids)}};
}

/// The units that are assigned to folds: the groups of the tested instances, sorted by name, or the
/// instances themselves if there are no groups.
struct FoldUnits {
  std::vector<std::uint32_t> indices;
  RaggedArray<LabelId> labels;
};

FoldUnits make_fold_units(const Instances& instances, std::size_t tested_count) {
  FoldUnits units{.indices = std::vector<std::uint32_t>(tested_count)};
  const auto get_group = [&](std::size_t i) {
    return instances.groups.empty() ? i : to_index(instances.groups[i]);
  };
  // Holds each group's size first, then its unit index.
  std::vector<std::uint32_t> unit_by_group(instances.groups.empty() ? tested_count
                                                                    : instances.group_names.size());
  for (std::size_t i = 0; i < tested_count; ++i) ++unit_by_group[get_group(i)];
  std::uint32_t unit_count = 0;
  for (std::uint32_t& entry : unit_by_group) entry = entry > 0 ? unit_count++ : kNoIndex;
  for (std::size_t i = 0; i < tested_count; ++i) units.indices[i] = unit_by_group[get_group(i)];
  units.labels = group_by<LabelId>(unit_count, [&](const auto& emit) {
    for (std::size_t i = 0; i < tested_count; ++i)
      emit(units.indices[i], instances.gold[i].front());
  });
  return units;
}

void check_fold_spec(const TaskBuilder& builder, const FoldSpec& spec, std::size_t unit_count) {
  if (spec.k < 2) reject_key(spec, "k", "`k` must be 2 or more");
  if (spec.repeat_count < 1) reject_key(spec, "repeats", "`repeats` must be 1 or more");
  if (spec.assign == FoldAssignment::kRoundRobin && spec.repeat_count > 1) {
    reject_key(spec, "repeats",
               "round-robin folds are the same in every repeat; remove `repeats` or `assign`");
  }
  constexpr std::size_t kMaxAssignmentCount = 1'000'000'000;
  if (spec.repeat_count * builder.fields.size() > kMaxAssignmentCount) {
    reject_key(spec, "repeats",
               "{} repeats of {} instances exceed the limit of {} assignments; lower `repeats`",
               spec.repeat_count, builder.fields.size(), kMaxAssignmentCount);
  }
  if (unit_count >= spec.k) return;
  const bool has_groups = !builder.keys.group.empty();
  throw InputError(
      spec.locations.keys.contains("k") ? spec.locations.get("k") : builder.spec->locations.table,
      std::format(
          "task \"{}\" has fewer {} ({}) than folds ({}); {}{}", builder.spec->name,
          has_groups ? std::format("groups by \"{}\"", builder.keys.group) : "instances",
          unit_count, spec.k,
          unit_count < 2 ? "add data" : std::format("set [folds] k = {} or less", unit_count),
          has_groups ? R"(, or write group = "" if the instances are independent)" : ""));
}

/// Cycles through the folds in the order of all document names, or of the instances if there are no
/// groups. Returns one fold per unit.
std::vector<FoldId> assign_round_robin(const TaskBuilder& builder, const Instances& instances,
                                       const FoldUnits& units, const FoldSpec& spec) {
  std::vector<std::string_view> names(units.labels.size());
  for (std::size_t i = 0; i < units.indices.size() && !instances.groups.empty(); ++i) {
    names[units.indices[i]] = instances.group_names[to_index(instances.groups[i])];
  }
  std::set<std::string_view> empty_documents;
  if (builder.keys.group == "document") {
    for (const Symbol document : builder.fields.documents) {
      if (!std::ranges::binary_search(names, builder.get_text(document)))
        empty_documents.insert(builder.get_text(document));
    }
  }

  std::vector<FoldId> folds;
  std::size_t position = 0;
  for (const std::string_view name : names) {
    for (; !empty_documents.empty() && *empty_documents.begin() < name; ++position)
      empty_documents.erase(empty_documents.begin());
    folds.push_back(narrow<FoldId>(position++ % spec.k));
  }
  if (std::set(folds.begin(), folds.end()).size() < spec.k) {
    reject_key(spec, "assign",
               "round-robin leaves a fold of task \"{}\" with documents that have no instance; "
               "lower `k`, or remove `assign`",
               builder.spec->name);
  }
  return folds;
}

/// Returns min(`k`, `group_count`), since merging copies can reduce the number of groups.
std::uint32_t limit_fold_count(const TaskBuilder& builder, std::uint32_t k,
                               std::size_t group_count) {
  if (group_count >= k) return k;
  if (group_count < 2) {
    throw InputError(builder.spec->locations.table,
                     std::format("copies of rows connect all instances of task \"{}\" into one "
                                 "group, which leaves none to train on; set deduplicate = true to "
                                 "drop the copies, or group_duplicates = false to ignore them",
                                 builder.spec->name));
  }
  builder.notices->warn(std::format(
      "there are {0} folds instead of k = {1}, as keeping copies together leaves {0} groups",
      group_count, k));
  return narrow<std::uint32_t>(group_count);
}

Folds generate_folds(const TaskBuilder& builder, Instances& instances, FoldSpec spec,
                     std::size_t tested_count) {
  FoldUnits units = make_fold_units(instances, tested_count);
  check_fold_spec(builder, spec, units.labels.size());
  if (keeps_copies_in_one_fold(builder, spec) && !instances.copy_sets.empty()) {
    merge_groups(instances, instances.copy_sets);
    units = make_fold_units(instances, tested_count);
    spec.k = limit_fold_count(builder, spec.k, units.labels.size());
  }
  Folds folds{.count = spec.k};
  for (std::uint32_t repeat = 0; repeat < spec.repeat_count; ++repeat) {
    Random random{spec.seed, repeat};
    const RaggedArray<LabelId>& labels = units.labels;
    const std::vector<FoldId> unit_folds = spec.assign == FoldAssignment::kRoundRobin
                                               ? assign_round_robin(builder, instances, units, spec)
                                           : labels.size() == labels.items.size()
                                               ? assign_instance_folds(labels.items, spec.k, random)
                                               : assign_group_folds(labels, spec.k, random);
    auto& fold_ids = folds.assignments.emplace_back(instances.size(), kNeverTested);
    for (std::size_t i = 0; i < tested_count; ++i) fold_ids[i] = unit_folds[units.indices[i]];
  }
  return folds;
}

/// A fixed test set is often an official split that the user cannot change, so it only gets a
/// notice.
void check_group_leakage(const TaskBuilder& builder, const Instances& instances,
                         const Folds& folds) {
  const std::vector<FoldId>& fold_ids = folds.assignments.front();
  std::vector<std::uint32_t> first_members(instances.group_names.size(), kNoIndex);
  std::vector<bool> is_reported(first_members.size());
  for (std::uint32_t i = 0; i < instances.groups.size(); ++i) {
    const std::size_t group = to_index(instances.groups[i]);
    if (first_members[group] == kNoIndex) first_members[group] = i;
    if (fold_ids[i] == fold_ids[first_members[group]] || is_reported[group]) continue;
    is_reported[group] = true;

    const std::string& name = instances.group_names[group];
    const std::string other_location = builder.fields.format_location(first_members[group]);
    if (builder.ordinals[i].role == Role::kTest) {
      builder.notices->count(
          "groups in both the training and the test set, which may inflate the scores", name);
    } else if (builder.ordinals[i].role == Role::kExtraTrain) {
      throw InputError(builder.fields.get_location(i),
                       std::format("group \"{}\" of `extra_train` is also in `train` ({}), so it "
                                   "would be trained on while it is tested; remove it from one",
                                   name, other_location));
    } else {
      throw InputError(
          builder.fields.get_location(i),
          std::format("the predefined folds split group \"{}\": it has another fold at {}; "
                      "give a group one fold, or write group = \"\" if the instances "
                      "are independent",
                      name, other_location));
    }
  }
}

}  // namespace

Folds assign_folds(const TaskBuilder& builder, Instances& instances, const FoldSpec& spec) {
  Folds folds;
  if (!builder.spec->test.empty()) {
    std::vector<FoldId> fold_ids(builder.ordinals.size(), kNeverTested);
    // Test instances come last.
    std::ranges::fill(std::span(fold_ids).last(builder.count_instances(Role::kTest)), FoldId{0});
    folds = {.count = 1, .assignments = {std::move(fold_ids)}};
    warn_about_unused_fold_keys(builder, spec, folds, "a fixed test set");
  } else if (!builder.keys.fold.empty()) {
    folds = read_predefined_folds(builder, builder.count_instances(Role::kTrain));
    warn_about_unused_fold_keys(builder, spec, folds, "its folds in the data");
  } else {
    folds = generate_folds(builder, instances, spec, builder.count_instances(Role::kTrain));
  }
  folds.seed = spec.seed;
  check_group_leakage(builder, instances, folds);
  if (builder.spec->group_duplicates && !keeps_copies_in_one_fold(builder, spec)) {
    group_copies_within_folds(instances, folds);
  }
  return folds;
}

}  // namespace foldgrid
