#include "run/coordinator.hpp"

#include <malloc.h>
#include <omp.h>

#include <algorithm>
#include <format>
#include <set>
#include <stdexcept>
#include <utility>
#include <vector>

#include "core/process.hpp"
#include "core/stop.hpp"
#include "core/text.hpp"
#include "run/background_task.hpp"
#include "run/dispatcher.hpp"
#include "run/executor.hpp"
#include "run/planner.hpp"

namespace foldgrid {
namespace {

struct PreparedTasks {
  std::vector<PreparedTask> tasks;
  Notices notices;
};

PreparedTasks prepare_all_tasks(const Grid& grid) {
  PreparedTasks result;
  result.tasks.resize(grid.tasks.size());
  prepare_tasks(grid, result.notices, [&](std::size_t index, PreparedTask prepared_task) {
    prepared_task.features.names.reset();
    prepared_task.task->fields = {};
    result.tasks[index] = std::move(prepared_task);
  });
  return result;
}

/// The other ranks wait while rank 0 reads the data, so it borrows the threads of those on its
/// host, as far as its affinity mask allows.
std::uint32_t count_reader_threads(std::span<const RankResources> resources,
                                   std::span<const std::uint32_t> thread_counts) {
  std::size_t host_thread_count = 0;
  for (std::size_t rank = 0; rank < resources.size(); ++rank) {
    if (resources[rank].host == resources[0].host) host_thread_count += thread_counts[rank];
  }
  return std::max(thread_counts[0],
                  narrow<std::uint32_t>(std::min(host_thread_count, resources[0].cores.size())));
}

void print_shard_count(const Workload& workload) {
  const auto shard_count = std::ranges::count_if(
      workload.batches, [](const PlannedBatch& batch) { return !batch.subproblems.is_full(); });
  if (shard_count == 0) return;
  print_status_line(
      std::format("long batches are split by label into {}", format_count(shard_count, "shard")));
}

class Coordinator {
 public:
  Coordinator(Communicator& communicator, const RunOptions& options)
      : communicator_(communicator), options_(options) {}

  /// The phase of the run that involves the workers.
  void compute_cells(const RankResources& local_resources) {
    gather_resources(local_resources);
    Workload workload = plan_run();
    if (missing_count_ == 0) return;
    print_shard_count(workload);
    TrainerStates trainer_states;
    if (is_coordinator_dedicated(thread_counts_)) {
      run_in_background([&] {
        omp_set_num_threads(static_cast<int>(reader_thread_count_));
        trainer_states = pack_trainer_states(workload);
      });
    }
    throw_if_stopped();
    for (std::uint32_t rank = 1; rank < rank_count_; ++rank) {
      communicator_.send(rank, MessageTag::kStart, pack(thread_counts_[rank]));
    }
    communicator_.broadcast(workload);
    communicator_.broadcast(trainer_states);
    trainer_states.clear();
    Dispatcher dispatcher(communicator_, workload, missing_count_, thread_counts_);
    dispatcher.wait_until_idle();
    release_workers();
    outcome_.computed = dispatcher.wait_until_closed();
    outcome_.failed_count += outcome_.computed.failed_count;
    if (outcome_.computed.get_cell_count() < missing_count_) throw StopException();
  }

  void shut_down_workers() {
    release_workers();
    communicator_.finalize();
  }

  RunOutcome finish_run() {
    omp_set_num_threads(static_cast<int>(thread_counts_[0]));
    // This thread cannot reuse the other threads' free heap, which would raise the peak memory.
    malloc_trim(0);
    const std::uint64_t computed_count = outcome_.computed.get_cell_count();
    if (const auto notice = writer_->finish(computed_count)) {
      print_status_line("warning: " + *notice);
    }
    print_status_line(std::format("computed {} in {}; the results are in {}",
                                  format_count(computed_count, "cell"), format_elapsed_time(),
                                  outcome_.results_path.string()));
    return outcome_;
  }

  RunOutcome report_early_stop() {
    const std::uint64_t computed_count = outcome_.computed.get_cell_count();
    print_status_line(std::format(
        "stopped after {}{}; run the same command again to resume", format_elapsed_time(),
        missing_count_ == 0
            ? ", before any cell was computed"
            : std::format(" with {} computed and {} left", format_count(computed_count, "cell"),
                          missing_count_ - computed_count)));
    outcome_.is_interrupted = true;
    // Retried cells can fail again after every requeue, so only their success counts as progress.
    const ComputedCells& computed = outcome_.computed;
    outcome_.has_progress = computed.done_count > 0 ||
                            (!options_.should_retry_failed && computed.failed_count > 0) ||
                            (retried_count_ == 0 && computed.partial_count > 0);
    return outcome_;
  }

 private:
  void release_workers() {
    if (std::exchange(has_released_workers_, true)) return;
    for (std::uint32_t rank = 1; rank < rank_count_; ++rank) {
      communicator_.send(rank, MessageTag::kFinish);
    }
  }

  void gather_resources(const RankResources& local_resources) {
    std::vector<RankResources> resources(rank_count_, local_resources);
    for (std::uint32_t received_count = 1; received_count < rank_count_; ++received_count) {
      Message message = communicator_.wait_for_message();
      resources[message.source] = unpack<RankResources>(std::move(message.payload));
      communicator_.set_host(message.source, resources[message.source].host);
    }
    std::set<std::string> hosts;
    for (std::uint32_t rank = 0; rank < rank_count_; ++rank) {
      hosts.insert(resources[rank].host);
      if (resources[rank].build_id == local_resources.build_id) continue;
      throw InputError(std::format(
          "{} runs foldgrid {} and rank 0 runs {}; use one build for all ranks",
          communicator_.describe_rank(rank), resources[rank].build_id, local_resources.build_id));
    }
    Notices notices;
    thread_counts_ = choose_thread_counts(resources, options_.thread_count, notices);
    reader_thread_count_ = count_reader_threads(resources, thread_counts_);
    warn_about_idle_nodes(notices);
    options_.show_notices(notices);

    provenance_.hosts = {hosts.begin(), hosts.end()};
    provenance_.location.base_directory = options_.grid_options.base_directory.string();
    provenance_.rank_count = rank_count_;
    provenance_.thread_count = std::ranges::max(thread_counts_);
  }

  /// A batch script that starts foldgrid without a launcher uses only its first node.
  void warn_about_idle_nodes(Notices& notices) const {
    const std::uint32_t node_count = get_env_uint("SLURM_JOB_NUM_NODES").value_or(1);
    if (node_count == 1 || rank_count_ > 1 || get_env_uint("SLURM_STEP_ID")) return;
    notices.warn(std::format(
        "this job has {} nodes, but the run uses only one; start it with `srun --mpi=pmix`",
        node_count));
  }

  /// Acquires the lease before it reads the data, so that a second writer is rejected immediately.
  Workload plan_run() {
    const auto grid =
        read_interruptibly([path = options_.grid_path, options = options_.grid_options] {
          return read_grid(path, options);
        });
    outcome_.results_path = options_.results_path.empty() ? get_default_results_path(grid->name)
                                                          : options_.results_path;
    run_in_background([&] { writer_.emplace(outcome_.results_path); });
    const auto prepared_tasks = read_interruptibly([grid] { return prepare_all_tasks(*grid); });
    options_.show_notices(prepared_tasks->notices);

    Workload workload;
    run_in_background([&] {
      const RunPlan run_plan =
          writer_->begin(*grid, prepared_tasks->tasks, provenance_, options_.should_retry_failed);
      print_plan(*grid, run_plan);
      missing_count_ = run_plan.missing_count;
      retried_count_ = run_plan.retried_count;
      outcome_.failed_count = run_plan.failed_count;
      std::vector<Dataset> datasets;
      for (auto& task : prepared_tasks->tasks) datasets.push_back(std::move(task.features.dataset));
      prepared_tasks->tasks.clear();
      const Capacity capacity{rank_count_, std::ranges::max(thread_counts_)};
      workload = plan_workload(std::move(*grid), std::move(datasets), run_plan, capacity);
    });
    return workload;
  }

  void run_in_background(std::function<void()> function) {
    BackgroundTask task(thread_counts_[0], communicator_.get_wakeup_event(), std::move(function));
    while (!task.is_done()) communicator_.poll();
    task.join();
  }

  /// Reading can take minutes and has no side effects, so a stop request detaches it.
  template <class Reader, class Value = std::invoke_result_t<Reader>>
  std::shared_ptr<Value> read_interruptibly(const Reader& reader) {
    const auto value = std::make_shared<Value>();
    BackgroundTask task(reader_thread_count_, communicator_.get_wakeup_event(),
                        [value, reader] { *value = reader(); });
    for (; !task.is_done(); communicator_.poll()) {
      if (!is_stop_requested()) continue;
      task.detach();
      throw StopException();
    }
    task.join();
    return value;
  }

  void print_plan(const Grid& grid, const RunPlan& run_plan) const {
    for (const std::string& change : run_plan.changes) print_status_line(change);
    print_status_line(std::format(
        "{}: {} to compute, {} stored; {}, {} in total", grid.name,
        format_count(run_plan.missing_count, "cell"), run_plan.done_count + run_plan.failed_count,
        format_count(rank_count_, "rank"),
        format_count(std::ranges::fold_left(thread_counts_, 0U, std::plus()), "thread")));
    std::size_t resumed_count = 0;
    for (const auto& [task_index, partials] : run_plan.stored_partials)
      resumed_count += partials.size();
    if (resumed_count == 0) return;
    print_status_line(
        std::format("resuming {} from checkpoints", format_count(resumed_count, "cell")));
  }

  [[nodiscard]] std::string format_elapsed_time() const {
    const std::chrono::duration<double> elapsed_time =
        std::chrono::steady_clock::now() - start_time_;
    return format_duration(elapsed_time.count());
  }

  Communicator& communicator_;
  const RunOptions& options_;
  std::uint32_t rank_count_ = communicator_.get_rank_count();
  Provenance provenance_ = make_process_provenance(options_.command_line);
  std::chrono::steady_clock::time_point start_time_ = std::chrono::steady_clock::now();
  std::vector<std::uint32_t> thread_counts_;
  std::uint32_t reader_thread_count_ = 1;
  std::optional<Writer> writer_;
  std::size_t missing_count_ = 0;
  std::size_t retried_count_ = 0;
  bool has_released_workers_ = false;
  RunOutcome outcome_;
};

}  // namespace

RunOutcome run_coordinator(Communicator& communicator, const RankResources& resources,
                           const RunOptions& options) {
  Coordinator coordinator(communicator, options);
  std::exception_ptr failure;
  try {
    coordinator.compute_cells(resources);
  } catch (...) {
    failure = std::current_exception();
  }
  coordinator.shut_down_workers();
  try {
    if (failure) std::rethrow_exception(failure);
    return coordinator.finish_run();
  } catch (const StopException&) {
    return coordinator.report_early_stop();
  } catch (const std::system_error& error) {
    throw std::runtime_error(describe_exception(error));
  }
}

}  // namespace foldgrid
