#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// The command line of `sbatch`, which follows getopt_long: a long option may be abbreviated, and
/// short options may be combined.
namespace foldgrid {

/// Returns the value of the last occurrence of an option, or "" if it has no value. `long_name` and
/// `short_name` include their hyphens.
std::optional<std::string> find_sbatch_option(const std::vector<std::string>& arguments,
                                              std::string_view long_name,
                                              std::string_view short_name = "");

/// Returns `arguments` without any occurrence of an option.
std::vector<std::string> remove_sbatch_option(const std::vector<std::string>& arguments,
                                              std::string_view long_name,
                                              std::string_view short_name);

}  // namespace foldgrid
