#include "core/process.hpp"

#include <cstdlib>

#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(process_test)

BOOST_AUTO_TEST_CASE(any_text_is_passed_as_one_argument_with_or_without_a_shell) {
  for (const std::string text : {"", "a b", "it's", "$(false)`false`", "\\\n\"*", "~", "名前#;&"}) {
    const std::vector<std::string> command{"printf", "[%s]", text};
    BOOST_TEST(run_program(command).output == "[" + text + "]");
    BOOST_TEST(run_program({"sh", "-c", format_shell_command(command)}).output == "[" + text + "]");
  }
}

BOOST_AUTO_TEST_CASE(exit_statuses_match_those_of_a_shell) {
  BOOST_TEST(run_program({"sh", "-c", "exit 3"}).status == 3);
  BOOST_TEST(run_program({"sh", "-c", "kill -KILL $$"}).status == 128 + 9);
  BOOST_TEST(run_program({"/dev/null"}, {.should_merge_stderr = true}).status == 126);
  const ProgramResult not_found_result =
      run_program({"/no/such/program"}, {.should_merge_stderr = true});
  BOOST_TEST(not_found_result.status == 127);
  BOOST_TEST(contains_substrings(not_found_result.output, {"cannot start /no/such/program"}));
}

BOOST_AUTO_TEST_CASE(output_larger_than_the_pipe_is_captured_and_input_is_empty) {
  BOOST_TEST(run_program({"head", "-c", "1000000", "/dev/zero"}).output.size() == 1'000'000U);
  BOOST_TEST(run_program({"sh", "-c", "cat; echo end"}).output == "end\n");
}

BOOST_AUTO_TEST_CASE(a_script_without_an_interpreter_line_is_run_by_the_shell) {
  const ScratchDirectory scratch;
  scratch.write_file("wrapper", "printf %s \"$1\"\n");
  const std::string path = scratch.capture_output("chmod +x wrapper; printf %s \"$PWD/wrapper\"");
  BOOST_TEST(run_program({path, "a b"}).output == "a b");
}

BOOST_AUTO_TEST_CASE(the_timeout_kills_a_program_whether_or_not_its_output_is_open) {
  for (const char* script : {"sleep 600; true", "exec >&-; sleep 600; true"}) {
    const ProgramOptions options{.timeout = std::chrono::milliseconds(100)};
    BOOST_TEST(run_program({"sh", "-c", script}, options).status == kExitTimedOut);
  }
}

BOOST_AUTO_TEST_CASE(a_slurm_query_captures_stderr_and_unsets_only_the_filters) {
  setenv("SQUEUE_NAMES", "hidden", 1);
  setenv("SQUEUE_NAMES_2", "inherited", 1);
  BOOST_TEST(
      run_slurm_query({"sh", "-c", "echo ${SQUEUE_NAMES-unset} $SQUEUE_NAMES_2 >&2"}).output ==
      "unset inherited\n");
  unsetenv("SQUEUE_NAMES");
  unsetenv("SQUEUE_NAMES_2");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
