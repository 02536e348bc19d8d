#pragma once

#include "analysis/document/document.hpp"
#include "analysis/options.hpp"
#include "store/results.hpp"

namespace foldgrid::analysis {

/// The significance report, or the pivot table if `options` names an axis. The result depends only
/// on `results` and `options`.
ReportDocument make_report(const Results& results, const ReportOptions& options);

/// Compares the configs that the selectors `a` and `b` match, using `task`, `metric`, `top` and
/// `family` of `options`. Throws an InputError if a config lacks predictions.
ReportDocument make_comparison(const Results& results, const std::string& a, const std::string& b,
                               const ReportOptions& options);

/// The summary that `run` prints: per task the top configs, and the tests of the best config's
/// ablations; with many tasks, one row per task. Reads the predictions of only those configs.
std::string format_summary(const Results& results);

}  // namespace foldgrid::analysis
