#pragma once

#include <string>
#include <vector>

#include "grid/grid.hpp"
#include "tests/support/checks.hpp"

namespace foldgrid::test {

/// Six lines: one task with the types a, b and c.
inline const std::string kThreeTypeGrid =
    "[[task]]\ntrain = 'd.csv'\n[features]\na = 'x'\nb = 'y'\nc = 'z'\n";

inline std::string get_grid_error(const std::string& text, const GridOptions& options = {}) {
  return capture_input_error([&] { parse_grid(text, "g.toml", options); });
}

inline std::vector<ConfigName> list_config_names(const GridTask& task) {
  std::vector<ConfigName> names;
  names.reserve(task.configs.size());
  for (std::size_t i = 0; i < task.configs.size(); ++i) names.push_back(task.configs.make_name(i));
  return names;
}

}  // namespace foldgrid::test
