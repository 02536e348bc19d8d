#pragma once

#include <memory>
#include <span>
#include <vector>

#include "analysis/document/document.hpp"
#include "analysis/options.hpp"

namespace foldgrid::analysis {

/// The section and findings of one task, while a report is being built.
struct TaskReport {
  std::unique_ptr<const TaskView> task;
  const ReportOptions* options = nullptr;
  /// The config that `--baseline` names; null unless it is complete.
  const Entry* named_baseline = nullptr;
  Section section;
  std::vector<Finding> findings;

  /// The named baseline, or else the majority baseline; null without either.
  [[nodiscard]] const Entry* find_baseline() const {
    return named_baseline != nullptr ? named_baseline : task->find_majority();
  }
  /// A finding names its task only if the file has several.
  [[nodiscard]] Finding make_finding(RichText sentence, bool is_warning) const {
    const bool is_named = task->get_results().get_tasks().size() > 1;
    return {is_named ? task->get_name() : "", std::move(sentence), is_warning};
  }
  void add_finding(RichText text) { findings.push_back(make_finding(std::move(text), false)); }
  void add_warning(RichText text) { findings.push_back(make_finding(std::move(text), true)); }
};

/// A report without tables for each task in which `options` selects a config. Throws an InputError
/// if `options` matches no task. `results` and `options` must outlive the reports.
std::vector<TaskReport> make_task_reports(const Results& results, const ReportOptions& options);

/// "204,577 tested instances in 540 groups, 17 labels, 10-fold cross-validation."
std::string describe_test_set(const TestSet& set);

/// The warnings at the top of a report: input files that changed since the run, tested copies of
/// training instances, and the warnings that `run` stored. `reports` must not be empty. For a human
/// audience and several tasks, equal warnings are merged and at most `options->top` are listed.
std::vector<Finding> list_data_warnings(std::span<const TaskReport> reports);

/// The same warnings for one task. Each of `entries` must have every prediction, and is also scored
/// without the tested copies.
std::vector<Finding> list_data_warnings(const TaskView& task, const Entries& entries);

/// Adds a warning to `document` per incomplete task up to the row limit, and one for all others.
void add_unranked_warnings(std::span<const TaskReport> reports, ReportDocument& document);

/// Each adds its tables, plots and findings, if it has any. All but the first need a ranked config.
void add_unranked_table(TaskReport& report);
void add_leaderboard(TaskReport& report);
void add_ablations(TaskReport& report);
/// Only the table, and only for the best config with all features.
void add_top_ablations(TaskReport& report);
void add_curves(TaskReport& report);
void add_boundary_warnings(TaskReport& report);
void add_significance_map(TaskReport& report);
void add_methods(TaskReport& report);
void add_type_precisions(TaskReport& report);
void add_folds(TaskReport& report);
void add_labels(TaskReport& report);

/// These add to a section about all tasks.
void add_overview(std::span<const TaskReport> reports, Section& section);
void add_cross_task_table(std::span<const TaskReport> reports, Section& section);
Section make_provenance_section(std::span<const TaskReport> reports);

/// Adds the labels and the instances on which the pair differs in the first repeat, with at most
/// `max_rows` rows each.
void add_disagreements(const Pair& pair, std::size_t max_rows, Section& section);

/// The pivot tables for `--rows` and `--columns`.
std::vector<Section> make_paper_sections(std::span<const TaskReport> reports);

}  // namespace foldgrid::analysis
