#include <format>
#include <print>
#include <string_view>
#include <utility>

#include "cli/command.hpp"
#include "core/text.hpp"

namespace foldgrid {
namespace {

/// If the function returns no candidate, `-o default` makes bash complete file names.
constexpr std::string_view kCompletionScript =
    R"sh(# Bash completion for foldgrid, as `foldgrid completion` prints it.
_foldgrid() {{
  local words='' context="$COMP_CWORD $3 "
  [[ $2 != -* ]] || context=flag
  if ((COMP_CWORD == 1)); then
    words='{} --help --version'
  else
    case "${{COMP_WORDS[1]}} $context" in
{}    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _foldgrid foldgrid
)sh";

/// The `case` branches of `command`. The pattern is "COMMAND flag" for an argument that starts with
/// a dash, and otherwise "COMMAND INDEX PREVIOUS_ARGUMENT ", where the first INDEX is 2.
std::string format_completion_cases(const Command& command) {
  std::string cases;
  const auto add_case = [&](std::string_view pattern, const auto& candidates) {
    if (candidates.empty()) return;
    cases += std::format("      '{} '{}) words='{}' ;;\n", command.name, pattern,
                         join_strings(candidates, " "));
  };
  std::vector<std::string_view> flags{"--help"};
  int argument_index = 1;
  for (const Option& option : command.options) {
    if (!option.names.starts_with('-')) {
      add_case(std::format("'{} '*", ++argument_index), option.choices);
      continue;
    }
    for (const std::string_view flag : split(option.names, ',')) {
      flags.push_back(flag);
      add_case(std::format("*' {} '", flag), option.choices);
    }
  }
  add_case("flag", flags);
  return cases;
}

}  // namespace

Command make_completion_command(std::vector<Command> commands) {
  Command completion{.name = "completion",
                     .summary = "Print a script that makes bash complete commands and options",
                     .examples = {"source <(foldgrid completion)"}};
  commands.push_back(completion);
  completion.run = [all_commands = std::move(commands)] {
    std::vector<std::string_view> names;
    std::string cases;
    for (const Command& command : all_commands) {
      names.push_back(command.name);
      cases += format_completion_cases(command);
    }
    std::print(kCompletionScript, join_strings(names, " "), cases);
    return ExitStatus::kSuccess;
  };
  return completion;
}

}  // namespace foldgrid
