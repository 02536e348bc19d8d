#include <format>

#include "analysis/render/formats.hpp"
#include "analysis/report.hpp"
#include "analysis/sections/comparison_rows.hpp"
#include "analysis/sections/task_report.hpp"
#include "core/text.hpp"

namespace foldgrid::analysis {
namespace {

constexpr std::size_t kSummaryConfigCount = 5;
constexpr std::size_t kMaxSummaryRows = 30;
/// With more tasks than this, each gets a single row.
constexpr std::size_t kMaxDetailedTasks = 2;

ReportTable make_top_configs_table(const TaskView& task) {
  ReportTable table{"leaders", "Leading configs",
                    std::format("Of {}, in percent. The best score is optimistic.",
                                format_count(task.get_ranking().size(), "config"))};
  Entries entries = task.list_top_configs(kSummaryConfigCount);
  const Entry* majority = task.find_majority();
  if (majority != nullptr && !std::ranges::contains(entries, majority)) entries.push_back(majority);
  for (const Entry* entry : entries) {
    Row& row = table.add_row({make_config_field(*entry), make_origin_field(*entry)});
    row.fields.append_range(make_metric_fields(task, *entry));
  }
  return table;
}

ReportTable make_tasks_table(std::span<const TaskReport> reports) {
  ReportTable table{"tasks", "Tasks", "Each task's best config with all features, in percent."};
  for (const TaskReport& report : reports.first(std::min(reports.size(), kMaxSummaryRows))) {
    const TaskView& task = *report.task;
    if (task.get_ranking().empty()) continue;
    const Entry* majority = task.find_majority();
    const Value majority_score = majority != nullptr ? Value(Fraction{majority->score}) : Value();
    table.add_row({{"task", "Task", {task.get_name()}},
                   {"n", "Instances", {std::uint64_t{task.get_test_set().test_indices.size()}}},
                   make_config_field(task.get_primary_entry()),
                   make_origin_field(task.get_primary_entry()),
                   make_score_field(task, task.get_primary_entry()),
                   {"majority", "Majority", {majority_score}}});
  }
  if (table.rows.size() < reports.size()) {
    table.notes.push_back(
        std::format("This is {} of {}.", table.rows.size(), format_count(reports.size(), "task")));
  }
  return table;
}

ReportDocument make_summary(const Results& results) {
  const ReportOptions options{.top = kMaxSummaryRows, .family = {.work_limit = 0}};
  std::vector<TaskReport> reports = make_task_reports(results, options);
  std::erase_if(reports,
                [](const TaskReport& report) { return report.task->is_removed_from_grid(); });
  ReportDocument document;
  if (reports.empty()) return document;
  add_unranked_warnings(reports, document);
  if (reports.size() > kMaxDetailedTasks) {
    document.sections.push_back({.blocks = {make_tasks_table(reports)}});
    return document;
  }
  for (TaskReport& report : reports) {
    if (report.task->get_ranking().empty()) continue;
    report.section.blocks.emplace_back(make_top_configs_table(*report.task));
    add_top_ablations(report);
    document.sections.push_back(std::move(report.section));
  }
  return document;
}

}  // namespace

std::string format_summary(const Results& results) {
  return render_text(make_summary(results)) +
         "\n`foldgrid report` on the results file gives every table and test.\n";
}

}  // namespace foldgrid::analysis
