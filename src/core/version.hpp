#pragma once

#include <string_view>

namespace foldgrid {

std::string_view get_program_version();

/// Empty when the program was not built from a git checkout.
std::string_view get_program_commit();

}  // namespace foldgrid
