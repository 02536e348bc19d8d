#include <algorithm>
#include <array>
#include <format>
#include <limits>
#include <memory>
#include <numeric>

#include "cli/command.hpp"
#include "cli/export.hpp"
#include "cli/feature_lines.hpp"
#include "cli/max_cells.hpp"
#include "cli/tsv.hpp"
#include "core/atomic_file.hpp"
#include "core/file_identity.hpp"
#include "core/parallel.hpp"
#include "feature/fold_transform.hpp"
#include "grid/input_files.hpp"
#include "grid/task_block.hpp"
#include "store/output_guard.hpp"

namespace foldgrid {
namespace {

constexpr std::string_view kInstanceHeader = "task\tid\tgroup\tfold\tgold";

struct FeaturesArguments {
  static constexpr std::size_t kNoFold = std::numeric_limits<std::size_t>::max();

  std::string grid;
  GridOptions grid_options;
  std::string task;
  std::string format = "tsv";
  std::size_t repeat = 0;
  std::size_t fold = kNoFold;
  std::string role;
  std::string rows_file;
};

/// A task and the instances that the arguments select.
struct SelectedInstances {
  const GridTask* task = nullptr;
  PreparedTask prepared_task;
  std::uint32_t repeat = 0;
  std::vector<std::uint32_t> instances;

  /// Appends the cells of `kInstanceHeader`.
  void append_cells(std::string& line, std::size_t instance) const {
    append_tsv_cell(line, task->spec.name);
    append_id_cells(line += '\t', prepared_task.task->instances, instance);
    const FoldId fold = prepared_task.task->folds.assignments[repeat][instance];
    line += fold == kNeverTested ? "train" : std::to_string(to_index(fold));
    append_gold_cell(line += '\t', prepared_task.task->instances, instance);
  }
};

/// The split that `arguments` select, or the only split of a fixed test set; else nullopt.
std::optional<Split> select_split(const FeaturesArguments& arguments, const Folds& folds,
                                  const std::string& task) {
  const bool has_fold = arguments.fold != FeaturesArguments::kNoFold;
  if (arguments.repeat >= folds.get_repeat_count() || (has_fold && arguments.fold >= folds.count)) {
    throw InputError(
        std::format("task \"{}\" has the repeats 0 to {} and the folds 0 to {}; choose "
                    "--repeat and --fold among them",
                    task, folds.get_repeat_count() - 1, folds.count - 1));
  }
  if (arguments.role.empty() ? has_fold : !has_fold && folds.count > 1) {
    throw InputError("--fold and --role must be used together, as in --fold 0 --role train");
  }
  if (!has_fold && folds.count > 1) return std::nullopt;
  return Split{narrow<std::uint32_t>(arguments.repeat),
               narrow<FoldId>(has_fold ? arguments.fold : 0)};
}

SelectedInstances select_task_instances(const FeaturesArguments& arguments, const Grid& grid,
                                        const GridTask& task, Notices& notices) {
  SelectedInstances selection{&task, prepare_task(grid, task, notices)};
  const Dataset& dataset = selection.prepared_task.features.dataset;
  const std::optional<Split> split = select_split(arguments, dataset.folds, task.spec.name);
  selection.repeat = narrow<std::uint32_t>(arguments.repeat);
  if (split) {
    refit_task_features(task, *split, 1, selection.prepared_task);
  } else if (has_type_to_refit(dataset)) {
    notices.warn(std::format(
        "task \"{}\": in this listing, bins and number are fitted on every fold's test instances "
        "too; to evaluate another system, give it each fold with --fold and --role",
        task.spec.name));
  }
  if (arguments.role.empty()) {
    selection.instances.resize(dataset.size());
    std::ranges::iota(selection.instances, 0U);
  } else if (arguments.role == "test") {
    selection.instances = get_test_indices(dataset.folds, *split);
  } else {
    selection.instances = get_training_instances(dataset, *split);
  }
  return selection;
}

/// Formats blocks of lines in parallel, so `append_line` must be thread-safe.
template <class AppendLine>
void print_instance_lines(std::span<const std::uint32_t> instances, AppendLine append_line) {
  constexpr std::size_t kLinesPerBlock = 512;
  constexpr std::size_t kBlockCount = 32;
  std::vector<std::string> blocks(kBlockCount);
  for (std::size_t offset = 0; offset < instances.size(); offset += kBlockCount * kLinesPerBlock) {
    parallel_for(kBlockCount, [&](std::size_t block) {
      // A local variable avoids false sharing between adjacent elements of `blocks`.
      std::string lines = std::move(blocks[block]);
      lines.clear();
      const std::size_t first_index = offset + block * kLinesPerBlock;
      for (std::size_t i = first_index;
           i < std::min(first_index + kLinesPerBlock, instances.size()); ++i) {
        append_line(lines, instances[i]);
        lines += '\n';
      }
      blocks[block] = std::move(lines);
    });
    for (const std::string& lines : blocks) write_stdout(lines);
  }
}

void print_features_tsv(std::span<const GridTask> tasks,
                        std::span<const SelectedInstances> selections) {
  constexpr std::array<std::string_view, 6> kReservedColumns{"task", "id",   "group",
                                                             "fold", "gold", "split_by"};
  const std::vector<std::string> type_names = list_type_names(tasks);
  const bool has_parts = std::ranges::any_of(selections, [](const SelectedInstances& selection) {
    return !selection.prepared_task.task->instances.parts.empty();
  });
  std::string header(kInstanceHeader);
  for (const std::string& type : type_names) {
    // A type name cannot contain "=", so the prefixed name is unique.
    header += std::ranges::contains(kReservedColumns, type) ? "\ttype=" : "\t";
    append_tsv_cell(header, type);
  }
  write_stdout(header + (has_parts ? "\tsplit_by\n" : "\n"));

  for (const SelectedInstances& selection : selections) {
    const Instances& instances = selection.prepared_task.task->instances;
    const EvidenceFormatter evidence(*selection.task, selection.prepared_task, type_names);
    print_instance_lines(selection.instances, [&](std::string& line, std::size_t i) {
      selection.append_cells(line, i);
      evidence.append(line, i);
      if (has_parts) line += '\t';
      if (!instances.parts.empty())
        append_tsv_cell(line, instances.part_names[to_index(instances.parts[i])]);
    });
  }
}

void write_libsvm_rows_file(const std::string& path, const SelectedInstances& selection,
                            const LibsvmFormatter& formatter) {
  std::string text = std::format("{}\tlabel\n", kInstanceHeader);
  for (const std::uint32_t instance : selection.instances) {
    selection.append_cells(text, instance);
    text += std::format("\t{}\n", formatter.get_label_number(instance));
  }
  write_file_atomically(path, text);
}

void check_rows_file(const std::string& path, const Grid& grid) {
  check_text_output(path);
  check_output_is_not_input(path, list_input_files(grid));
  if (read_file_stamp(path) && is_same_file(path, "/dev/stdout")) {
    throw InputError({path}, "standard output goes to this file too; set --rows to another path");
  }
}

ExitStatus print_features(const FeaturesArguments& arguments) {
  const bool is_libsvm = arguments.format == "libsvm";
  if (!is_libsvm && !arguments.rows_file.empty()) {
    throw InputError("--rows requires --format libsvm; the TSV output already has the ids");
  }
  const Grid grid = read_grid(arguments.grid, arguments.grid_options);
  if (!arguments.rows_file.empty()) check_rows_file(arguments.rows_file, grid);
  std::span<const GridTask> tasks = grid.tasks;
  if (is_libsvm || !arguments.task.empty()) tasks = {&find_task(grid, arguments.task), 1};

  Notices notices;
  std::vector<SelectedInstances> selections;
  for (const GridTask& task : tasks) {
    selections.push_back(select_task_instances(arguments, grid, task, notices));
  }
  print_notices(notices);

  if (is_libsvm) {
    const LibsvmFormatter formatter(selections.front().prepared_task.features.dataset);
    print_instance_lines(selections.front().instances,
                         [&](std::string& line, std::size_t i) { formatter.append(line, i); });
    if (!arguments.rows_file.empty() && std::fflush(stdout) == 0)
      write_libsvm_rows_file(arguments.rows_file, selections.front(), formatter);
  } else {
    print_features_tsv(tasks, selections);
  }
  return ExitStatus::kSuccess;
}

}  // namespace

Command make_features_command() {
  const auto arguments = std::make_shared<FeaturesArguments>();
  return {
      .name = "features",
      .summary = "Print each instance with its fold and evidence, for another system to use",
      .examples = {"foldgrid features grids/example.toml > instances.tsv",
                   "foldgrid features grids/example.toml --format libsvm --rows rows.tsv > all.svm",
                   "foldgrid features grids/example.toml --format libsvm --fold 0 --role train"},
      .options = {{"GRID", &arguments->grid, "The grid file", true},
                  {"--task", &arguments->task, "Only this task; libsvm takes one task at a time"},
                  {"--format", &arguments->format, "Default: tsv", false, {"tsv", "libsvm"}},
                  {"--repeat", &arguments->repeat, "The repeat whose folds to print (default: 0)"},
                  {"--fold", &arguments->fold, "The fold that --role refers to, from 0"},
                  {"--role",
                   &arguments->role,
                   "Only the training or test instances of --fold",
                   false,
                   {"train", "test"}},
                  {"--rows", &arguments->rows_file,
                   "With libsvm, write each line's id, fold and label to this TSV file"},
                  make_max_cells_option(arguments->grid_options.max_cells)},
      .run = [arguments] { return print_features(*arguments); }};
}

}  // namespace foldgrid
