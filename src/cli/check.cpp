#include <omp.h>

#include <algorithm>
#include <format>
#include <functional>
#include <memory>
#include <mutex>
#include <print>

#include "analysis/render/formats.hpp"
#include "cli/check_tables.hpp"
#include "cli/command.hpp"
#include "cli/max_cells.hpp"
#include "cli/model_memory.hpp"
#include "core/text.hpp"
#include "learn/learner.hpp"
#include "run/planner.hpp"

namespace foldgrid {
namespace {

struct CheckArguments {
  std::string grid;
  GridOptions grid_options;
  std::size_t thread_count = 0;
  bool should_list_configs = false;
};

template <class Item>
std::size_t get_byte_size(const std::vector<Item>& items) {
  return items.size() * sizeof(Item);
}

template <class Item>
std::size_t get_byte_size(const RaggedArray<Item>& rows) {
  return get_byte_size(rows.items) + get_byte_size(rows.offsets);
}

std::size_t compute_dataset_bytes(const Dataset& dataset) {
  std::size_t bytes = get_byte_size(dataset.gold) + get_byte_size(dataset.parts);
  for (const auto& repeat : dataset.folds.assignments) bytes += get_byte_size(repeat);
  for (const auto& type : dataset.types)
    bytes += get_byte_size(type.rows) + get_byte_size(type.values);
  return bytes;
}

/// The memory that the rank which reads `task` needs in addition to its dataset.
std::size_t estimate_input_bytes(const Task& task) {
  constexpr std::size_t kBytesPerString = 64;
  const Corpus& corpus = task.fields.corpus;
  std::size_t bytes = kBytesPerString * (corpus.strings.size() + task.instances.size()) +
                      get_byte_size(corpus.heads) * (1 + corpus.columns.size()) +
                      get_byte_size(task.fields.sparse_rows.items);
  for (const auto& [name, column] : task.fields.columns) bytes += get_byte_size(column);
  for (const InputFile& input : task.inputs) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(input.path, error);
    if (!error) bytes += size;
  }
  return bytes;
}

/// The resident code and buffers of foldgrid and its libraries.
constexpr std::size_t kProcessBytes = 20'000'000;

/// The running maxima of the cells in progress, and their copies for checkpoints.
std::size_t estimate_partial_bytes(const Dataset& dataset, std::size_t cell_count,
                                   Capacity capacity) {
  constexpr std::size_t kTypicalBatchSize = 64;
  return 2 * kPartialBytesPerInstance * get_test_indices(dataset.folds, {}).size() *
         std::min(cell_count, kTypicalBatchSize * capacity.threads_per_rank);
}

/// The sums over the tasks checked so far.
struct GridTotals {
  Capacity capacity;
  std::size_t config_count = 0;
  std::size_t cell_count = 0;
  std::size_t dataset_bytes = 0;
  std::size_t learner_bytes = 0;
  std::size_t partial_bytes = 0;
  /// By task, in any order.
  std::vector<std::size_t> input_bytes;
  std::vector<WorkEstimate> work_estimates;

  void add(const GridTask& task, const PreparedTask& prepared_task) {
    const Dataset& dataset = prepared_task.features.dataset;
    config_count += task.configs.size();
    cell_count += task.configs.size() * dataset.folds.count * dataset.folds.get_repeat_count();
    dataset_bytes += compute_dataset_bytes(dataset);
    input_bytes.push_back(estimate_input_bytes(*prepared_task.task));
    for (const Learner& learner : get_learners()) {
      if (learner.estimate_memory_bytes == nullptr || task.configs.count_configs(learner) == 0)
        continue;
      learner_bytes += learner.estimate_memory_bytes(dataset, capacity);
      if (learner.estimate_subproblem_costs == nullptr) continue;
      const std::size_t split_count =
          std::size_t{dataset.folds.count} * dataset.folds.get_repeat_count();
      partial_bytes = std::max(
          partial_bytes, estimate_partial_bytes(
                             dataset, task.configs.count_configs(learner) * split_count, capacity));
    }
  }

  /// Each thread reads one task at a time.
  [[nodiscard]] std::size_t estimate_reading_bytes() const {
    std::vector<std::size_t> largest_sizes(
        std::min<std::size_t>(capacity.threads_per_rank, input_bytes.size()));
    std::ranges::partial_sort_copy(input_bytes, largest_sizes, std::greater());
    return std::ranges::fold_left(largest_sizes, 0UZ, std::plus());
  }

  [[nodiscard]] std::string format_job_size() const {
    const std::size_t thread_count = count_usable_threads(work_estimates);
    const std::size_t threads_per_rank =
        std::min<std::size_t>(capacity.threads_per_rank, thread_count);
    return std::format("Job size: the grid can keep about {} busy, such as {} of {}.\n",
                       format_count(thread_count, "thread"),
                       format_count(thread_count / threads_per_rank, "rank"),
                       format_count(threads_per_rank, "thread"));
  }

  [[nodiscard]] std::string format_summary() const {
    const std::size_t plan_bytes = 60 * config_count + 4 * cell_count;
    // A resumed run keeps both the previous catalog and the new one in memory.
    const std::size_t metadata_bytes = 2 * (140 * config_count + 24 * cell_count);
    return std::format(
        "In all: {} and {}.\n{}Memory: about {} per rank with {} ({} of it evidence),\nand {} more "
        "on the rank that reads the data.\n",
        format_count(config_count, "config"), format_count(cell_count, "cell"), format_job_size(),
        format_megabytes(kProcessBytes + dataset_bytes + learner_bytes + partial_bytes +
                         plan_bytes),
        format_count(capacity.threads_per_rank, "thread"), format_megabytes(dataset_bytes),
        format_megabytes(estimate_reading_bytes() + metadata_bytes));
  }
};

ExitStatus check_grid(const CheckArguments& arguments) {
  const Grid grid = read_grid(arguments.grid, arguments.grid_options);
  const std::size_t thread_count =
      arguments.thread_count == 0 ? omp_get_max_threads() : arguments.thread_count;
  GridTotals totals{{.threads_per_rank = narrow<std::uint32_t>(thread_count)}};
  analysis::ReportDocument document;
  Notices notices;
  document.sections.resize(grid.tasks.size());
  std::vector<std::string> model_memory_lines(grid.tasks.size());
  std::mutex mutex;
  prepare_tasks(grid, notices, [&](std::size_t index, PreparedTask prepared_task) {
    const GridTask& task = grid.tasks[index];
    document.sections[index] = describe_task(task, prepared_task, arguments.should_list_configs);
    const Dataset& dataset = prepared_task.features.dataset;
    model_memory_lines[index] = describe_model_memory(
        task, dataset, totals.capacity,
        kProcessBytes + compute_dataset_bytes(dataset) + estimate_input_bytes(*prepared_task.task));
    std::unique_lock lock(mutex);
    totals.add(task, prepared_task);
    lock.unlock();
    const WorkEstimate work =
        estimate_work(std::move(prepared_task.features.dataset), task.configs);
    lock.lock();
    totals.work_estimates.push_back(work);
  });
  check_grid_size(grid, static_cast<double>(totals.config_count),
                  static_cast<double>(totals.cell_count));
  std::print("{}\n{}{}", analysis::render_text(document), totals.format_summary(),
             join_strings(model_memory_lines, ""));
  std::fflush(stdout);
  print_notices(notices);
  return ExitStatus::kSuccess;
}

}  // namespace

Command make_check_command() {
  const auto arguments = std::make_shared<CheckArguments>();
  return {
      .name = "check",
      .summary = "Validate a grid and its data, and summarize the run without starting it",
      .examples = {"foldgrid check grids/example.toml",
                   "foldgrid check grids/example.toml --configs --threads 32"},
      .options = {{"GRID", &arguments->grid, "The grid file", true},
                  {"--configs", &arguments->should_list_configs, "List the name of every config"},
                  {"--threads", &arguments->thread_count,
                   "Threads per rank, for the job size and the memory (default: this machine's)"},
                  make_max_cells_option(arguments->grid_options.max_cells)},
      .run = [arguments] { return check_grid(*arguments); }};
}

}  // namespace foldgrid
