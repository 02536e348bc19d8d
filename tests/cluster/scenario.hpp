#pragma once

#include <string>

#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace foldgrid::test {

/// Runs `script` after sourcing helpers.sh, and returns its standard output. Throws if it fails.
inline std::string run_scenario(const ScratchDirectory& scratch, const std::string& script) {
  return scratch.capture_output("source \"$SOURCE/tests/cluster/helpers.sh\"\n" + script);
}

inline std::size_t count_occurrences(std::string_view text, std::string_view substring) {
  std::size_t count = 0;
  for (auto position = text.find(substring); position != std::string_view::npos;
       position = text.find(substring, position + 1)) {
    ++count;
  }
  return count;
}

}  // namespace foldgrid::test
