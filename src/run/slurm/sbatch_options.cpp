#include "run/slurm/sbatch_options.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

namespace foldgrid {
namespace {

constexpr std::string_view kShortFlags = "hHOQsvVW";
/// The options that do not consume the next argument, as their value is absent or optional.
constexpr auto kStandaloneOptions = std::to_array<std::string_view>({"-k",
                                                                     "--consolidate-segments",
                                                                     "--contiguous",
                                                                     "--exclusive",
                                                                     "--get-user-env",
                                                                     "--help",
                                                                     "--hold",
                                                                     "--ignore-pbs",
                                                                     "--nice",
                                                                     "--no-kill",
                                                                     "--no-requeue",
                                                                     "--oom-kill-step",
                                                                     "--overcommit",
                                                                     "--oversubscribe",
                                                                     "--parsable",
                                                                     "--propagate",
                                                                     "--quiet",
                                                                     "--reboot",
                                                                     "--requeue",
                                                                     "--spread-job",
                                                                     "--spread-segments",
                                                                     "--stepmgr",
                                                                     "--test-only",
                                                                     "--usage",
                                                                     "--use-min-nodes",
                                                                     "--verbose",
                                                                     "--version",
                                                                     "--wait"});

struct SbatchOption {
  /// As written, with its hyphens.
  std::string name;
  std::string value;
  /// The arguments that pass only this option.
  std::vector<std::string> arguments;

  /// `sbatch` itself rejects an ambiguous abbreviation.
  [[nodiscard]] bool has_name(std::string_view long_name, std::string_view short_name) const {
    return name.size() > 2 ? long_name.starts_with(name) : !name.empty() && name == short_name;
  }
};

std::vector<SbatchOption> parse_sbatch_options(const std::vector<std::string>& arguments) {
  std::vector<SbatchOption> options;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    std::string argument = arguments[i];
    while (argument.size() > 1 && argument[0] == '-' && kShortFlags.contains(argument[1])) {
      const std::string flag = argument.substr(0, 2);
      options.push_back({flag, "", {flag}});
      argument.erase(1, 1);
    }
    if (argument == "-" && argument != arguments[i]) continue;

    const bool is_long = argument.starts_with("--");
    SbatchOption& option = options.emplace_back();
    option.name = argument.substr(0, is_long ? argument.find('=') : 2);
    option.arguments = {argument};
    const auto is_option = [&](std::string_view name) { return option.has_name(name, name); };
    if (argument != option.name) {
      option.value = argument.substr(option.name.size() + (is_long ? 1 : 0));
    } else if (i + 1 < arguments.size() && std::ranges::none_of(kStandaloneOptions, is_option)) {
      option.value = option.arguments.emplace_back(arguments[++i]);
    }
  }
  return options;
}

}  // namespace

std::optional<std::string> find_sbatch_option(const std::vector<std::string>& arguments,
                                              std::string_view long_name,
                                              std::string_view short_name) {
  std::optional<std::string> value;
  for (const SbatchOption& option : parse_sbatch_options(arguments)) {
    if (option.has_name(long_name, short_name)) value = option.value;
  }
  return value;
}

std::vector<std::string> remove_sbatch_option(const std::vector<std::string>& arguments,
                                              std::string_view long_name,
                                              std::string_view short_name) {
  std::vector<std::string> other_arguments;
  for (const SbatchOption& option : parse_sbatch_options(arguments)) {
    if (!option.has_name(long_name, short_name)) other_arguments.append_range(option.arguments);
  }
  return other_arguments;
}

}  // namespace foldgrid
