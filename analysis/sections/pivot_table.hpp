#pragma once

#include <map>
#include <set>
#include <span>
#include <string>

#include "analysis/sections/task_report.hpp"

namespace foldgrid::analysis {

/// All features and the majority baseline first, then other names, then numbers by value.
struct AxisOrder {
  bool operator()(const std::string& a, const std::string& b) const;
};

/// The config in each cell of a table for a paper.
struct PivotTable {
  struct PivotCell {
    const TaskReport* report = nullptr;
    const Entry* entry = nullptr;
  };
  /// By row value, then by column value. No row is empty.
  std::map<std::string, std::map<std::string, PivotCell, AxisOrder>, AxisOrder> rows;
  /// Without a second axis there is one empty value.
  std::set<std::string, AxisOrder> columns;
  /// Per task, the configs that have a value on both axes.
  std::map<const TaskReport*, Entries> candidates;
  /// Whether some cell was selected from several candidates.
  bool has_selection = false;
};

inline bool has_axis(const ReportOptions& options, std::string_view axis) {
  return options.rows == axis || options.columns == axis;
}

/// Throws an InputError if an axis is unknown, or no config has a value on both axes.
void validate_axes(std::span<const TaskReport> reports, const ReportOptions& options);

/// Includes ablations only with a `features` axis, or if nothing else is selected. Along that axis
/// all cells have one setting: of those with the highest ablation count, the best full config.
PivotTable build_pivot_table(std::span<const TaskReport> reports, const ReportOptions& options);

}  // namespace foldgrid::analysis
