#include "cli/export.hpp"

#include <cerrno>
#include <cstdio>
#include <format>
#include <memory>
#include <ranges>
#include <system_error>

#include "cli/command.hpp"
#include "core/suggest.hpp"
#include "grid/select.hpp"
#include "store/records.hpp"

namespace foldgrid {
namespace {

struct ExportArguments {
  std::string file;
  std::string table;
  std::string select_terms;
  std::string task;
  bool is_by_fold = false;
};

std::vector<ConfigRef> select_exported_configs(const Results& results,
                                               const ExportArguments& arguments) {
  std::vector<std::string> task_names;
  std::vector<ConfigRef> candidates;
  for (std::uint32_t task = 0; task < results.get_tasks().size(); ++task) {
    const TaskRecord& record = results.get_tasks()[task];
    task_names.push_back(record.name);
    if (!arguments.task.empty() && arguments.task != record.name) continue;
    for (std::uint32_t config = 0; config < record.configs.size(); ++config) {
      candidates.push_back({task, config});
    }
  }
  if (candidates.empty()) {
    throw InputError({arguments.file}, std::format("unknown task \"{}\" ({})", arguments.task,
                                                   suggest_name(arguments.task, task_names)));
  }
  if (arguments.select_terms.empty()) return candidates;

  const auto get_candidate = [&](std::size_t i) {
    return results.get_tasks()[candidates[i].task_index].to_candidate(candidates[i].config_index);
  };
  const ConfigCandidates configs{candidates.size(), get_candidate};
  const std::vector<std::size_t> indices = select_configs(configs, arguments.select_terms);
  // Without a match, this throws an error that lists the nearest configs.
  if (indices.empty()) select_unique_config(configs, arguments.select_terms);
  return {std::from_range, std::views::transform(indices, [&](auto i) { return candidates[i]; })};
}

void warn_of_incomplete_configs(const Results& results, std::span<const ConfigRef> configs,
                                const ExportArguments& arguments) {
  Notices notices;
  for (const ConfigRef config : configs) {
    const CellStateCounts cells = CellStateCounts().add(results.get_cells(config));
    if (cells.done_count == cells.get_total()) continue;
    const char* description =
        arguments.table == "metrics" ? "configs that are not complete, as the status column shows"
        : cells.missing_count + cells.failed_count > 0
            ? "incomplete configs, whose missing and failed cells have no rows"
            : "configs with cells that did not converge";
    notices.count(description,
                  results.get_tasks()[config.task_index].configs.get_text(config.config_index));
  }
  print_notices(notices);
}

ExitStatus run_export(const ExportArguments& arguments) {
  const Results results(arguments.file);
  const std::vector<ConfigRef> configs = select_exported_configs(results, arguments);
  warn_of_incomplete_configs(results, configs, arguments);
  if (arguments.table == "metrics") {
    export_metrics(results, configs, arguments.is_by_fold);
  } else {
    export_predictions(results, configs);
  }
  return ExitStatus::kSuccess;
}

}  // namespace

void write_stdout(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

Command make_export_command() {
  const auto arguments = std::make_shared<ExportArguments>();
  return {
      .name = "export",
      .summary = "Print a results file's metrics or predictions as TSV",
      .examples = {"foldgrid export results/example.h5 metrics > metrics.tsv",
                   "foldgrid export results/example.h5 metrics --select svm --by-fold",
                   "foldgrid export results/example.h5 predictions --select svm,c=1,features=all"},
      .options =
          {{"FILE", &arguments->file, "A results file", true},
           {"TABLE", &arguments->table, "The table to print", true, {"metrics", "predictions"}},
           {"--select", &arguments->select_terms,
            "Only the configs that match all these comma-separated terms"},
           {"--task", &arguments->task, "Only this task"},
           {"--by-fold", &arguments->is_by_fold, "A row of metrics per repeat and fold"}},
      .run = [arguments] { return run_export(*arguments); }};
}

}  // namespace foldgrid
