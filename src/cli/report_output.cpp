#include "cli/report_output.hpp"

#include <unistd.h>

#include <cstdio>
#include <print>
#include <set>

#include "analysis/document/presentation.hpp"
#include "analysis/render/formats.hpp"
#include "core/atomic_file.hpp"
#include "store/output_guard.hpp"

namespace foldgrid {
namespace {

/// CSV cannot represent findings or notes, so their warnings go to standard error.
void print_csv_warnings(const analysis::ReportDocument& document) {
  for (const analysis::Finding& finding : document.findings) {
    if (finding.is_warning) std::print(stderr, "warning: {}\n", analysis::to_text(finding));
  }
  std::set<std::string> truncated_table_ids;
  for (const analysis::Section& section : document.sections) {
    for (const auto& table : analysis::list_tables(section, analysis::Audience::kMachine)) {
      if (table.is_truncated) truncated_table_ids.insert(table.id);
    }
  }
  for (const std::string& id : truncated_table_ids) {
    std::print(stderr, "warning: the table \"{}\" is truncated; increase --top for more rows\n",
               id);
  }
}

}  // namespace

std::vector<Option> ReportArguments::make_common_options() {
  std::vector<std::string> test_names;
  test_names.reserve(analysis::kMcnemarForms.size());
  for (const auto& form : analysis::kMcnemarForms) test_names.emplace_back(form.name);
  return {{"--format", &format, "Default: what the extension of -o implies, else text", false,
           analysis::list_format_names()},
          {"-o,--output", &output, "Write to this file instead of standard output"},
          {"--metric", &options.metric,
           "accuracy (default), macro-f1, or with a sense map mixed or coarse"},
          {"--test", &test, "The form of McNemar's test (default: exact)", false, test_names},
          {"--cv-correction",
           &cv_correction,
           "The correction for overlapping training sets: variance (default) or none",
           false,
           {"variance", "none"}},
          {"--top", &max_rows,
           "Maximum rows per table (default: 60; in CSV and JSON 1000); 0 for all"}};
}

ExitStatus ReportArguments::write_document(const MakeDocument& make_document) {
  const bool is_stdout = output.empty() || output == "-";
  if (!is_stdout) {
    check_text_output(output);
    check_output_is_not_recorded_input(output, file);
  }
  const analysis::Format output_format = analysis::find_format(format, output);
  options.audience = output_format.audience;
  if (max_rows == kUnsetMaxRows) {
    const bool is_machine_readable = output_format.audience == analysis::Audience::kMachine;
    max_rows = is_machine_readable ? analysis::kDefaultMachineRows : analysis::kDefaultHumanRows;
  }
  options.top = max_rows == 0 ? SIZE_MAX : max_rows;
  options.family.mcnemar =
      *std::ranges::find(analysis::kMcnemarForms, test, &analysis::McnemarForm::name);
  if (cv_correction == "none") options.family.cv_correction = analysis::CvCorrection::kNone;
  if (correction != "holm") options.family.correction = analysis::Correction::kBenjaminiHochberg;

  const analysis::ReportDocument document = make_document(Results(file), options);
  std::string text = output_format.render(document);
  if (output_format.name == "csv") print_csv_warnings(document);
  if (is_stdout) {
    // Repeats the findings, as the start of a long report scrolls out of the terminal.
    if (output_format.name == "text" && isatty(STDOUT_FILENO) != 0 && !document.findings.empty()) {
      text += '\n' + analysis::render_text({.title = "In short", .findings = document.findings});
    }
    std::fwrite(text.data(), 1, text.size(), stdout);
  } else {
    write_file_atomically(output, text);
  }
  return ExitStatus::kSuccess;
}

}  // namespace foldgrid
