#pragma once

#include <cstdint>

#include "task/disjoint_sets.hpp"
#include "task/task_builder.hpp"

/// Keeps copies of a row from inflating scores and significance.
namespace foldgrid {

/// The sets of rows of a table or LIBSVM file that are equal beyond chance, or share a text and a
/// label (see docs/leaks.md). With `groups_copies`, a column of copied texts also links rows whose
/// labels differ. Runs in time linear in the number of values.
DisjointSets find_copies(const TaskBuilder& builder, const RaggedArray<Symbol>& labels,
                         bool groups_copies);

/// Whether the task's folds are drawn with each set of copies as one group.
bool keeps_copies_in_one_fold(const TaskBuilder& builder, const FoldSpec& spec);

/// Returns `Instances::copy_sets`. If copies are kept in one fold, first drops the `extra_train`
/// copies of `train` rows from `builder` and `labels`, since every fold would train on them.
RaggedArray<std::uint32_t> collect_copy_sets(TaskBuilder& builder, RaggedArray<Symbol>& labels,
                                             const FoldSpec& spec);

/// Merges the groups of the instances of each of `sets`. A merged group has the name of its first
/// group or, in a task without groups, the id of its first instance.
void merge_groups(Instances& instances, const RaggedArray<std::uint32_t>& sets);

/// Makes one group of the copies that the same fold tests, so that significance tests count them
/// once.
void group_copies_within_folds(Instances& instances, const Folds& folds);

/// Reports the copies, and rejects a fixed test set that is mostly copies of training rows.
void report_copies(const TaskBuilder& builder, const Instances& instances, const Folds& folds);

}  // namespace foldgrid
