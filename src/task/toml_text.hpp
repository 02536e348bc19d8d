#pragma once

#include <absl/strings/ascii.h>

#include <format>
#include <string>
#include <string_view>

namespace foldgrid {

/// `text` as a basic string of TOML, for grids and for the remedies in messages.
inline std::string quote_toml_string(std::string_view text) {
  std::string quoted_text = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted_text += '\\';
    quoted_text += absl::ascii_iscntrl(c) ? std::format("\\u{:04X}", int{c}) : std::string(1, c);
  }
  return quoted_text + '"';
}

}  // namespace foldgrid
