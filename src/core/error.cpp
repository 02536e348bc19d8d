#include "core/error.hpp"

#include <format>

namespace foldgrid {

std::string to_string(const Location& location) {
  return location.line == 0 ? location.file : std::format("{}:{}", location.file, location.line);
}

InputError::InputError(const Location& location, std::string_view message)
    : std::runtime_error(location.file.empty()
                             ? std::string(message)
                             : std::format("{}: {}", to_string(location), message)) {}

}  // namespace foldgrid
