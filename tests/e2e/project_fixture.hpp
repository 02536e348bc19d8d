#pragma once

#include "tests/e2e/report_support.hpp"
#include "tests/support/checks.hpp"

namespace foldgrid::test {

/// The directory `project`, with grid.toml, train.csv, test.csv, other.csv and results/grid.h5 as
/// foldgrid 0.1.1 left them.
struct Version1Project : ScratchDirectory {
  Version1Project() { capture_output(R"(cp -r "$SOURCE/tests/data/project-v1" project)"); }

  /// The JSON `warnings` of `foldgrid ARGUMENTS`, one per line.
  [[nodiscard]] std::string get_warnings(const std::string& arguments) const {
    const nlohmann::json document = run_for_json(*this, arguments);
    std::string lines;
    for (const nlohmann::json& warning : document.at("warnings")) {
      lines += warning.get<std::string>() + '\n';
    }
    return lines;
  }

  /// `script` must exit with status 2, give `cause`, and leave every file as it was.
  void check_rejected(const std::string& script, std::string_view cause) const {
    BOOST_TEST_CONTEXT(script) {
      const std::string checksum_command = "find . -type f -exec cksum {} + | sort";
      const std::string checksums_before = capture_output(checksum_command);
      const CommandResult command_result = run_script(script);
      BOOST_TEST(command_result.status == 2);
      BOOST_TEST(contains_substrings(command_result.err, {cause}));
      BOOST_TEST(capture_output(checksum_command) == checksums_before);
    }
  }
};

/// The same directory, with results/grid.h5 written by this foldgrid.
struct CurrentProject : Version1Project {
  CurrentProject() {
    capture_output(R"(cd project; rm -r results
              foldgrid run grid.toml --threads 1
              foldgrid import results/grid.h5 other.csv)");
  }
};

}  // namespace foldgrid::test
