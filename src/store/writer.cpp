#include "store/writer.hpp"

#include <algorithm>
#include <format>
#include <ranges>
#include <tuple>

#include "grid/input_files.hpp"
#include "store/inputs/input_changes.hpp"
#include "store/inputs/path_resolver.hpp"
#include "store/keys.hpp"
#include "store/log/record.hpp"
#include "store/reconciliation.hpp"
#include "store/transaction.hpp"

namespace foldgrid {
namespace {

StagedTask stage_grid_task(const GridTask& task, const PreparedTask& prepared_task) {
  const Dataset& dataset = prepared_task.features.dataset;
  StagedTask staged_task =
      stage_task(task.spec.name, prepared_task.task->instances, prepared_task.task->folds);
  staged_task.record.inputs = prepared_task.task->inputs;
  staged_task.record.input_stamps = stamp_inputs(staged_task.record.inputs);
  staged_task.record.data_patterns = list_data_patterns(task.spec);
  staged_task.record.warnings = prepared_task.warnings;
  for (const TypeEvidence& type : dataset.types) staged_task.record.type_names.push_back(type.name);
  const ConfigList& configs = task.configs;
  staged_task.metadata.config_keys.reserve(configs.size());
  for (std::size_t i = 0; i < configs.size(); ++i) {
    staged_task.record.configs.add(configs.make_name(i), ConfigOrigin::kGrid,
                                   configs.get_feature_set(i).types);
    staged_task.metadata.config_keys.push_back(compute_config_key(configs[i], dataset));
  }
  staged_task.metadata.is_in_grid = true;
  staged_task.metadata.repeat_keys = compute_repeat_keys(dataset);
  staged_task.metadata.definition_hashes = compute_definition_hashes(task, dataset);
  staged_task.metadata.cells.records.resize(
      get_cell_index(staged_task.record, task.configs.size()));
  return staged_task;
}

/// Reuses stored cells for the grid's tasks, and appends the stored tasks that the grid lacks.
Reconciliation reconcile_tasks(std::vector<StagedTask>& staged_tasks, const Snapshot& snapshot) {
  const Catalog& catalog = snapshot.get_catalog();
  std::vector removed_tasks(std::from_range,
                            std::views::iota(0U, narrow<std::uint32_t>(catalog.tasks.size())));
  for (const StagedTask& staged_task : staged_tasks) {
    if (const auto task = catalog.find_task(staged_task.record.name))
      std::erase(removed_tasks, *task);
  }
  Reconciliation result;
  for (StagedTask& staged_task : staged_tasks) {
    if (const auto task = catalog.find_task(staged_task.record.name)) {
      reuse_stored_cells(staged_task, snapshot, *task, result);
      continue;
    }
    result.changes.push_back(std::format("task \"{}\" is new", staged_task.record.name));
    // A new name may denote a renamed task. The stored task is retained, so no cell is dropped.
    const auto renamed_task = std::ranges::find_if(removed_tasks, [&](std::uint32_t task) {
      return catalog.metadata[task].repeat_keys[0] == staged_task.metadata.repeat_keys[0];
    });
    Reconciliation ignored_changes;
    if (renamed_task != removed_tasks.end())
      reuse_stored_cells(staged_task, snapshot, *renamed_task, ignored_changes);
  }
  for (const std::uint32_t task : removed_tasks) {
    const std::vector<CellRecord>& cells = catalog.metadata[task].cells.records;
    if (CellStateCounts().add(cells).missing_count == cells.size()) continue;
    StagedTask& staged_task = staged_tasks.emplace_back(stage_stored_task(snapshot, task));
    staged_task.record.configs.mark_as_earlier_grid();
    if (!std::exchange(staged_task.metadata.is_in_grid, false)) continue;
    result.changes.push_back(std::format(
        "task \"{}\" is no longer in the grid, but kept in the file", staged_task.record.name));
  }
  return result;
}

void add_cells_to_plan(std::span<const CellRecord> cells, bool should_retry_failed, RunPlan& plan) {
  std::vector<bool>& is_missing = plan.is_missing.emplace_back(cells.size());
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i].state == CellState::kDone) {
      ++plan.done_count;
    } else if (cells[i].state == CellState::kMissing || should_retry_failed) {
      is_missing[i] = true;
      ++plan.missing_count;
      plan.retried_count += cells[i].state == CellState::kMissing ? 0 : 1;
    } else {
      ++plan.failed_count;
    }
  }
}

/// Finds the checkpointed work on the missing cells of the task that was last added to `plan`.
void add_partials_to_plan(const StagedTask& task, CheckpointIndex& checkpoints, RunPlan& plan) {
  const std::vector<bool>& is_missing = plan.is_missing.back();
  for (std::uint32_t i = 0; !checkpoints.is_empty() && i < is_missing.size(); ++i) {
    if (!is_missing[i]) continue;
    const std::uint32_t row = i / task.record.fold_count;
    auto partial = checkpoints.select_records(
        compute_cell_key(task.metadata.repeat_keys[row % task.record.repeat_count],
                         task.metadata.config_keys[row / task.record.repeat_count],
                         FoldId{i % task.record.fold_count}));
    if (partial) plan.stored_partials[plan.is_missing.size() - 1].emplace(i, std::move(*partial));
  }
}

/// Hashes the stored instance data that no cell key covers.
Digest hash_instance_metadata(const Instances& instances) {
  Hasher hasher;
  hasher.add(instances.ids).add(instances.group_names).add(instances.groups);
  hasher.add(instances.part_names).add(instances.copy_sets);
  for (const Scoring& scoring : instances.scorings) {
    hasher.add(scoring.name);
    for (const Credit& credit : scoring.credits) {
      hasher.add(credit.gold).add(credit.predicted).add(credit.value);
    }
  }
  return hasher.get_digest();
}

/// Input paths are not compared: they change with the working directory.
bool has_same_content(const StagedFile& staged_file, const Snapshot& snapshot) {
  const Catalog& new_catalog = staged_file.catalog;
  const Catalog& old_catalog = snapshot.get_catalog();
  if (new_catalog.grid_name != old_catalog.grid_name ||
      new_catalog.grid_text != old_catalog.grid_text ||
      new_catalog.tasks.size() != old_catalog.tasks.size()) {
    return false;
  }
  for (std::uint32_t task = 0; task < new_catalog.tasks.size(); ++task) {
    const auto tie_fields = [task](const Catalog& catalog) {
      const TaskRecord& record = catalog.tasks[task];
      const TaskMetadata& metadata = catalog.metadata[task];
      return std::tie(record.name, record.type_names, record.configs, record.warnings,
                      metadata.is_in_grid, metadata.repeat_keys, metadata.config_keys);
    };
    if (tie_fields(new_catalog) != tie_fields(old_catalog) ||
        !std::ranges::equal(new_catalog.tasks[task].inputs, old_catalog.tasks[task].inputs, {},
                            &InputFile::digest, &InputFile::digest) ||
        hash_instance_metadata(*staged_file.arrays[task].instances) !=
            hash_instance_metadata(snapshot.get_instances(task))) {
      return false;
    }
  }
  return true;
}

/// Whether the paths in `snapshot` still resolve to the input files of `catalog`, which has the
/// same tasks and input digests.
bool resolves_to_same_inputs(const Catalog& catalog, const Snapshot& snapshot) {
  const std::optional<PathResolver> resolver =
      locate_last_run(snapshot.get_catalog(), snapshot.get_path());
  const auto is_same_input = [&](const InputFile& input, const InputFile& stored_input) {
    return !read_file_stamp(input.path) ||
           (resolver && is_same_file(input.path, resolver->resolve(stored_input.path)));
  };
  for (std::size_t task = 0; task < catalog.tasks.size(); ++task) {
    if (catalog.metadata[task].is_in_grid &&
        !std::ranges::equal(catalog.tasks[task].inputs, snapshot.get_catalog().tasks[task].inputs,
                            is_same_input)) {
      return false;
    }
  }
  return true;
}

}  // namespace

Writer::Writer(const std::filesystem::path& path)
    : transaction_(std::make_unique<Transaction>(path)), log_directory_(get_log_directory(path)) {}
Writer::~Writer() = default;

RunPlan Writer::begin(const Grid& grid, std::span<const PreparedTask> tasks,
                      const Provenance& provenance, bool should_retry_failed) {
  const Snapshot* old_snapshot = transaction_->get_old_snapshot();
  std::vector<StagedTask> staged_tasks;
  for (const auto& [task, prepared_task] : std::views::zip(grid.tasks, tasks)) {
    staged_tasks.push_back(stage_grid_task(task, prepared_task));
  }

  RunPlan plan;
  StagedFile staged_file{{.grid_name = grid.name, .grid_text = grid.text}};
  if (old_snapshot != nullptr) {
    staged_file.catalog.provenance = old_snapshot->get_catalog().provenance;
    Reconciliation reconciliation = reconcile_tasks(staged_tasks, *old_snapshot);
    plan.changes = std::move(reconciliation.changes);
    if (reconciliation.dropped_cell_count > 0) {
      plan.changes.push_back(std::format(
          "stored cells that no longer fit the grid: {}; the previous results are kept in {}",
          reconciliation.dropped_cell_count, transaction_->back_up_old_file().string()));
    }
  }
  RunLocation& location = staged_file.catalog.provenance.emplace_back(provenance).location;
  location.results_path = transaction_->get_path().string();
  location.grid_path = grid.path.string();

  LogDescriptor descriptor{.directory = log_directory_};
  CheckpointIndex checkpoints(log_directory_);
  for (const auto& [task, staged_task] : std::views::zip(grid.tasks, staged_tasks)) {
    const auto cells =
        get_config_cells(staged_task.record, staged_task.metadata, 0, task.configs.size());
    add_cells_to_plan(cells, should_retry_failed, plan);
    add_partials_to_plan(staged_task, checkpoints, plan);
    descriptor.widths += std::to_string(staged_task.metadata.get_prediction_bytes());
  }
  staged_file.set_tasks(std::move(staged_tasks));
  if (old_snapshot != nullptr && plan.missing_count == 0 &&
      old_snapshot->get_logs().get_cell_count() == 0 &&
      has_same_content(staged_file, *old_snapshot) &&
      resolves_to_same_inputs(staged_file.catalog, *old_snapshot)) {
    old_snapshot->verify();
    descriptor.generation = old_snapshot->get_generation();
  } else {
    descriptor.generation = transaction_->replace(staged_file.catalog, staged_file.arrays);
  }
  checkpoints.remove_unused_files();
  plan.log_descriptor = descriptor.to_string();
  return plan;
}

std::optional<std::string> Writer::finish(std::size_t computed_count) {
  Transaction::MergeResult merge_result = transaction_->merge_logs();
  if (merge_result.cell_count >= computed_count) {
    remove_checkpoints(log_directory_);
    return std::move(merge_result.notice);
  }
  throw std::runtime_error(std::format(
      "the logs in {} have lost {} of the {} cells that were computed; the others are saved: run "
      "the same command again",
      log_directory_.string(), computed_count - merge_result.cell_count, computed_count));
}

}  // namespace foldgrid
