#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "analysis/stats/p_value.hpp"

/// The content of a report, independent of its output format. All strings are unescaped text.
namespace foldgrid::analysis {

/// An identifier, such as a config name, which is rendered in a monospace font.
struct Code {
  std::string text;
};
/// A value in 0..1, displayed as a percentage; NaN if undefined.
struct Fraction {
  double value = 0;
};
/// A difference of fractions, displayed in percentage points.
struct Points {
  double value = 0;
};
/// The result of comparing config A with config B, for display in one table cell.
struct Contrast {
  double difference = 0;
  Interval interval;
  PValue adjusted_p;
  PValue unadjusted_p;
  double variance_factor = 1;
  std::string verdict;
  /// Whether the test could not have been significant on any data of this size.
  bool is_untestable = false;
  /// Whether `difference` favours A, given the metric's direction.
  bool is_a_better = false;
};
/// A score with its difference and significance mark: `85.27 (+1.20*)`.
struct MarkedScore {
  std::optional<double> score;
  std::optional<Contrast> contrast;
};

using Value = std::variant<std::monostate, std::string, Code, std::uint64_t, Fraction, Points,
                           double, Interval, PValue, MarkedScore>;

enum class Style : std::uint8_t { kNormal, kMuted, kBold, kPositive, kNegative };

struct TableCell {
  Value value;
  Style style = Style::kNormal;
  /// The opacity of the background colour of `style`, 0..1.
  double opacity = 0;
};

/// Text, Markdown, LaTeX and HTML are human-readable; CSV and JSON are machine-readable.
enum class Audience : std::uint8_t { kBoth, kHuman, kMachine };

/// A cell and its column, which is omitted from human-readable formats if `heading` is empty, and
/// from machine-readable formats if `key` is empty.
struct Field {
  std::string key;
  std::string heading;
  TableCell cell;
};

struct Row {
  std::vector<Field> fields;
  /// If not empty, the heading of a row group that starts at this row.
  std::string group;
};

struct ReportTable {
  /// The value of `--table` that selects it.
  std::string id;
  std::string title;
  std::string caption;
  /// All have the same columns.
  std::vector<Row> rows;
  std::vector<std::string> notes;
  Audience audience = Audience::kBoth;
  /// Set for a matrix: each row's first field is its name, and the others are keyed by column name.
  /// Machine-readable formats have one record per cell, with these keys.
  struct MatrixKeys {
    std::string column;
    std::string value;
    /// Appended to each record.
    std::vector<Field> common_fields;
  };
  std::optional<MatrixKeys> matrix;
  /// Whether `--top` omitted rows.
  bool is_truncated = false;

  Row& add_row(std::vector<Field> fields) { return rows.emplace_back(std::move(fields)); }
};

/// Differences and their intervals. Only HTML renders it, so a table must contain the same values.
struct ForestPlot {
  struct Line {
    std::string label;
    Contrast contrast;
  };
  std::string id;
  std::string title;
  std::string caption;
  std::string axis;
  std::vector<Line> lines;
};

/// Fractions as a function of a positive number. Formats other than HTML render it as a table.
struct LinePlot {
  struct Series {
    std::string name;
    /// Indexed like `x`; NaN for a missing value.
    std::vector<double> y;
  };
  std::string id;
  std::string title;
  std::string caption;
  std::string x_name;
  std::string y_name;
  /// Ascending.
  std::vector<double> x;
  std::vector<Series> series;
};

/// The contents of a file. Only HTML renders it.
struct Listing {
  std::string id;
  std::string title;
  std::string text;
};

using Block = std::variant<ReportTable, ForestPlot, LinePlot, Listing>;

struct Section {
  std::string title;
  /// Empty unless the section describes a single task.
  std::string task;
  std::string intro;
  std::vector<Block> blocks;
};

using RichText = std::vector<Value>;

struct Finding {
  /// Empty if the finding concerns no single task, or the file has only one.
  std::string task;
  RichText sentence;
  bool is_warning = false;
};

inline Finding make_warning(RichText sentence) { return {"", std::move(sentence), true}; }

struct ReportDocument {
  std::string title;
  std::string subtitle;
  /// The top-level keys of JSON.
  std::vector<Field> metadata;
  std::vector<Finding> findings;
  std::vector<Section> sections;
};

}  // namespace foldgrid::analysis
