#include <CLI/CLI.hpp>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <format>
#include <system_error>

#include "cli/command.hpp"
#include "core/error.hpp"
#include "core/suggest.hpp"
#include "core/text.hpp"
#include "core/version.hpp"
#include "run/resources.hpp"

namespace foldgrid {
namespace {

std::vector<Command> make_commands() {
  std::vector commands{make_init_command(),     make_check_command(),     make_run_command(),
                       make_submit_command(),   make_status_command(),    make_report_command(),
                       make_compare_command(),  make_export_command(),    make_import_command(),
                       make_features_command(), make_sentences_command(), make_explain_command(),
                       make_train_command(),    make_predict_command()};
  commands.push_back(make_completion_command(commands));
  return commands;
}

/// CLI11 would wrap -1 around to a large unsigned value, and parse 010 as octal.
std::string normalize_count_argument(const std::string& text) {
  const auto count = parse_integer(text);
  if (count && *count >= 0) return std::to_string(*count);
  throw CLI::ValidationError(std::format("\"{}\" is not a non-negative integer", text));
}

void add_option(CLI::App& app, const Option& option) {
  CLI::Option* cli_option = std::visit(
      [&]<class Value>(Value* target) {
        if constexpr (std::is_same_v<Value, bool>) {
          return app.add_flag(option.names, *target, option.help);
        } else if constexpr (std::is_same_v<Value, std::size_t>) {
          return app.add_option(option.names, *target, option.help)
              ->transform(normalize_count_argument);
        } else {
          return app.add_option(option.names, *target, option.help);
        }
      },
      option.target);
  cli_option->required(option.is_required);
  if (!option.choices.empty()) cli_option->check(CLI::IsMember(option.choices));
}

void add_command(CLI::App& app, const Command& command) {
  CLI::App& subcommand = *app.add_subcommand(command.name, command.summary);
  for (const Option& option : command.options) add_option(subcommand, option);
  subcommand.footer("Examples:\n  " + join_strings(command.examples, "\n  "));
}

/// The cause of a parse error, and its remedy.
std::string describe_usage_error(const CLI::App& app, const CLI::ParseError& error) {
  std::vector<std::string> valid_names;
  if (app.get_subcommands().empty()) {
    if (app.remaining().empty()) return error.what();
    for (const CLI::App* command : app.get_subcommands({}))
      valid_names.push_back(command->get_name());
    const std::string name = app.remaining().front();
    return std::format("unknown command \"{}\" ({})", name, suggest_name(name, valid_names));
  }
  const CLI::App& command = *app.get_subcommands().front();
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) valid_names.push_back("--" + name);
  }
  for (const std::string& argument : command.remaining()) {
    if (!argument.starts_with("--") || argument == "--") continue;
    const std::string_view flag = split(argument, '=').front();
    return std::format("unknown option {} ({})", flag, suggest_name(flag, valid_names));
  }
  return std::format("{}; see `foldgrid {} --help`", error.what(), command.get_name());
}

ExitStatus dispatch_command(int argc, char** argv) {
  CLI::App app("Runs a grid of experiments and reports which differences are significant.",
               "foldgrid");
  const std::string version =
      std::format("foldgrid {} {}", get_program_version(), get_program_commit());
  app.set_version_flag("--version", std::string(trim(version)));
  app.require_subcommand(0, 1);
  const std::vector<Command> commands = make_commands();
  for (const Command& command : commands) add_command(app, command);
  app.footer("foldgrid COMMAND --help gives a command's options and examples.");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return ExitStatus::kSuccess;
  } catch (const CLI::ParseError& error) {
    // Launchers kill all ranks when one fails, possibly before rank 0 has printed the error.
    // Processes of any other command are independent, so each reports its own error.
    const bool is_collective = app.got_subcommand("run") || app.get_subcommands().empty();
    if (is_collective && detect_launch().rank != 0) return ExitStatus::kSuccess;
    throw InputError(describe_usage_error(app, error));
  }
  for (const Command& command : commands) {
    if (!app.got_subcommand(command.name)) continue;
    const ExitStatus status = command.run();
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
    }
    return status;
  }
  std::fputs(app.help().c_str(), stderr);
  return ExitStatus::kInvalidInput;
}

int report_fatal_error(const char* message, ExitStatus status) {
  std::fprintf(stderr, "error: %s\n", message);
  return static_cast<int>(status);
}

}  // namespace
}  // namespace foldgrid

int main(int argc, char** argv) {
  using foldgrid::ExitStatus;
  // A write that exceeds `ulimit -f` then returns an error instead of killing the process.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return static_cast<int>(foldgrid::dispatch_command(argc, argv));
  } catch (const foldgrid::InputError& error) {
    return foldgrid::report_fatal_error(error.what(), ExitStatus::kInvalidInput);
  } catch (const std::bad_alloc&) {
    return foldgrid::report_fatal_error(
        "out of memory; `foldgrid check` estimates what a grid needs", ExitStatus::kFailure);
  } catch (const std::exception& error) {
    return foldgrid::report_fatal_error(error.what(), ExitStatus::kFailure);
  }
}
