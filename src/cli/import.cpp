#include "store/import/import.hpp"

#include <memory>
#include <print>

#include "cli/command.hpp"
#include "cli/tsv.hpp"
#include "core/process.hpp"
#include "core/text.hpp"
#include "metric/scores.hpp"

namespace foldgrid {
namespace {

struct ImportArguments {
  std::string file;
  std::string predictions;
  std::string task;
};

ExitStatus run_import(const ImportArguments& arguments) {
  Notices notices;
  const ImportOutcome outcome =
      import_predictions({arguments.file, arguments.predictions, arguments.task,
                          make_process_provenance(get_command_line()), unescape_tsv},
                         notices);
  if (outcome.backup_path) {
    notices.warn(
        "an earlier import of the same name was replaced; the previous results are kept in " +
        outcome.backup_path->string());
  }
  print_notices(notices);
  for (const ImportedSystem& system : outcome.systems) {
    std::print("imported {} into task {}: {}, {:.2f}% right\n", system.name, system.task_name,
               format_count(system.tested_count, "prediction"),
               100 * compute_ratio(system.correct_count, system.tested_count));
  }
  return ExitStatus::kSuccess;
}

}  // namespace

Command make_import_command() {
  const auto arguments = std::make_shared<ImportArguments>();
  return {
      .name = "import",
      .summary = "Add another system's predictions to a results file, or create one from them",
      .examples = {"foldgrid import results/example.h5 bert.tsv",
                   "foldgrid import new.h5 two-systems-with-gold.csv --task sentiment"},
      .options = {{"FILE", &arguments->file, "A results file; created if it does not exist", true},
                  {"PREDICTIONS", &arguments->predictions,
                   "A table with the columns config, id and predicted, and gold for a new FILE; "
                   "task, repeat, fold and group are optional",
                   true},
                  {"--task", &arguments->task, "The task, for a table without a task column"}},
      .run = [arguments] { return run_import(*arguments); }};
}

}  // namespace foldgrid
