#pragma once

#include <span>
#include <string>
#include <vector>

#include "feature/features.hpp"
#include "task/calendar.hpp"
#include "task/task.hpp"

/// Columns that make scores too high. docs/leaks.md gives the rules.
namespace foldgrid {

enum class LeakKind {
  kRowIndex,
  /// The column determines the label, or whether it is one particular label.
  kLabel,
  /// Rows with one value are correlated, and are not in one group.
  kSubject,
  /// The same for the rows of one calendar period of a date column.
  kPeriod,
  /// The data cannot distinguish a subject from a predictive category.
  kPossibleSubject,
  /// A subject that no `group` can express until the data is edited.
  kUngroupableSubject
};

struct Leak {
  std::string column;
  LeakKind kind{};
  /// A clause for a warning or a comment, on one line.
  std::string reason;
  /// For subjects and periods: the log likelihood ratio against independence of the label, and
  /// whether each of the task's groups lies within one subject or period.
  double log_evidence = 0;
  bool contains_groups = true;
  /// For kPeriod.
  const Period* period = nullptr;
  /// For kUngroupableSubject: the edit, as an imperative clause.
  std::string_view hint{};

  [[nodiscard]] bool needs_group() const {
    return kind == LeakKind::kSubject || kind == LeakKind::kPeriod;
  }
  /// Whether the column should be omitted from the features.
  [[nodiscard]] bool needs_exclusion() const {
    return kind != LeakKind::kPossibleSubject && kind != LeakKind::kUngroupableSubject;
  }
};

/// At most one leak per column, in the byte order of the columns, from the `train` instances.
/// `feature_fields` are columns or token fields by their exact names, and are searched for every
/// kind of leak. The other columns of a table or token-column file are searched for subjects and
/// periods only. `task` was read by `spec`.
std::vector<Leak> find_leaks(const Task& task, const TaskSpec& spec,
                             std::span<const std::string> feature_fields);

/// The subject or period of `leaks` that makes the best group; null if there is none. A column
/// named like a subject comes first, then one named like an id, then the highest `log_evidence`.
const Leak* find_best_group(std::span<const Leak> leaks);

/// Warns of each leaking column that `types` read, and of a subject or period that is not the
/// group. `task` was read by `spec`.
void warn_of_leaks(const Task& task, const TaskSpec& spec, std::span<const TypeSpec> types,
                   Notices& notices);

}  // namespace foldgrid
