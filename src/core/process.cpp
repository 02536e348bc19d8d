#include "core/process.hpp"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <format>
#include <fstream>
#include <system_error>
#include <utility>

#include "core/text.hpp"

namespace foldgrid {
namespace {

/// Starts the program with `output_fd` as its standard output. Returns 0 or an errno value.
int spawn_program(pid_t& pid, std::vector<std::string>& arguments, const ProgramOptions& options,
                  int output_fd) {
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  std::vector<char*> envp;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name = split(*entry, '=').front();
    if (!std::ranges::contains(options.unset_variables, name)) envp.push_back(*entry);
  }
  envp.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const absl::Cleanup destroy_actions = [&] { posix_spawn_file_actions_destroy(&actions); };
  posix_spawn_file_actions_adddup2(&actions, output_fd, STDOUT_FILENO);
  if (options.should_merge_stderr) {
    posix_spawn_file_actions_adddup2(&actions, output_fd, STDERR_FILENO);
  }
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  const absl::Cleanup destroy_attributes = [&] { posix_spawnattr_destroy(&attributes); };
  // A separate process group lets the timeout kill the subprocesses of a wrapper script too.
  if (options.timeout) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  return posix_spawnp(&pid, argv.front(), &actions, &attributes, argv.data(), envp.data());
}

/// Reads `input_fd` to its end and waits for `pid`, unless `timeout` expires first.
ProgramResult wait_for_program(pid_t pid, int input_fd,
                               std::optional<std::chrono::milliseconds> timeout) {
  const auto start_time = std::chrono::steady_clock::now();
  std::string output;
  std::array<char, 4096> buffer{};
  // At the end of the input `fd` becomes -1, and `poll` then only sleeps.
  pollfd input{.fd = input_fd, .events = POLLIN};
  int status = -1;
  while (input.fd >= 0 || waitpid(pid, &status, WNOHANG) == 0) {
    if (timeout && std::chrono::steady_clock::now() - start_time >= *timeout) {
      kill(-pid, SIGKILL);
      waitpid(pid, nullptr, 0);
      return {kExitTimedOut, output};
    }
    if (poll(&input, 1, input.fd >= 0 ? 50 : 1) <= 0) continue;
    const ssize_t byte_count = read(input.fd, buffer.data(), buffer.size());
    if (byte_count > 0) output.append(buffer.data(), byte_count);
    if (byte_count == 0 || (byte_count < 0 && errno != EINTR)) input.fd = -1;
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), output};
}

}  // namespace

std::string get_env_string(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::optional<std::uint32_t> get_env_uint(const char* name) {
  const auto number = parse_integer(get_env_string(name));
  if (!number || !std::in_range<std::uint32_t>(*number)) return std::nullopt;
  return static_cast<std::uint32_t>(*number);
}

std::vector<std::string> list_env_names() {
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    names.emplace_back(split(*entry, '=').front());
  }
  return names;
}

std::string get_host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string quote_shell_argument(std::string_view text) {
  const auto is_shell_safe = [](char character) {
    return absl::ascii_isalnum(character) || std::string_view("%+,-./:=@_").contains(character);
  };
  std::string argument(text);
  if (!text.empty() && std::ranges::all_of(text, is_shell_safe)) return argument;
  return "'" + absl::StrReplaceAll(argument, {{"'", R"('\'')"}}) + "'";
}

std::string format_shell_command(const std::vector<std::string>& arguments) {
  return join_strings(arguments | std::views::transform(quote_shell_argument), " ");
}

std::string get_command_line() {
  std::ifstream file("/proc/self/cmdline");
  std::vector<std::string> arguments;
  for (std::string argument; std::getline(file, argument, '\0');) arguments.push_back(argument);
  return format_shell_command(arguments);
}

ProgramResult run_program(std::vector<std::string> arguments, const ProgramOptions& options) {
  const std::string failure = "cannot start " + arguments.front();
  std::array<int, 2> pipe_fds{};
  if (pipe2(pipe_fds.data(), O_CLOEXEC) != 0) {
    throw std::system_error(errno, std::generic_category(), failure);
  }
  const absl::Cleanup close_input = [&] { close(pipe_fds[0]); };
  pid_t pid = 0;
  int error = spawn_program(pid, arguments, options, pipe_fds[1]);
  if (error == ENOEXEC) {
    // Only a shell runs a script that has no #! line.
    arguments = {"/bin/sh", "-c", format_shell_command(arguments)};
    error = spawn_program(pid, arguments, options, pipe_fds[1]);
  }
  close(pipe_fds[1]);
  if (error == 0) return wait_for_program(pid, pipe_fds[0], options.timeout);
  if (error == EAGAIN || error == ENOMEM) {
    throw std::system_error(error, std::generic_category(), failure);
  }
  const auto message = std::format("{}: {}\n", failure, std::generic_category().message(error));
  if (!options.should_merge_stderr) std::fputs(message.c_str(), stderr);
  return {error == ENOENT || error == ENOTDIR ? kExitNotFound : kExitNotExecutable,
          options.should_merge_stderr ? message : ""};
}

ProgramResult run_slurm_query(std::vector<std::string> arguments) {
  const ProgramOptions options{
      .should_merge_stderr = true,
      .unset_variables = {"SQUEUE_ACCOUNT", "SQUEUE_LICENSES", "SQUEUE_NAMES", "SQUEUE_PARTITION",
                          "SQUEUE_QOS", "SQUEUE_STATES", "SQUEUE_USERS", "SLURM_CLUSTERS"},
      .timeout = std::chrono::seconds(10)};
  return run_program(std::move(arguments), options);
}

}  // namespace foldgrid
