#pragma once

#include <string>
#include <string_view>

#include "core/error.hpp"

namespace foldgrid {

/// For commands that read data without a grid file. Calls `read_data`; if its InputError mentions a
/// task key, appends `hint`, which names the equivalent options.
template <class Reader>
auto call_with_key_hint(std::string_view hint, const Reader& read_data) try {
  return read_data();
} catch (const InputError& error) {
  const std::string message = error.what();
  if (!message.contains('`') && !message.contains(" = ")) throw;
  throw InputError(message + "\n  " + std::string(hint));
}

}  // namespace foldgrid
