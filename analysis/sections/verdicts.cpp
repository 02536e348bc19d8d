#include "analysis/sections/verdicts.hpp"

#include <format>

#include "analysis/document/formatting.hpp"

namespace foldgrid::analysis {
namespace {

std::string_view get_unit_noun(const Comparison& comparison) {
  return comparison.set == nullptr ? "task" : comparison.set->get_unit_name();
}

bool lacks_cv_correction(const Comparison& comparison) {
  return comparison.set != nullptr && comparison.set->folds.count > 1 &&
         comparison.variance_factor == 1;
}

constexpr std::string_view kMacroF1Note =
    "By macro-F1 even random guesses beat a constant label, so a lead over majority does not show "
    "that the features are informative.";

bool is_macro_f1_baseline_finding(const Comparison& comparison) {
  return comparison.set != nullptr && comparison.pair.has_one_majority() &&
         comparison.adjusted_p.is_significant() && comparison.metric->is_macro_f1();
}

auto find_untestable_pair(const Family& family) {
  return std::ranges::find(family.comparisons, Verdict::kUntestable, &Comparison::verdict);
}

std::string format_min_p_note(const Comparison& comparison) {
  const std::string_view noun = get_unit_noun(comparison);
  const std::size_t unit_count = comparison.result.unit_count;
  std::size_t required_count = unit_count + 1;
  while (!comparison.can_be_significant(get_min_p(required_count))) ++required_count;
  const bool is_subset = comparison.set != nullptr && unit_count < comparison.set->units.size();
  return std::format(
      "Too few {0}s to test: with {1}{2}, the test's smallest p is {3}, and a finding over {4} "
      "takes at least {5} {0}s. That is no evidence that the configs are equal.",
      noun, format_count(unit_count, noun), is_subset ? " in which the baseline errs" : "",
      format_p_value(inflate_p_value(comparison.result.min_p, comparison.variance_factor)),
      format_count(comparison.family_size, "comparison"), required_count);
}

}  // namespace

std::string format_verdict(const Comparison& comparison) {
  if (comparison.verdict == Verdict::kUntestable) {
    return std::format("too few {}s to test", get_unit_noun(comparison));
  }
  if (comparison.verdict == Verdict::kNotSignificant) return "not significant";
  return comparison.verdict == Verdict::kBetter ? "better" : "worse";
}

std::string format_verdict_phrase(const Comparison& comparison) {
  if (comparison.verdict == Verdict::kNotSignificant) return "not significantly different from";
  if (comparison.verdict == Verdict::kUntestable) {
    return std::format("undecided ({}) against", format_verdict(comparison));
  }
  return std::format("significantly {} than", format_verdict(comparison));
}

std::string_view get_claim(const Comparison& comparison) {
  if (comparison.set == nullptr) return "tasks like these";
  if (lacks_cv_correction(comparison)) return "these predictions, as if the folds were independent";
  return comparison.set->folds.count > 1 ? "models trained on this corpus"
                                         : "these trained models, on data like this test set";
}

std::string format_claims(const Family& family) {
  std::vector<std::string_view> claims;
  std::string text;
  for (const Comparison& comparison : family.comparisons) {
    if (std::ranges::contains(claims, get_claim(comparison))) continue;
    text += claims.empty() ? " The claim is about " : "; in other tasks, about ";
    text += claims.emplace_back(get_claim(comparison));
  }
  return text.empty() ? text : text + '.';
}

std::string format_untestable_reason(const Family& family) {
  const auto match = find_untestable_pair(family);
  return match == family.comparisons.end() ? "" : format_verdict(*match);
}

std::string format_baseline_notes(const Comparison& comparison) {
  std::string notes;
  if (comparison.constant_score) {
    notes = std::format(
        " The best constant label{} scores {}%, {} than majority, so the test and the difference "
        "use it instead.",
        comparison.set != nullptr && comparison.set->parts.size() > 1 ? " of each part" : "",
        format_percent(*comparison.constant_score),
        comparison.metric->is_higher_better() ? "more" : "less");
  }
  if (is_macro_f1_baseline_finding(comparison)) notes += std::format(" {}", kMacroF1Note);
  return notes;
}

void add_verdict_notes(ReportTable& table, const Family& family) {
  const std::span<const Comparison> visible_comparisons = family.get_visible_comparisons();
  if (std::ranges::any_of(visible_comparisons, lacks_cv_correction)) {
    table.notes.emplace_back(
        "With --cv-correction none, equal learners are called different in far more than 5% of "
        "runs, as folds share their training data.");
  }
  const auto untestable_it = find_untestable_pair(family);
  if (untestable_it != family.comparisons.end())
    table.notes.push_back(format_min_p_note(*untestable_it));
  if (std::ranges::any_of(visible_comparisons, &std::optional<double>::has_value,
                          &Comparison::constant_score)) {
    table.notes.push_back(std::format(
        "Where the best constant label on the tested instances (per split_by part) scores {} "
        "than majority, the test and the difference use it instead.",
        visible_comparisons.front().metric->is_higher_better() ? "higher" : "lower"));
  }
  if (std::ranges::any_of(visible_comparisons, is_macro_f1_baseline_finding))
    table.notes.emplace_back(kMacroF1Note);
}

}  // namespace foldgrid::analysis
