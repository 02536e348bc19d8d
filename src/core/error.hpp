#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace foldgrid {

/// A position in an input file. `line` is 1-based; 0 refers to the entire file.
struct Location {
  std::string file;
  std::size_t line = 0;
};

/// "file:line", or "file" if `line` is 0.
std::string to_string(const Location& location);

/// An error that the user can correct in their files or arguments (exit status 2). The message
/// gives the cause and the remedy. Every other exception gives exit status 1.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& message) : std::runtime_error(message) {}
  InputError(const Location& location, std::string_view message);
};

}  // namespace foldgrid
