#pragma once

#include <algorithm>
#include <cstddef>
#include <string>

#include "analysis/document/document.hpp"
#include "analysis/paired/family.hpp"

namespace foldgrid::analysis {

/// The default row limits of human-readable and of machine-readable tables.
inline constexpr std::size_t kDefaultHumanRows = 60;
inline constexpr std::size_t kDefaultMachineRows = 1000;

/// The options of `report`. An empty string means that the option is not set.
struct ReportOptions {
  std::string task;
  std::string metric = "accuracy";
  std::string select;
  std::string baseline;
  /// The axes of a pivot table for a paper, which replaces the report.
  std::string rows;
  std::string columns;
  /// Keeps only the tables with this id.
  std::string table;
  /// The row limit of tables whose size depends on the grid or the data.
  std::size_t top = kDefaultHumanRows;
  FamilyOptions family;
  Audience audience = Audience::kHuman;

  /// The row limit of a list of tasks: `max_rows`, but none in machine-readable formats.
  [[nodiscard]] std::size_t get_task_row_limit(std::size_t max_rows) const {
    return audience == Audience::kMachine ? SIZE_MAX : max_rows;
  }

  /// The row limit of secondary tables.
  [[nodiscard]] std::size_t get_minor_row_limit() const {
    return std::max<std::size_t>(top / 6, 2);
  }
};

}  // namespace foldgrid::analysis
