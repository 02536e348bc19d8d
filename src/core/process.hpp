#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// The environment of this process, and subprocesses.
namespace foldgrid {

/// Empty if the variable is not set.
std::string get_env_string(const char* name);

/// Returns `std::nullopt` unless the variable holds a 32-bit unsigned integer.
std::optional<std::uint32_t> get_env_uint(const char* name);

std::vector<std::string> list_env_names();

std::string get_host_name();

/// Quotes `text`, if necessary, so that a POSIX shell parses it as one argument.
std::string quote_shell_argument(std::string_view text);
std::string format_shell_command(const std::vector<std::string>& arguments);

/// The arguments of this process, quoted for a shell.
std::string get_command_line();

/// The exit statuses of a POSIX shell and of timeout(1).
inline constexpr int kExitTimedOut = 124;
inline constexpr int kExitNotExecutable = 126;
inline constexpr int kExitNotFound = 127;

struct ProgramResult {
  /// The program's exit status, 128 + N if signal N killed it, or one of the constants above.
  int status = 0;
  std::string output;
};

struct ProgramOptions {
  /// Whether standard error is captured in `output` rather than inherited.
  bool should_merge_stderr = false;
  /// Environment variables that the program does not inherit.
  std::vector<std::string> unset_variables;
  /// When it expires, the program and its subprocesses are killed.
  std::optional<std::chrono::milliseconds> timeout;
};

/// Runs `arguments[0]` from the PATH with /dev/null as standard input, and waits for it to exit.
ProgramResult run_program(std::vector<std::string> arguments, const ProgramOptions& options = {});

/// Runs a Slurm command, and captures its standard error too. The command times out if the
/// controller does not respond, and ignores the variables that could hide a job: the SQUEUE_*
/// filters and SLURM_CLUSTERS. Its output is incomplete unless the status is 0.
ProgramResult run_slurm_query(std::vector<std::string> arguments);

}  // namespace foldgrid
