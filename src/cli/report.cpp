#include <memory>

#include "cli/report_output.hpp"

namespace foldgrid {

Command make_report_command() {
  const auto arguments = std::make_shared<ReportArguments>();
  analysis::ReportOptions& options = arguments->options;
  std::vector<Option> cli_options{
      {"FILE", &arguments->file, "A results file; its run may still be active", true},
      {"--task", &options.task, "Only this task"},
      {"--select", &options.select, "Only the configs that match these comma-separated terms"},
      {"--baseline", &options.baseline, "Test every config against this one, not against the best"},
      {"--correction",
       &arguments->correction,
       "For a table's many comparisons: holm (default), or bh for Benjamini-Hochberg",
       false,
       {"holm", "bh", "benjamini-hochberg"}},
      {"--rows", &options.rows,
       "The row axis of a pivot table: features, task, learner, config or a parameter"},
      {"--columns", &options.columns, "The column axis of that table"},
      {"--table", &options.table, "Only this table, such as leaderboard or ablations"}};
  cli_options.append_range(arguments->make_common_options());

  return {.name = "report",
          .summary = "Rank the configs and report which differences are significant",
          .examples = {"foldgrid report results/example.h5",
                       "foldgrid report results/example.h5 -o report.html",
                       "foldgrid report results/example.h5 --select svm --baseline majority",
                       "foldgrid report results/example.h5 --rows features --columns ordering -o "
                       "table.tex"},
          .options = std::move(cli_options),
          .run = [arguments] { return arguments->write_document(analysis::make_report); }};
}

}  // namespace foldgrid
