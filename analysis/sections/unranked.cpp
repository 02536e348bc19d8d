#include <format>

#include "analysis/document/formatting.hpp"
#include "analysis/sections/comparison_rows.hpp"
#include "analysis/sections/task_report.hpp"

namespace foldgrid::analysis {
namespace {

std::string get_unranked_reason(const TaskView& task, const Entry& entry) {
  const std::span<const CellRecord> cells = task.get_cells(entry);
  for (const CellState state : {CellState::kFailed, CellState::kUnconverged}) {
    const auto match = std::ranges::find(cells, state, &CellRecord::state);
    if (match == cells.end()) continue;
    const auto cell_index = narrow<std::uint32_t>(match - cells.begin());
    return task.get_results().get_reason(task.get_ref(entry), task.get_split(cell_index));
  }
  return entry.get_origin() == ConfigOrigin::kEarlierGrid ? "left the grid unfinished"
                                                          : "not run yet";
}

std::string describe_unranked_configs(const TaskView& task) {
  CellStateCounts cells;
  for (const Entry* entry : task.get_unranked_entries()) cells.add(task.get_cells(*entry));
  std::vector<std::string> clauses;
  for (const auto& [count, state] : {std::pair(cells.missing_count, "missing"),
                                     {cells.failed_count, "failed"},
                                     {cells.unconverged_count, "unconverged"}}) {
    if (count > 0) clauses.push_back(format_count(count, std::format("{} cell", state)));
  }
  const std::size_t unranked_count = task.get_unranked_entries().size();
  return std::format("The results are incomplete, with {}. {} of {} {} not ranked or tested.",
                     format_list(clauses), format_count(unranked_count),
                     format_count(unranked_count + task.get_ranking().size(), "config"),
                     unranked_count == 1 ? "is" : "are");
}

}  // namespace

void add_unranked_warnings(std::span<const TaskReport> reports, ReportDocument& document) {
  const ReportOptions& options = *reports.front().options;
  const std::size_t max_count = options.get_task_row_limit(options.get_minor_row_limit());
  std::size_t incomplete_count = 0;
  for (const TaskReport& report : reports) {
    const TaskView& task = *report.task;
    if (task.get_unranked_entries().empty() || ++incomplete_count > max_count) continue;
    document.findings.push_back(report.make_finding({describe_unranked_configs(task)}, true));
  }
  if (incomplete_count <= max_count) return;
  const std::string omitted_text = format_count(incomplete_count - max_count, "more task");
  document.findings.push_back(make_warning({std::format("So are those of {}.", omitted_text)}));
}

void add_unranked_table(TaskReport& report) {
  Entries entries = report.task->get_unranked_entries();
  if (entries.empty()) return;
  std::ranges::stable_partition(entries, [](const Entry* entry) {
    return entry->cell_counts.failed_count + entry->cell_counts.unconverged_count > 0;
  });
  const std::size_t total_count = entries.size();
  entries.resize(std::min(total_count, report.options->top));

  ReportTable table{
      "unranked", "Not ranked",
      "A config is ranked only once every one of its cells is done. The columns count cells."};
  for (const Entry* entry : entries) {
    const CellStateCounts& cells = entry->cell_counts;
    table.add_row({make_config_field(*entry),
                   {"done", "Done", {std::uint64_t{cells.done_count}}},
                   {"missing", "Missing", {std::uint64_t{cells.missing_count}}},
                   {"failed", "Failed", {std::uint64_t{cells.failed_count}}},
                   {"unconverged", "Unconverged", {std::uint64_t{cells.unconverged_count}}},
                   {"reason", "Reason", {get_unranked_reason(*report.task, *entry)}}});
  }
  mark_truncated(table, total_count, "config");
  report.section.blocks.emplace_back(std::move(table));
}

}  // namespace foldgrid::analysis
