#pragma once

#include <span>
#include <string>
#include <string_view>

namespace foldgrid {

/// Returns the remedy for `unknown_name`: `did you mean "alpha"? ` if a valid name is similar, then
/// `valid: a, b, c`. A long list is truncated.
std::string suggest_name(std::string_view unknown_name, std::span<const std::string> valid_names);

}  // namespace foldgrid
