#pragma once

#include <string>
#include <string_view>

#include "analysis/document/document.hpp"
#include "analysis/paired/family.hpp"

/// The text of verdicts and of their qualifications.
namespace foldgrid::analysis {

/// "better", "worse", "not significant", or "too few groups to test" (or instances, or tasks).
std::string format_verdict(const Comparison& comparison);

/// The phrase between "A is" and "B", such as "significantly better than".
std::string format_verdict_phrase(const Comparison& comparison);

/// The scope of the verdict: "models trained on this corpus".
std::string_view get_claim(const Comparison& comparison);

/// " The claim is about models trained on this corpus.", for the distinct claims of `family`.
std::string format_claims(const Family& family);

/// "too few groups to test", for the untestable comparisons of `family`; empty without any.
std::string format_untestable_reason(const Family& family);

/// The sentences that qualify a verdict against `majority`, each with a leading space.
std::string format_baseline_notes(const Comparison& comparison);

/// Adds the notes without which a verdict or a mark of `family` could be misread.
void add_verdict_notes(ReportTable& table, const Family& family);

}  // namespace foldgrid::analysis
