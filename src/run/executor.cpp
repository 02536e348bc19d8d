#include "run/executor.hpp"

#include <algorithm>
#include <expected>
#include <map>
#include <memory>
#include <new>
#include <ranges>
#include <set>
#include <system_error>
#include <utility>
#include <vector>

#include "core/stop.hpp"

namespace foldgrid {
namespace {

/// The trainer of one learner on one task, or the reason why it could not be created.
using CachedTrainer = std::expected<std::unique_ptr<Trainer>, std::string>;
using TrainerKey = std::pair<std::uint32_t, std::string_view>;
using TrainerMap = std::map<TrainerKey, CachedTrainer>;

TrainerKey get_trainer_key(const Workload& workload, const PlannedBatch& batch) {
  const TaskWork& task = workload.tasks[batch.task_index];
  return {batch.task_index,
          task.configs.get_learner(task.get_config_index(batch.cell_indices.front())).name};
}

std::set<TrainerKey> list_trainer_keys(const Workload& workload) {
  std::set<TrainerKey> keys;
  for (const PlannedBatch& batch : workload.batches) keys.insert(get_trainer_key(workload, batch));
  return keys;
}

std::unique_ptr<Trainer> make_task_trainer(const Workload& workload, TrainerKey key) {
  return find_learner(key.second)->make_trainer(workload.tasks[key.first].dataset);
}

TrainerMap make_trainers(const Workload& workload, TrainerStates states) {
  const std::set<TrainerKey> keys = list_trainer_keys(workload);
  states.resize(keys.size());
  TrainerMap trainers;
  for (auto&& [key, state] : std::views::zip(keys, states)) {
    throw_if_stopped();
    CachedTrainer& trainer = trainers[key];
    try {
      trainer = make_task_trainer(workload, key);
      (*trainer)->precompute(std::move(state));
    } catch (const StopException&) {
      throw;
    } catch (const std::exception& error) {
      trainer = std::unexpected(describe_exception(error));
    }
  }
  return trainers;
}

/// The fraction of the cell's requested subproblems that `result` covers.
double compute_finished_fraction(const Cell& cell, const CellResult& result) {
  if (!result.is_partial()) return 1;
  return static_cast<double>(std::ranges::count(result.partial.subproblems, 1)) /
         static_cast<double>(std::ranges::count(*cell.subproblems, 1));
}

void compute_batch(const Workload& workload, const PlannedBatch& batch, const TrainerMap& trainers,
                   ResultRecorder& recorder) {
  const double cell_seconds = batch.cost_seconds / static_cast<double>(batch.cell_indices.size());
  const ExpandedCells expanded_cells(workload.tasks[batch.task_index], batch.cell_indices,
                                     batch.subproblems);
  const std::span<const Cell> cells = expanded_cells.get_cells();
  std::vector<double> finished_fractions(cells.size());
  const ResultSink sink = [&](std::size_t index, const CellResult& result) {
    const double fraction = compute_finished_fraction(cells[index], result);
    const double increase = fraction - std::exchange(finished_fractions[index], fraction);
    recorder.capture_failure([&] {
      recorder.add_result(batch, batch.cell_indices[index], result, increase * cell_seconds);
    });
  };

  if (const CachedTrainer& trainer = trainers.at(get_trainer_key(workload, batch))) {
    run_cells_with_retry(**trainer, cells, sink);
  } else {
    const CellResult failed_result{.outcome = Outcome::kFailed, .reason = trainer.error()};
    for (std::size_t index = 0; index < cells.size(); ++index) sink(index, failed_result);
  }
  recorder.flush();
}

}  // namespace

std::string describe_exception(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return "out of memory";
  const auto* os_error = dynamic_cast<const std::system_error*>(&error);
  if (os_error != nullptr && os_error->code() == std::errc::resource_unavailable_try_again) {
    return "cannot start a thread; raise the limit on processes or on memory (`ulimit -u`, `-v`)";
  }
  return error.what();
}

void run_cells_with_retry(const Trainer& trainer, std::span<const Cell> cells,
                          const ResultSink& sink) {
  if (cells.empty()) return;
  throw_if_stopped();
  std::vector<std::uint8_t> has_result(cells.size());
  std::string reason = "the learner returned no result";
  try {
    trainer.run(cells, [&](std::size_t index, const CellResult& result) {
      if (compute_finished_fraction(cells[index], result) == 1) has_result[index] = 1;
      sink(index, result);
    });
  } catch (const StopException&) {
    throw;
  } catch (const std::exception& error) {
    reason = describe_exception(error);
  }

  std::vector<std::size_t> pending_indices;
  for (std::size_t index = 0; index < cells.size(); ++index) {
    if (has_result[index] == 0) pending_indices.push_back(index);
  }
  if (pending_indices.empty()) return;
  if (cells.size() == 1) {
    sink(0, {.outcome = Outcome::kFailed, .reason = reason});
    return;
  }
  const std::size_t middle_index = pending_indices.size() / 2;
  for (const auto half_indices : {std::span(pending_indices).first(middle_index),
                                  std::span(pending_indices).subspan(middle_index)}) {
    std::vector<Cell> subset;
    for (const std::size_t index : half_indices) subset.push_back(cells[index]);
    run_cells_with_retry(trainer, subset, [&](std::size_t index, const CellResult& result) {
      sink(half_indices[index], result);
    });
  }
}

TrainerStates pack_trainer_states(const Workload& workload) {
  TrainerStates states;
  for (const TrainerKey& key : list_trainer_keys(workload)) {
    throw_if_stopped();
    const std::vector type_sets(std::from_range, workload.tasks[key.first].configs.feature_sets |
                                                     std::views::transform(&FeatureSet::types));
    try {
      states.push_back(make_task_trainer(workload, key)->pack_state(type_sets));
    } catch (const std::exception&) {
      // Each rank then builds the remaining states itself, and fails their cells if it cannot.
      break;
    }
  }
  return states;
}

void run_batches(const Workload& workload, TrainerStates states, const BatchSource& pop_batch,
                 ResultRecorder& recorder) {
  recorder.capture_failure([&] {
    recorder.open();
    const TrainerMap trainers = make_trainers(workload, std::move(states));
    // A thread without a batch waits at the implicit barrier, where it executes the OpenMP tasks
    // that `parallel_for` creates in the batches that are still running.
#pragma omp parallel
    recorder.capture_failure([&] {
      while (const auto index = pop_batch()) {
        compute_batch(workload, workload.batches[*index], trainers, recorder);
      }
    });
  });
}

}  // namespace foldgrid
