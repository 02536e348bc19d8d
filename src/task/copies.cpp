#include "task/copies.hpp"

#include <algorithm>
#include <format>
#include <utility>

#include "core/group_by.hpp"
#include "task/retain_rows.hpp"

namespace foldgrid {
namespace {

/// The tested instances that have a copy in their training part, in the first repeat.
struct CopyLeakage {
  std::size_t count = 0;
  /// The first of them, and its copy.
  std::pair<std::uint32_t, std::uint32_t> example;
};

CopyLeakage measure_copy_leakage(const RaggedArray<std::uint32_t>& sets,
                                 std::span<const FoldId> fold_ids) {
  CopyLeakage leakage;
  const auto get_fold = [&](std::uint32_t row) { return fold_ids[row]; };
  for (std::size_t set = 0; set < sets.size(); ++set) {
    // kNeverTested is the largest FoldId, so the first of these is tested if they differ.
    const auto [tested_row, training_row] = std::ranges::minmax(sets[set], {}, get_fold);
    if (fold_ids[tested_row] == fold_ids[training_row]) continue;
    if (leakage.count == 0) leakage.example = {tested_row, training_row};
    leakage.count += std::ranges::count_if(
        sets[set], [&](std::uint32_t row) { return fold_ids[row] != kNeverTested; });
  }
  return leakage;
}

std::string describe_copy(const Fields& fields, std::pair<std::uint32_t, std::uint32_t> rows) {
  return std::format("{} equals {}", fields.format_location(rows.first),
                     fields.format_location(rows.second));
}

}  // namespace

bool keeps_copies_in_one_fold(const TaskBuilder& builder, const FoldSpec& spec) {
  return builder.spec->group_duplicates && builder.spec->test.empty() &&
         builder.keys.fold.empty() && spec.assign == FoldAssignment::kStratified;
}

RaggedArray<std::uint32_t> collect_copy_sets(TaskBuilder& builder, RaggedArray<Symbol>& labels,
                                             const FoldSpec& spec) {
  if (builder.kind->name != "rows") return {};
  const bool groups_copies = keeps_copies_in_one_fold(builder, spec);
  DisjointSets copies = find_copies(builder, labels, groups_copies);
  std::vector<std::uint32_t> retained_rows;
  for (std::uint32_t row = 0; row < labels.size(); ++row) {
    if (groups_copies &&
        builder.ordinals[row].role != builder.ordinals[copies.find_root(row)].role) {
      builder.count_notice("rows of `extra_train` dropped as copies of tested rows", row);
    } else {
      retained_rows.push_back(row);
    }
  }
  const auto members = group_by<std::uint32_t>(labels.size(), [&](const auto& emit) {
    for (std::uint32_t i = 0; i < retained_rows.size(); ++i)
      emit(copies.find_root(retained_rows[i]), i);
  });
  builder.retain_instances(retained_rows);
  retain_rows(labels, retained_rows);
  RaggedArray<std::uint32_t> sets;
  for (std::size_t first_row = 0; first_row < members.size(); ++first_row) {
    if (members[first_row].size() > 1) sets.add_row(members[first_row]);
  }
  return sets;
}

void merge_groups(Instances& instances, const RaggedArray<std::uint32_t>& sets) {
  if (sets.empty()) return;
  const bool has_groups = !instances.groups.empty();
  const std::vector<std::string>& old_names = has_groups ? instances.group_names : instances.ids;
  const auto get_old_group = [&](std::size_t row) {
    return has_groups ? to_index(instances.groups[row]) : row;
  };
  DisjointSets disjoint_sets(old_names.size());
  disjoint_sets.merge_rows(sets, get_old_group);

  std::vector<std::string> names;
  std::vector<GroupId> new_groups(old_names.size());
  for (std::size_t group = 0; group < old_names.size(); ++group) {
    const std::size_t root = disjoint_sets.find_root(group);
    new_groups[group] = root == group ? narrow<GroupId>(names.size()) : new_groups[root];
    if (root == group) names.push_back(old_names[group]);
  }
  instances.groups.resize(instances.size());
  for (std::size_t row = 0; row < instances.size(); ++row) {
    instances.groups[row] = new_groups[get_old_group(row)];
  }
  instances.group_names = std::move(names);
}

void group_copies_within_folds(Instances& instances, const Folds& folds) {
  const std::vector<FoldId>& fold_ids = folds.assignments.front();
  RaggedArray<std::uint32_t> pairs;
  std::vector<std::uint32_t> rows;
  for (std::size_t set = 0; set < instances.copy_sets.size(); ++set) {
    rows.assign_range(instances.copy_sets[set]);
    std::ranges::sort(rows, {}, [&](std::uint32_t row) { return fold_ids[row]; });
    for (std::size_t i = 1; i < rows.size() && fold_ids[rows[i]] != kNeverTested; ++i) {
      if (fold_ids[rows[i - 1]] == fold_ids[rows[i]])
        pairs.add_row(std::span(rows).subspan(i - 1, 2));
    }
  }
  merge_groups(instances, pairs);
}

void report_copies(const TaskBuilder& builder, const Instances& instances, const Folds& folds) {
  const RaggedArray<std::uint32_t>& sets = instances.copy_sets;
  if (sets.empty()) return;
  const std::vector<FoldId>& fold_ids = folds.assignments.front();
  const CopyLeakage leakage = measure_copy_leakage(sets, fold_ids);
  if (leakage.count == 0) {
    builder.notices->warn(std::format(
        "{} of {} rows are copies of an earlier row ({}); no row is tested on a model that was "
        "trained on its copy, and significance tests count {}",
        sets.items.size() - sets.size(), instances.size(),
        describe_copy(builder.fields, {sets[0][1], sets[0][0]}),
        builder.spec->group_duplicates ? "a row and its copies once"
                                       : "every copy, since group_duplicates = false"));
    return;
  }
  const std::size_t tested_count = fold_ids.size() - std::ranges::count(fold_ids, kNeverTested);
  const std::string message =
      std::format("{} of {} tested rows are copies of training rows ({})", leakage.count,
                  tested_count, describe_copy(builder.fields, leakage.example));
  if (!builder.spec->test.empty() && builder.spec->group_duplicates &&
      2 * leakage.count > tested_count) {
    builder.reject_data(
        Role::kTest, message +
                         ", so the scores would measure memorization; remove them from `train` or "
                         "`test`, or set group_duplicates = false to test on them anyway");
  } else {
    builder.notices->warn(message + ", which inflates the scores");
  }
}

}  // namespace foldgrid
