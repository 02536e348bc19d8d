#include <format>
#include <map>
#include <ranges>

#include "analysis/document/formatting.hpp"
#include "analysis/sections/comparison_rows.hpp"
#include "analysis/sections/pivot_table.hpp"

namespace foldgrid::analysis {
namespace {

/// What the cells are tested against.
enum class Reference : std::uint8_t { kBaseline, kFullConfig, kBestCell };

Reference select_reference(const ReportOptions& options) {
  if (!options.baseline.empty()) return Reference::kBaseline;
  if (has_axis(options, "features")) return Reference::kFullConfig;
  return has_axis(options, "task") ? Reference::kBaseline : Reference::kBestCell;
}

/// Null if the task lacks it: no other config may replace the one that the caption names.
const Entry* find_paper_baseline(const TaskReport& report) {
  return report.options->baseline.empty() ? report.task->find_majority() : report.named_baseline;
}

FamilyPlan plan_paper_table(const PivotTable& pivot, Reference reference) {
  auto cells = pivot.rows | std::views::values | std::views::join | std::views::values;
  const Entry* best_entry =
      std::ranges::min(cells, {}, [](const auto& cell) { return cell.entry->loss; }).entry;
  FamilyPlan plan;
  for (const PivotTable::PivotCell& cell : cells) {
    const Entry* reference_entry =
        reference == Reference::kBaseline ? find_paper_baseline(*cell.report) : best_entry;
    if (reference == Reference::kFullConfig) reference_entry = cell.entry->full_config;
    if (reference_entry == nullptr || reference_entry == cell.entry ||
        !reference_entry->is_complete())
      continue;
    plan.pairs.push_back({cell.report->task.get(), cell.entry, reference_entry});
  }
  const auto is_selected = [&](const TaskView& task, const Entry* reference_entry) {
    if (reference != Reference::kBaseline) return reference == Reference::kBestCell;
    // A top-ranked `--baseline` that learns from features may have been chosen for its score.
    return reference_entry != nullptr && !task.get_ranking().empty() &&
           reference_entry == task.get_ranking().front() && !reference_entry->is_baseline();
  };
  const bool is_against_best = std::ranges::any_of(
      plan.pairs, [&](const Pair& pair) { return is_selected(*pair.task, pair.b); });
  if (!pivot.has_selection && !is_against_best) return plan;
  for (const auto& [report, candidates] : pivot.candidates) {
    if (reference == Reference::kFullConfig) {
      plan.size += std::ranges::count_if(candidates, &Entry::is_ablation);
      continue;
    }
    const Entry* baseline =
        reference == Reference::kBaseline ? find_paper_baseline(*report) : nullptr;
    const bool is_baseline_unlisted =
        baseline != nullptr && !std::ranges::contains(candidates, baseline);
    const std::size_t config_count = candidates.size() + (is_baseline_unlisted ? 1 : 0);
    if (config_count == 0) continue;
    plan.size +=
        is_selected(*report->task, baseline) ? count_pairs(config_count) : config_count - 1;
  }
  return plan;
}

CaptionTerms make_caption_terms(Reference reference, const ReportOptions& options) {
  if (reference == Reference::kFullConfig) {
    return {"ablation", "the same config with all features", "the ablations of all settings"};
  }
  std::string reference_name =
      options.baseline.empty() ? "the majority baseline" : options.baseline;
  if (reference == Reference::kBestCell) reference_name = "the best one";
  return {"result", reference_name, "all that the best were picked from"};
}

ReportTable make_marked_table(const PivotTable& pivot, const Family& family,
                              const ReportOptions& options) {
  std::map<const Entry*, std::optional<Contrast>> contrasts;
  for (const Comparison& test : family.comparisons) contrasts[test.pair.a] = make_contrast(test);
  const TaskView& task = *pivot.rows.begin()->second.begin()->second.report->task;
  const Metric& metric = task.get_metric();
  ReportTable table{"paper", std::format("{}{} by {}", capitalize(metric.name),
                                         has_axis(options, "task") ? "" : " on " + task.get_name(),
                                         options.rows)};
  if (!options.columns.empty()) table.title += " and " + options.columns;
  for (const auto& [row_name, cells] : pivot.rows) {
    Row& table_row = table.add_row({{options.rows, options.rows, {row_name}}});
    for (const std::string& name : pivot.columns) {
      Field field =
          options.columns.empty() ? Field{metric.key, capitalize(metric.name)} : Field{name, name};
      if (cells.contains(name)) {
        const Entry* entry = cells.at(name).entry;
        const std::optional<Contrast>& contrast = contrasts[entry];
        field.cell.value = MarkedScore{entry->score, contrast};
        if (contrast && contrast->adjusted_p.is_significant()) {
          field.cell.style = contrast->is_a_better ? Style::kPositive : Style::kNegative;
        }
      }
      table_row.fields.push_back(std::move(field));
    }
  }
  return table;
}

ReportTable make_paper_tests_table(const Family& family, const ReportOptions& options) {
  ReportTable table{"paper-tests", "The tests behind it"};
  // Without `--table paper-tests`, CSV has only the pivot table, whose cells include intervals.
  if (options.table != table.id) table.audience = Audience::kHuman;
  for (std::size_t i = 0; i < std::min(family.display_count, options.top); ++i) {
    const Pair& pair = family.comparisons[i].pair;
    Row& row =
        table.add_row({{"task", has_axis(options, "task") ? "Task" : "", {pair.task->get_name()}},
                       make_config_field(*pair.a),
                       make_score_field(*pair.task, *pair.a)});
    add_comparison(row, &family.comparisons[i], family);
  }
  mark_truncated(table, family.display_count, "comparison");
  return table;
}

void add_paper_table(const PivotTable& pivot, const ReportOptions& options, Section& section) {
  const Reference reference = select_reference(options);
  const Family family = test_family(plan_paper_table(pivot, reference), options.family);
  ReportTable table = make_marked_table(pivot, family, options);
  describe_family(table, family, make_caption_terms(reference, options));
  ReportTable tests_table = make_paper_tests_table(family, options);
  tests_table.caption = table.caption;
  tests_table.notes.insert_range(tests_table.notes.begin(), table.notes);
  table.notes = {
      std::format("Percent, with the difference in points; {}.", format_mark_legend(family))};
  add_verdict_notes(table, family);
  if (pivot.has_selection) {
    table.notes.emplace_back(
        "Where several configs fit a cell the best setting is shown, so its score is optimistic.");
  }
  section.blocks.emplace_back(std::move(table));
  if (!tests_table.rows.empty()) section.blocks.emplace_back(std::move(tests_table));
}

}  // namespace

std::vector<Section> make_paper_sections(std::span<const TaskReport> reports) {
  ReportOptions options = *reports.front().options;
  if (options.rows.empty()) std::swap(options.rows, options.columns);
  validate_axes(reports, options);
  const std::size_t step = has_axis(options, "task") ? reports.size() : 1;
  std::vector<Section> sections;
  for (std::size_t first_index = 0; first_index < reports.size(); first_index += step) {
    const PivotTable pivot = build_pivot_table(reports.subspan(first_index, step), options);
    if (pivot.rows.empty()) continue;
    sections.push_back(has_axis(options, "task") ? Section{} : reports[first_index].section);
    add_paper_table(pivot, options, sections.back());
  }
  return sections;
}

}  // namespace foldgrid::analysis
