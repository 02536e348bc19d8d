#pragma once

#include <optional>
#include <span>
#include <string>

#include "grid/leaks/column_summary.hpp"
#include "grid/leaks/leaks.hpp"

/// The rules that `find_leaks` applies to one column. `columns` are all those of its task.
namespace foldgrid {

/// Each returns the description of one kind of label leak, or nullopt.
/// One value per label, without exception.
std::optional<std::string> detect_label_copy(const ColumnSummary& column);
/// The value is missing for some labels and present for the others.
std::optional<std::string> detect_missing_value_leak(const ColumnSummary& column);
/// A threshold, ranges, a many-to-one map, or values that only certain labels have.
std::optional<std::string> detect_value_leak(const ColumnSummary& column);

/// Whether the column numbers the rows of this file, or of one that it was sampled from.
bool is_row_index(const ColumnSummary& column, std::span<const ColumnSummary> columns);

/// For a column of dates, the calendar period within which the labels are most clearly correlated:
/// kSubject if each period has one value of the column, otherwise kPeriod. For a column of years,
/// kSubject if the labels are correlated within its combinations with a month, week or quarter.
std::optional<Leak> detect_period(const ColumnSummary& column,
                                  std::span<const ColumnSummary> columns);

/// How well other columns identify the values of a column among the rows of one label, as a
/// patient's height does. A category that only predicts the label has no such fingerprint.
struct Fingerprint {
  /// The highest significant intraclass correlation of the ranks of a numeric column.
  double correlation = 0;
  /// Whether a column is constant within each value, but not within each label.
  bool has_constant_column = false;
  /// Whether a numeric column rises or falls with the codes, as it may with those of a measurement
  /// but not with arbitrary identifiers.
  bool has_monotone_column = false;
  /// Whether the numeric and categorical columns together differ significantly between the values.
  bool has_joint_effect = false;
};

/// Takes time proportional to the size of `columns`. Skips `subject` and the column `ignored_name`.
Fingerprint measure_fingerprint(const ColumnSummary& subject,
                                std::span<const ColumnSummary> columns,
                                std::string_view ignored_name = {});

/// Distinguishes subject columns from predictive categories and measurements.
class SubjectDetector {
 public:
  explicit SubjectDetector(std::span<const ColumnSummary> columns) : columns_(columns) {}

  /// A leak of kind kSubject or kPossibleSubject.
  std::optional<Leak> detect_subject(const ColumnSummary& column);

 private:
  Fingerprint find_fingerprint(const ColumnSummary& column);
  bool has_subject_statistics(const ColumnSummary& column);

  std::span<const ColumnSummary> columns_;
  /// Each search reads every column, so a limit keeps the total time linear.
  int remaining_fingerprint_searches_ = 32;
};

/// A subject in a part of each value, such as "P07" in "P07_rec8.wav".
std::optional<Leak> detect_embedded_subject(const ColumnSummary& column, SubjectDetector& detector);

/// A subject that two `candidates` identify together, such as a clinic and a number that restarts
/// in each clinic. Either column keeps its rows in one group; the leak names the one with more
/// values.
std::optional<Leak> detect_subject_pair(std::span<const ColumnSummary* const> candidates,
                                        std::span<const ColumnSummary> columns);

/// A leak in the column `group`, because the rows of each value of `subjects` agree on the label.
/// `rows` describes them: `rows that share "clinic" and "bed"`.
Leak make_subject_leak(const ColumnSummary& group, LeakKind kind, const ColumnSummary& subjects,
                       const std::string& rows);

}  // namespace foldgrid
