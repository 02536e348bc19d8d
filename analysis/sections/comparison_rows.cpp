#include "analysis/sections/comparison_rows.hpp"

#include <format>
#include <set>

#include "analysis/document/formatting.hpp"
#include "core/ids.hpp"

namespace foldgrid::analysis {
namespace {

/// With fewer groups than this, a percentile bootstrap interval is too narrow.
constexpr std::size_t kMinBootstrapGroups = 20;

void append_unique_text(std::vector<std::string>& texts, std::string_view text) {
  if (!text.empty() && !std::ranges::contains(texts, text)) texts.emplace_back(text);
}

/// Summarizes the verdicts of `count` comparisons, which include all the significant ones.
std::string format_findings(const Family& family, std::size_t count, const CaptionTerms& terms) {
  const std::size_t better_count = family.count_verdicts(Verdict::kBetter);
  const std::size_t worse_count = family.count_verdicts(Verdict::kWorse);
  const std::size_t finding_count = better_count + worse_count;
  const std::string total_text = format_count(count, terms.subject);
  if (terms.reference.empty()) {
    return std::format("{} of {} differ{} significantly", format_count_or_none(finding_count),
                       total_text, finding_count <= 1 ? "s" : "");
  }
  if (family.comparisons.size() == 1) {
    return std::format("the {} is {} {}", terms.subject,
                       format_verdict_phrase(family.comparisons[0]), terms.reference);
  }
  if (finding_count == 0) {
    return std::format("none of {} differs significantly from {}", total_text, terms.reference);
  }
  const std::size_t first_count = better_count > 0 ? better_count : worse_count;
  return std::format(
      "{} of {} {} significantly {} than {}{}", format_count(first_count), total_text,
      first_count == 1 ? "is" : "are", better_count > 0 ? "better" : "worse", terms.reference,
      first_count < finding_count ? std::format(" and {} worse", format_count(worse_count)) : "");
}

std::string format_outcome(const Family& family, const CaptionTerms& terms) {
  const std::size_t untestable_count = family.count_verdicts(Verdict::kUntestable);
  if (untestable_count == family.comparisons.size()) return format_untestable_reason(family);
  const bool has_finding =
      family.count_verdicts(Verdict::kBetter) + family.count_verdicts(Verdict::kWorse) > 0;
  // An untestable comparison must not be counted among those that show no difference.
  std::string findings = format_findings(
      family, family.comparisons.size() - (has_finding ? 0 : untestable_count), terms);
  if (untestable_count == 0) return findings;
  return std::format("{}; {}{} {} {}", findings, format_count(untestable_count),
                     has_finding ? "" : " more", untestable_count == 1 ? "has" : "have",
                     format_untestable_reason(family));
}

/// "Exact McNemar test on 148 instances, corrected for cross-validation (variance factor 2)"
std::string format_tests(const Family& family) {
  if (family.comparisons.front().set == nullptr) {
    return "Wilcoxon signed-rank test on " +
           format_count(family.comparisons.front().result.unit_count, "task");
  }
  std::vector<const TestSet*> sets;
  std::set<double> factors;
  for (const Comparison& comparison : family.comparisons) {
    sets.push_back(comparison.set);
    if (comparison.variance_factor > 1) factors.insert(comparison.variance_factor);
  }
  std::string tests =
      capitalize(describe_tests(sets, family.options.mcnemar, family.options.cv_correction));
  if (factors.empty()) return tests;
  return std::format("{}, corrected for cross-validation (variance factor {:g}{})", tests,
                     *factors.begin(),
                     factors.size() > 1 ? std::format(" to {:g}", *factors.rbegin()) : "");
}

void add_family_notes(ReportTable& table, const Family& family) {
  std::vector<std::string> intervals;
  std::vector<std::string> caveats;
  std::size_t min_group_count = kMinBootstrapGroups;
  for (const Comparison& comparison : family.get_visible_comparisons()) {
    append_unique_text(caveats, comparison.result.caveat);
    if (comparison.family_size < family.size) {
      append_unique_text(caveats,
                         std::format("A baseline is not picked by its score, so its own correction "
                                     "is over {}.",
                                     format_count(comparison.family_size, "comparison")));
    }
    if (comparison.set == nullptr) {
      append_unique_text(intervals, "Student's t on the tasks");
      continue;
    }
    const TestSet& set = *comparison.set;
    append_unique_text(intervals, describe_interval(set, family.options.cv_correction));
    if (set.is_grouped()) min_group_count = std::min(min_group_count, set.units.size());
    // A matrix has no columns for the other tests.
    if (table.matrix) continue;
    if (comparison.variance_factor > 1) {
      append_unique_text(caveats,
                         "The cross-validation correction applies to p and the intervals, and not "
                         "to the tests that are shown for reference.");
    }
    if (set.get_repeat_count() > 1) {
      append_unique_text(caveats,
                         "The counts, and McNemar's test for reference, are of the first repeat.");
    }
    if (comparison.wilcoxon_p)
      append_unique_text(caveats, "Wilcoxon's test gives each part equal weight.");
  }
  table.notes.push_back(std::format(
      "Scores are in percent and differences in points. The 95% intervals ({}) are approximate and "
      "uncorrected for many comparisons; only {} decides, at the 5% level.",
      format_list(intervals), family.size == 1 ? "the test" : "the adjusted p"));
  add_verdict_notes(table, family);
  table.notes.append_range(caveats);
  if (min_group_count < kMinBootstrapGroups) {
    table.notes.push_back(std::format("With only {}, bootstrap intervals are too narrow.",
                                      format_count(min_group_count, "group")));
  }
  if (family.comparisons.size() < family.planned_count) {
    table.notes.push_back(std::format(
        "The correction counts the {} not tested here as p = 1, which errs on the safe side.",
        format_count(family.planned_count - family.comparisons.size(), "comparison")));
  }
}

}  // namespace

Style get_verdict_style(Verdict verdict) {
  using enum Style;
  return std::array{kMuted, kPositive, kNegative, kNormal}[to_index(verdict)];
}

std::string format_mark_legend(const Family& family) {
  const std::string reason = format_untestable_reason(family);
  return "* marks an adjusted p below 5%" + (reason.empty() ? "" : ", and ? " + reason);
}

Contrast make_contrast(const Comparison& comparison) {
  return {.difference = comparison.difference,
          .interval = comparison.interval,
          .adjusted_p = comparison.adjusted_p,
          .unadjusted_p = comparison.get_unadjusted_result().p,
          .variance_factor = comparison.variance_factor,
          .verdict = format_verdict(comparison),
          .is_untestable = comparison.verdict == Verdict::kUntestable,
          .is_a_better = comparison.is_a_better};
}

void add_comparison(Row& row, const Comparison* comparison, const Family& family, bool has_counts) {
  const Comparison& values = comparison != nullptr ? *comparison : Comparison{};
  const bool is_holm = family.options.correction == Correction::kHolm;
  const Value wilcoxon_p = values.wilcoxon_p ? Value(*values.wilcoxon_p) : Value();
  const Value constant = values.constant_score ? Value(Fraction{*values.constant_score}) : Value();
  std::vector<Field> fields{
      {"constant_score", "Constant", {constant}},
      {"difference", "Difference", {Points{values.difference}}},
      {"ci", "95% interval", {values.interval}},
      {"a_only", has_counts ? "Gained" : "", {values.agreement.a_only}},
      {"b_only", has_counts ? "Lost" : "", {values.agreement.b_only}},
      {"test", "", {values.get_unadjusted_result().test}},
      {"p_mcnemar", family.is_all_mcnemar ? "" : "McNemar p", {values.mcnemar_p, Style::kMuted}},
      {"p_wilcoxon", "Wilcoxon p", {wilcoxon_p, Style::kMuted}},
      {"p_unadjusted", "", {values.get_unadjusted_result().p}},
      {"p_repeats", "", {make_value_if(values.fold_test.has_value(), values.result.p)}},
      {"variance_factor", "", {values.variance_factor}},
      {"p", family.is_all_mcnemar ? "McNemar p" : "p", {values.p}},
      {"family_size", "", {values.family_size}},
      {"p_adjusted", is_holm ? "Holm p" : "BH p", {values.adjusted_p}},
      {"claim", "", {std::string(get_claim(values))}},
      {"verdict", "Verdict", {format_verdict(values), get_verdict_style(values.verdict)}}};
  for (Field& field : fields) {
    if (comparison == nullptr) field.cell = {};
    row.fields.push_back(std::move(field));
  }
}

void describe_family(ReportTable& table, const Family& family, const CaptionTerms& terms) {
  if (family.comparisons.empty()) {
    table.caption = "There is nothing to compare yet. Scores are in percent.";
    return;
  }
  const char* name = family.options.correction == Correction::kHolm ? "Holm" : "Benjamini-Hochberg";
  std::string correction =
      std::format("with {} correction over {}", name, format_count(family.size, "comparison"));
  if (family.size == 1) correction = "as a single comparison";
  const bool has_size_reason = family.size > family.planned_count && !terms.size_reason.empty();
  table.caption = std::format("{}, {}{}: {}.{}", format_tests(family), correction,
                              has_size_reason ? " (" + terms.size_reason + ")" : "",
                              format_outcome(family, terms), format_claims(family));
  add_family_notes(table, family);
}

std::string describe_all_pairs(std::size_t config_count) {
  return std::format("all pairs of {}, as the best were picked",
                     format_count(config_count, "config"));
}

void mark_truncated(ReportTable& table, std::size_t total_count, std::string_view noun) {
  if (table.rows.size() >= total_count) return;
  table.is_truncated = true;
  table.notes.push_back(std::format("This is {} of {}; a larger --top gives more, and --top 0 all.",
                                    format_count(table.rows.size()),
                                    format_count(total_count, noun)));
}

Field make_score_field(const TaskView& task, const Entry& entry, Style style) {
  const Metric& metric = task.get_metric();
  return {metric.key, capitalize(metric.name), {Fraction{entry.score}, style}};
}

std::vector<Field> make_metric_fields(const TaskView& task, const Entry& entry) {
  const Instances& instances = task.get_instances();
  const Scores scores = task.compute_scores(entry);
  std::vector<Field> fields;
  for (const Metric& metric : list_metrics(instances)) {
    fields.push_back({metric.key, capitalize(metric.name), {Fraction{metric.compute(scores)}}});
    if (metric.is_accuracy() && !instances.scorings.empty()) fields.back().heading += " (fine)";
  }
  fields.push_back({"coverage", "Coverage", {Fraction{entry.coverage}}});
  return fields;
}

Field make_origin_field(const Entry& entry) {
  const Value origin = make_value_if(entry.get_origin() != ConfigOrigin::kGrid,
                                     entry.is_imported() ? "imported" : "earlier grid");
  return {"origin", "Origin", {origin, Style::kMuted}};
}

Field make_config_field(const Entry& entry) {
  return {"config", "Config", {Code{entry.get_name()}}};
}

}  // namespace foldgrid::analysis
