#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/document/document.hpp"
#include "analysis/paired/family.hpp"
#include "analysis/sections/verdicts.hpp"

/// Fields, captions and notes that all tables of comparisons have in common.
namespace foldgrid::analysis {

/// Appends the difference, its interval, the p-values and the verdict, which are empty for a null
/// `comparison`. Human-readable formats show the disagreement counts only if `has_counts`.
void add_comparison(Row& row, const Comparison* comparison, const Family& family,
                    bool has_counts = false);

Contrast make_contrast(const Comparison& comparison);
Style get_verdict_style(Verdict verdict);

/// `value` if `is_present`, and otherwise the empty value.
inline Value make_value_if(bool is_present, const Value& value) {
  return is_present ? value : Value();
}

/// The noun phrases in a family's caption.
struct CaptionTerms {
  /// The singular noun for each A: "ablation".
  std::string subject;
  /// The phrase for B: "the full config". Empty if `subject` denotes the pair.
  std::string reference;
  /// Why the correction counts more comparisons than the table has, if it does.
  std::string size_reason;
};

/// Sets the caption (the test, the corrections, the verdicts and their scope) and the notes.
void describe_family(ReportTable& table, const Family& family, const CaptionTerms& terms);

/// The legend of a table of `MarkedScore` cells, as a clause without a full stop.
std::string format_mark_legend(const Family& family);

inline constexpr std::string_view kGainedAndLostNote =
    "Gained counts the instances that only the row's config has right, and Lost the reverse.";

inline constexpr std::string_view kEquivalentConfigsNote =
    "Of configs that are right on exactly the same instances, only the first is shown.";

/// The `size_reason` of a family of all pairs.
std::string describe_all_pairs(std::size_t config_count);

/// Sets `is_truncated` and adds a note if `table` has fewer than `total_count` rows.
void mark_truncated(ReportTable& table, std::size_t total_count, std::string_view noun);

/// The score of `entry`, keyed and headed by the task's metric.
Field make_score_field(const TaskView& task, const Entry& entry, Style style = Style::kNormal);
/// Every metric of the task, then coverage.
std::vector<Field> make_metric_fields(const TaskView& task, const Entry& entry);
Field make_config_field(const Entry& entry);
/// Empty for a config of the grid.
Field make_origin_field(const Entry& entry);

}  // namespace foldgrid::analysis
