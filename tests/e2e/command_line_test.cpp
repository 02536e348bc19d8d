#include <format>

#include "core/text.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(command_line_test)

/// What bash offers for the last of these words, which are written as in a script.
std::string list_completions(const std::string& arguments_text) {
  return ScratchDirectory().capture_output(std::format(R"sh(
    source <(foldgrid completion)
    COMP_WORDS=(foldgrid {})
    COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
    _foldgrid foldgrid "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
    printf %s "${{COMPREPLY[*]}}")sh",
                                                       arguments_text));
}

BOOST_AUTO_TEST_CASE(bash_completes_commands_options_and_choices) {
  BOOST_TEST(list_completions("ex") == "export explain");
  BOOST_TEST(list_completions("run grid.toml --ret") == "--retry-failed");
  BOOST_TEST(list_completions("report a.h5 --format l") == "latex");
  BOOST_TEST(list_completions("export a.h5 ''") == "metrics predictions");
  BOOST_TEST(list_completions("export a.h5 --by") == "--by-fold");
  BOOST_TEST(list_completions("export ''") == "");
  BOOST_TEST(list_completions("report a.h5 -o ''") == "");
}

BOOST_AUTO_TEST_CASE(every_command_has_examples_that_use_its_own_options) {
  const std::string commands = list_completions("''");
  BOOST_TEST(contains_substrings(commands, {"init", "predict"}));
  for (const std::string_view command : split_on_whitespace(commands)) {
    if (command.starts_with('-')) continue;
    const std::string help =
        ScratchDirectory().capture_output(std::format("foldgrid {} --help", command));
    const std::size_t footer_index = help.find("\nExamples:\n");
    BOOST_TEST_REQUIRE(footer_index != std::string::npos, command);
    const std::string_view options = std::string_view(help).substr(0, footer_index);
    const std::string_view examples = std::string_view(help).substr(footer_index);
    const std::string invocation = std::format("foldgrid {}", command);
    BOOST_TEST(contains_substrings(examples, {invocation}));
    for (const std::string_view line : split(examples, '\n')) {
      if (!line.contains(invocation)) continue;
      for (const std::string_view word : split_on_whitespace(line.substr(line.find(invocation)))) {
        if (word == "--" || word == "|") break;
        if (word.starts_with('-')) BOOST_TEST(contains_substrings(options, {word}));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(bad_usage_names_the_remedy) {
  const auto get_error = [](const std::string& arguments) {
    const CommandResult command_result = ScratchDirectory().run_script("foldgrid " + arguments);
    BOOST_TEST(command_result.status == 2, arguments);
    BOOST_TEST(command_result.out == "");
    return command_result.err;
  };
  BOOST_TEST(contains_substrings(get_error(""), {"Usage", "report"}));
  BOOST_TEST(
      contains_substrings(get_error("reprot a.h5"), {"error: unknown command", "mean \"report\""}));
  BOOST_TEST(
      contains_substrings(get_error("run a.toml --thread=2"), {"--thread ", "mean \"--threads\""}));
  BOOST_TEST(contains_substrings(get_error("run"), {"GRID is required", "foldgrid run --help"}));
  BOOST_TEST(
      contains_substrings(get_error("run a.toml b.toml"), {"b.toml", "foldgrid run --help"}));
  BOOST_TEST(contains_substrings(get_error("run a.toml --threads -1"),
                                 {"--threads", "non-negative integer"}));
}

BOOST_AUTO_TEST_CASE(bad_usage_is_reported_once_under_mpirun) {
  const CommandResult command_result =
      ScratchDirectory().run_script("mpirun -np 3 foldgrid run a.toml --thread 2");
  BOOST_TEST(command_result.status == 2);
  BOOST_TEST_REQUIRE(contains_substrings(command_result.err, {"unknown option"}));
  BOOST_TEST(command_result.err.find("unknown option") ==
             command_result.err.rfind("unknown option"));
}

BOOST_AUTO_TEST_CASE(an_installed_copy_runs_its_own_example) {
  const std::string output = ScratchDirectory().capture_output(R"sh(
    cmake --install "$BUILD" --prefix "$PWD/any prefix" >/dev/null
    PATH="$PWD/any prefix/bin:$PATH"
    test -x "any prefix/bin/foldgrid"
    test -x "any prefix/share/foldgrid/grids/fetch-data"
    source "any prefix/share/bash-completion/completions/foldgrid"
    complete -p foldgrid
    foldgrid --version
    foldgrid run "any prefix/share/foldgrid/grids/example.toml")sh");
  BOOST_TEST(contains_substrings(output, {"-F _foldgrid", "\nfoldgrid 0.", "majority"}));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
