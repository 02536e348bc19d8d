#pragma once

#include <string>

#include "core/text.hpp"
#include "task/task.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace foldgrid::test {

/// A task on files in a scratch directory, with two folds by default.
struct TaskFixture {
  ScratchDirectory scratch;
  TaskSpec spec{.name = "t", .locations = {.table = {"grid.toml", 1}}};
  FoldSpec folds{.k = 2};
  Notices notices;

  [[nodiscard]] std::vector<std::string> write_file(const std::string& name,
                                                    std::string_view text) const {
    return {scratch.write_file(name, text).string()};
  }

  Task load() {
    notices = {};
    return load_task(spec, folds, notices);
  }

  Task load(std::string_view csv) {
    spec.train = write_file("train.csv", csv);
    return load();
  }

  std::string get_load_error() {
    return capture_input_error([&] { load(); });
  }

  std::string get_load_error(std::string_view csv) {
    return capture_input_error([&] { load(csv); });
  }

  [[nodiscard]] std::string format_warnings() const {
    return join_strings(notices.format_lines(), "\n");
  }
};

}  // namespace foldgrid::test
