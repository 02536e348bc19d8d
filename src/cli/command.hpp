#pragma once

#include <cstddef>
#include <functional>
#include <print>
#include <string>
#include <variant>
#include <vector>

#include "core/notices.hpp"

namespace foldgrid {

enum class ExitStatus { kSuccess = 0, kFailure = 1, kInvalidInput = 2, kStoppedEarly = 75 };

/// An option ("-o,--output") or a positional argument ("GRID"), and the variable that it sets.
struct Option {
  std::string names;
  std::variant<bool*, std::size_t*, double*, std::string*, std::vector<std::string>*> target;
  std::string help;
  bool is_required = false;
  std::vector<std::string> choices;
};

/// A command's interface, described without CLI11, which is slow to compile. `run` owns the
/// variables that the options point to.
struct Command {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;
  std::vector<Option> options;
  std::function<ExitStatus()> run;
};

/// Prints each line as a warning on standard error.
inline void print_notices(const Notices& notices) {
  for (const std::string& line : notices.format_lines()) std::print(stderr, "warning: {}\n", line);
}

Command make_init_command();
Command make_check_command();
Command make_run_command();
Command make_submit_command();
Command make_status_command();
Command make_report_command();
Command make_compare_command();
Command make_export_command();
Command make_import_command();
Command make_features_command();
Command make_sentences_command();
Command make_explain_command();
Command make_train_command();
Command make_predict_command();
/// Prints a bash completion script for `commands` and for itself.
Command make_completion_command(std::vector<Command> commands);

}  // namespace foldgrid
