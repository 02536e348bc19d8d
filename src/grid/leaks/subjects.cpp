#include <algorithm>
#include <cmath>
#include <format>
#include <utility>

#include "grid/leaks/column_names.hpp"
#include "grid/leaks/detectors.hpp"

namespace foldgrid {
namespace {

/// Values of ColumnSummary::strength. For two equally frequent labels, they mean that 69%, 85% and
/// 93% of the rows have the majority label of their value.
constexpr double kModerateStrength = 0.15;
constexpr double kHighStrength = 0.48;
constexpr double kVeryHighStrength = 0.75;

constexpr std::size_t kMediumValueCount = 10;
constexpr std::size_t kHighValueCount = 20;

/// Whether the values have the same number of rows, as in a designed study, or each occupies one
/// block of rows. A sampled category has neither.
bool has_designed_layout(const ColumnSummary& column) {
  const auto [min_size, max_size] = std::ranges::minmax(column.get_value_sizes());
  if (min_size > 1 && max_size - min_size <= (min_size > 2 ? 1U : 0U)) return true;
  std::size_t block_count = 0;
  std::uint32_t previous_code = kMissingCode;
  for (const std::uint32_t code : column.codes) {
    if (code != kMissingCode && std::exchange(previous_code, code) != code) ++block_count;
  }
  return block_count == column.value_count;
}

/// Whether a few values hold most of the repeated rows, as with words or a zero-inflated number.
bool has_skewed_frequencies(const ColumnSummary& column) {
  constexpr double kMaxSkew = 3;
  double collision_probability = 0;
  for (const double size : column.get_value_sizes()) {
    collision_probability += size * size / column.filled_count / column.filled_count;
  }
  return collision_probability * column.value_count > kMaxSkew;
}

bool has_many_values_per_label(const ColumnSummary& column) {
  constexpr std::uint32_t kMinValuesPerLabel = 3;
  return column.value_count >= kMinValuesPerLabel * column.distinct_label_count;
}

bool has_subject_name_and_effect(const ColumnSummary& column) {
  // The name selects the column in advance, so no multiple-testing correction applies.
  const double min_log_evidence = std::log(100.0);
  if (!is_subject_name(column.name) && !is_id_name(column.name)) return false;
  if (column.is_real_valued() || column.get_log_evidence() < min_log_evidence) return false;
  const bool has_min_value_count = column.value_count >= kMediumValueCount;
  if (is_subject_name(column.name)) {
    const std::size_t school_subject_count =
        std::ranges::count_if(column.values, is_school_subject);
    if (2 * school_subject_count > column.value_count) return false;
    return has_min_value_count || column.has_identifier_values() ||
           column.strength >= kHighStrength;
  }
  return has_min_value_count || column.strength >= kModerateStrength;
}

/// Whether over a third of the values occur once, as in a sample of words.
bool has_many_singletons(const ColumnSummary& column) {
  return 3 * std::ranges::count(column.get_value_sizes(), 1U) > column.value_count;
}

/// A necessary condition for a subject column whose name is uninformative.
bool has_label_clusters(const ColumnSummary& column) {
  if (column.strength < kModerateStrength || !column.is_mostly_repeated() ||
      column.value_count <= column.distinct_label_count) {
    return false;
  }
  const bool is_deterministic = column.strength >= kDeterministicStrength;
  if (!column.is_numeric()) return true;
  // A measurement, unless the subjects were numbered label by label.
  if (column.has_smooth_trend() && (column.strength < kHighStrength || !column.is_integer()))
    return false;
  if (column.is_integer()) return is_deterministic || !has_skewed_frequencies(column);
  return !has_skewed_frequencies(column) && (is_deterministic || !has_many_singletons(column));
}

/// Whether the values have the frequencies of words, and leave the label uncertain.
bool is_vocabulary(const ColumnSummary& column) {
  return column.strength < kDeterministicStrength && !column.has_identifier_values() &&
         (has_skewed_frequencies(column) || has_many_singletons(column));
}

/// Whether a column without the statistics of a subject still resembles one more than a category.
bool is_possible_subject(const ColumnSummary& column) {
  const std::size_t min_value_count =
      column.has_identifier_values() ? kMediumValueCount : kHighValueCount;
  return column.strength < kDeterministicStrength && !is_vocabulary(column) &&
         (column.strength >= kHighStrength || !column.is_real_valued()) &&
         column.value_count >= min_value_count && has_many_values_per_label(column) &&
         !(column.is_numeric() && column.has_smooth_trend());
}

}  // namespace

Leak make_subject_leak(const ColumnSummary& group, LeakKind kind, const ColumnSummary& subjects,
                       const std::string& rows) {
  return {group.name, kind, rows + " tend to have the same label", subjects.get_log_evidence(),
          group.contains_groups()};
}

Fingerprint SubjectDetector::find_fingerprint(const ColumnSummary& column) {
  if (remaining_fingerprint_searches_ == 0) return {};
  --remaining_fingerprint_searches_;
  return measure_fingerprint(column, columns_);
}

bool SubjectDetector::has_subject_statistics(const ColumnSummary& column) {
  constexpr double kWeakCorrelation = 0.2;
  constexpr double kStrongCorrelation = 0.7;
  constexpr std::size_t kMaxRowsOfSmallSubject = 12;
  const auto has_identifying_column = [&] {
    const Fingerprint fingerprint = find_fingerprint(column);
    if (has_designed_layout(column)) return fingerprint.correlation >= kWeakCorrelation;
    // A few identifiers may be in the order of another column by chance.
    const bool is_inconclusive =
        column.strength >= kDeterministicStrength && column.value_count < kMediumValueCount;
    return fingerprint.correlation >= kStrongCorrelation &&
           (is_inconclusive || !fingerprint.has_monotone_column);
  };
  const bool has_min_value_count =
      has_many_values_per_label(column) && column.value_count >= kMediumValueCount;
  if (is_vocabulary(column)) return column.strength >= kHighStrength && has_identifying_column();
  if (column.is_numeric() && column.has_smooth_trend()) {
    return (column.strength >= kDeterministicStrength && has_min_value_count &&
            has_designed_layout(column)) ||
           has_identifying_column();
  }
  if (column.strength >= kHighStrength &&
      (is_year_name(column.name) || is_subyear_name(column.name))) {
    return true;
  }

  if (column.strength >= kDeterministicStrength) {
    // The column is excluded from the features in any case; this decides if it needs grouping too.
    if (has_min_value_count) return true;
    const Fingerprint fingerprint = find_fingerprint(column);
    return fingerprint.has_constant_column || fingerprint.has_joint_effect ||
           fingerprint.correlation > 0;
  }
  if (column.strength < kHighStrength) {
    return has_min_value_count && (has_designed_layout(column) || has_identifying_column());
  }
  if (has_min_value_count && has_designed_layout(column)) return true;
  if (has_many_values_per_label(column) && column.value_count >= kHighValueCount &&
      (column.strength >= kVeryHighStrength || column.has_identifier_values() ||
       column.filled_count <= kMaxRowsOfSmallSubject * column.value_count)) {
    return true;
  }
  return has_identifying_column();
}

std::optional<Leak> SubjectDetector::detect_subject(const ColumnSummary& column) {
  if (column.value_count < 2 || !column.is_mostly_filled()) return std::nullopt;
  const bool has_subject_name = has_subject_name_and_effect(column);
  if (!has_subject_name && !(has_label_clusters(column) && column.is_significant()))
    return std::nullopt;
  if (column.is_free_text() || column.is_nested_in_groups()) return std::nullopt;

  const bool is_subject = has_subject_name || has_subject_statistics(column);
  if (!is_subject && !is_possible_subject(column)) return std::nullopt;
  // The labels of a measurement need not be smooth, but other measurements follow it.
  if (!is_subject && column.strength < kHighStrength && column.is_numeric() &&
      (remaining_fingerprint_searches_ == 0 || find_fingerprint(column).has_monotone_column)) {
    return std::nullopt;
  }
  return Leak{
      .column = column.name,
      .kind = is_subject ? LeakKind::kSubject : LeakKind::kPossibleSubject,
      .reason = std::format("rows that share {:?} {} the same label", column.name,
                            column.strength >= kDeterministicStrength ? "have" : "tend to have"),
      .log_evidence = column.get_log_evidence(),
      .contains_groups = column.contains_groups()};
}

}  // namespace foldgrid
