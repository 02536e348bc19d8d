#include <set>

#include "analysis/document/formatting.hpp"
#include "analysis/sections/comparison_rows.hpp"
#include "analysis/sections/task_report.hpp"

namespace foldgrid::analysis {
namespace {

Value to_optional_value(const std::string& text) { return text.empty() ? Value() : Value(text); }

ReportTable make_runs_table(std::span<const Provenance> runs, std::size_t max_rows) {
  ReportTable table{"runs", "Runs", "What wrote to the results file, oldest first."};
  for (const Provenance& run : runs.last(std::min(runs.size(), max_rows))) {
    table.add_row({{"started", "Started (UTC)", {run.start_time}},
                   {"command", "Command", {run.command}},
                   {"version", "Version", {run.version}},
                   {"commit", "Commit", {to_optional_value(run.commit)}},
                   {"hosts", "Hosts", {to_optional_value(format_list(run.hosts, 3))}},
                   {"slurm_job", "Slurm job", {to_optional_value(run.slurm_job)}},
                   {"ranks", "Ranks", {std::uint64_t{run.rank_count}}},
                   {"threads", "Threads", {std::uint64_t{run.thread_count}}}});
  }
  mark_truncated(table, runs.size(), "run");
  return table;
}

ReportTable make_inputs_table(std::span<const TaskReport> reports, std::size_t max_rows) {
  std::set<std::pair<std::string_view, Digest>> inputs;
  for (const TaskReport& report : reports) {
    for (const InputFile& input : report.task->get_record().inputs) {
      inputs.emplace(input.path, input.digest);
    }
  }
  ReportTable table{"inputs", "Input files", "Each with the XXH3-128 hash of its bytes."};
  for (const auto& [path, digest] : inputs) {
    if (table.rows.size() == max_rows) break;
    table.add_row(
        {{"path", "File", {std::string(path)}}, {"hash", "Hash", {Code{to_string(digest)}}}});
  }
  mark_truncated(table, inputs.size(), "file");
  return table;
}

}  // namespace

Section make_provenance_section(std::span<const TaskReport> reports) {
  const Results& results = reports.front().task->get_results();
  const std::size_t max_rows = reports.front().options->get_minor_row_limit();
  Section section{"Provenance"};
  for (ReportTable table : {make_runs_table(results.get_provenance(), max_rows),
                            make_inputs_table(reports, max_rows)}) {
    if (!table.rows.empty()) section.blocks.emplace_back(std::move(table));
  }
  if (!results.get_grid_text().empty()) {
    section.blocks.emplace_back(Listing{"grid", "The grid file", results.get_grid_text()});
  }
  return section;
}

}  // namespace foldgrid::analysis
