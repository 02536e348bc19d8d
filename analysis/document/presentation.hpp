#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/document/document.hpp"

/// Conversions that all human-readable formats have in common.
namespace foldgrid::analysis {

/// Replaces each control character, including newlines, with a visible symbol.
std::string escape_controls(std::string_view text);

/// The number of terminal columns that `text` occupies; requires valid UTF-8.
std::size_t get_display_width(std::string_view text);

/// Empty for an empty cell, and a dash for an undefined number.
std::string to_text(const Value& value);
std::string to_text(const Finding& finding);
/// `+1.20 points, interval [-0.41, +2.83], adjusted p = 0.31`
std::string format_contrast(const Contrast& contrast);

struct VisibleColumn {
  /// The index in `Row::fields`.
  std::size_t index = 0;
  std::string heading;
  bool is_numeric = false;
  /// The maximum display width of the heading and the cells.
  std::size_t width = 0;
};

/// The columns that have a heading and at least one value.
std::vector<VisibleColumn> list_visible_columns(const ReportTable& table);

/// The section's tables for `audience`, line plots included as tables.
std::vector<ReportTable> list_tables(const Section& section, Audience audience);

}  // namespace foldgrid::analysis
