#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "analysis/report.hpp"
#include "cli/command.hpp"

namespace foldgrid {

/// The arguments common to `report` and `compare`.
struct ReportArguments {
  using MakeDocument =
      std::function<analysis::ReportDocument(const Results&, const analysis::ReportOptions&)>;
  static constexpr std::size_t kUnsetMaxRows = SIZE_MAX;

  std::string file;
  std::string format;
  std::string output;
  std::string test = "exact";
  std::string correction = "holm";
  std::string cv_correction = "variance";
  std::size_t max_rows = kUnsetMaxRows;
  analysis::ReportOptions options;

  /// All but FILE and `--task`.
  std::vector<Option> make_common_options();
  /// Checks the arguments and completes `options`, then writes the document on `file` to `output`,
  /// or to standard output if that is empty or "-".
  ExitStatus write_document(const MakeDocument& make_document);
};

}  // namespace foldgrid
