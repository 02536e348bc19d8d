#include "run/workload.hpp"

#include <absl/container/flat_hash_map.h>

namespace foldgrid {

SubproblemSet TaskWork::get_missing_subproblems(CellIndex index, SubproblemRange range) const {
  const auto partial = stored_partials.find(index);
  SubproblemSet subproblems(range.count);
  for (std::uint32_t i = range.first; i < range.end; ++i) {
    subproblems[i] =
        partial == stored_partials.end() || partial->second.subproblems.at(i) == 0 ? 1 : 0;
  }
  return subproblems;
}

ExpandedCells::ExpandedCells(const TaskWork& task, std::span<const CellIndex> indices,
                             SubproblemRange range) {
  absl::flat_hash_map<std::uint32_t, const Config*> config_cache;
  cells_.reserve(indices.size());
  for (const CellIndex index : indices) {
    const std::uint32_t config_index = task.get_config_index(index);
    const Config*& config = config_cache[config_index];
    if (config == nullptr) config = &configs_.emplace_back(task.configs[config_index]);
    Cell& cell = cells_.emplace_back(config, task.get_split(index));
    if (range.count == 0) continue;
    cell.subproblems = &subproblem_sets_.emplace_back(task.get_missing_subproblems(index, range));
  }
}

// The structured bindings stop compiling when a struct gains a member that is not sent.

template <class Archive, class Item>
void members(Archive& archive, RaggedArray<Item>& rows) {
  auto& [offsets, items] = rows;
  transfer(archive, offsets, items);
}

template <class Archive>
void members(Archive& archive, Folds& folds) {
  auto& [count, assignments, seed, is_rebalanced] = folds;
  transfer(archive, count, assignments, seed, is_rebalanced);
}

template <class Archive>
void members(Archive& archive, Rebalancing& rebalancing) {
  auto& [strata, stratum_indices, max_tested_counts] = rebalancing;
  transfer(archive, strata, stratum_indices, max_tested_counts);
}

template <class Archive>
void members(Archive& archive, UnfittedTerm& term) {
  auto& [rows, value_count, calls, numbers, missing_texts, occurrence_counts, number_ids] = term;
  transfer(archive, rows, value_count, calls, numbers, missing_texts, occurrence_counts,
           number_ids);
}

template <class Archive>
void members(Archive& archive, TypeEvidence& type) {
  auto& [name, evidence_count, rows, values, digest, unfitted_templates, unfitted_digest] = type;
  transfer(archive, name, evidence_count, rows, values, digest, unfitted_templates,
           unfitted_digest);
}

template <class Archive>
void members(Archive& archive, Dataset& dataset) {
  auto& [label_names, gold, parts, part_count, folds, types, rebalancing, trains_on_train_files] =
      dataset;
  transfer(archive, label_names, gold, parts, part_count, folds, types, rebalancing,
           trains_on_train_files);
}

template <class Archive>
void members(Archive& archive, TypeTable& table) {
  auto& [name, by_type] = table;
  transfer(archive, name, by_type);
}

template <class Archive>
void members(Archive& archive, SettingList& settings) {
  auto& [symbols, rows] = settings;
  transfer(archive, symbols, rows);
}

template <class Archive>
void members(Archive& archive, FeatureSet& feature_set) {
  auto& [name, types] = feature_set;
  transfer(archive, name, types);
}

template <class Archive>
void members(Archive& archive, ConfigList& configs) {
  auto& [settings, feature_sets, rows] = configs;
  transfer(archive, settings, feature_sets, rows);
}

template <class Archive>
void members(Archive& archive, TaskWork& task) {
  auto& [dataset, configs, stored_partials] = task;
  transfer(archive, dataset, configs, stored_partials);
}

template <class Archive>
void members(Archive& archive, PlannedBatch& batch) {
  auto& [task_index, cell_indices, cost_seconds, subproblems] = batch;
  transfer(archive, task_index, cell_indices, cost_seconds, subproblems);
}

void members(Packer& packer, Workload& workload) {
  auto& [tasks, batches, log_descriptor, rank_count] = workload;
  transfer(packer, tasks, batches, log_descriptor, rank_count);
}

void members(Unpacker& unpacker, Workload& workload) {
  auto& [tasks, batches, log_descriptor, rank_count] = workload;
  transfer(unpacker, tasks, batches, log_descriptor, rank_count);
}

}  // namespace foldgrid
