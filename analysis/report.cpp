#include "analysis/report.hpp"

#include <format>
#include <set>

#include "analysis/sections/task_report.hpp"
#include "core/error.hpp"
#include "core/suggest.hpp"
#include "core/text.hpp"

namespace foldgrid::analysis {
namespace {

void add_task_tables(TaskReport& report) {
  if (report.task->get_ranking().empty()) return add_unranked_table(report);
  for (const auto add_tables :
       {add_leaderboard, add_unranked_table, add_ablations, add_curves, add_boundary_warnings,
        add_significance_map, add_methods, add_type_precisions, add_folds, add_labels}) {
    add_tables(report);
  }
}

void add_report_sections(std::span<TaskReport> reports, ReportDocument& document) {
  const ReportOptions& options = *reports.front().options;
  Section overview{"All tasks"};
  const std::size_t detailed_count =
      std::min(reports.size(), options.get_task_row_limit(options.get_minor_row_limit()));
  for (TaskReport& report : reports.first(detailed_count)) add_task_tables(report);
  add_overview(reports, reports.size() > 1 ? overview : reports.front().section);
  add_cross_task_table(reports, overview);
  if (detailed_count < reports.size()) {
    overview.intro = std::format(
        "Only {} of the {} have a section of their own; --task NAME gives another's, and --top 0 "
        "all.",
        detailed_count, format_count(reports.size(), "task"));
    document.subtitle += ' ' + overview.intro;
  }
  if (!overview.blocks.empty()) document.sections.push_back(std::move(overview));
  for (TaskReport& report : reports.first(detailed_count)) {
    document.sections.push_back(std::move(report.section));
  }
  document.sections.push_back(make_provenance_section(reports));
}

void filter_tables_by_id(ReportDocument& document, const std::string& id) {
  const auto get_id = [](const Block& block) {
    return std::visit([](const auto& content) { return content.id; }, block);
  };
  std::set<std::string> ids;
  for (Section& section : document.sections) {
    for (const Block& block : section.blocks) ids.insert(get_id(block));
    std::erase_if(section.blocks, [&](const Block& block) { return get_id(block) != id; });
  }
  ids.erase("grid");
  if (!ids.contains(id)) {
    const std::string hint = suggest_name(id, std::vector(std::from_range, ids));
    throw InputError(std::format(R"(this report has no table "{}" ({}))", id, hint));
  }
  std::erase_if(document.sections, [](const Section& section) { return section.blocks.empty(); });
  std::erase_if(document.findings, [](const Finding& finding) { return !finding.is_warning; });
}

std::string format_subtitle(std::span<const TaskReport> reports, const ReportOptions& options) {
  std::size_t config_count = 0;
  for (const TaskReport& report : reports) config_count += report.task->get_ranking().size();
  return std::format(
      "{} in {}, ranked and tested by {}{}.", format_count(config_count, "config"),
      format_count(reports.size(), "task"), reports.front().task->get_metric().name,
      options.select.empty() ? "" : std::format("; only those that match {}", options.select));
}

}  // namespace

ReportDocument make_report(const Results& results, const ReportOptions& options) {
  const std::string& grid_name = results.get_grid_name();
  ReportDocument document{grid_name.empty() ? "Report" : "Report on " + grid_name};
  document.metadata.push_back({"grid", "", {grid_name}});
  std::vector<TaskReport> reports = make_task_reports(results, options);
  if (reports.empty()) {
    document.findings.push_back(make_warning({"The results are incomplete: there are none yet."}));
    return document;
  }
  document.subtitle = format_subtitle(reports, options);
  document.metadata.push_back({"metric", "", {reports.front().task->get_metric().key}});
  document.findings = list_data_warnings(reports);
  add_unranked_warnings(reports, document);
  if (options.rows.empty() && options.columns.empty()) {
    add_report_sections(reports, document);
  } else {
    document.sections = make_paper_sections(reports);
  }
  for (const TaskReport& report : reports) document.findings.append_range(report.findings);
  if (!options.table.empty()) filter_tables_by_id(document, options.table);
  return document;
}

}  // namespace foldgrid::analysis
