#include "analysis/sections/comparison_rows.hpp"
#include "analysis/sections/task_report.hpp"

namespace foldgrid::analysis {
namespace {

constexpr std::size_t kMaxMapConfigs = 8;

TableCell make_map_cell(const Comparison& comparison) {
  const bool is_significant = comparison.adjusted_p.is_significant();
  return {MarkedScore{{}, make_contrast(comparison)}, get_verdict_style(comparison.verdict),
          is_significant ? 0.5 : 0};
}

}  // namespace

void add_significance_map(TaskReport& report) {
  const std::size_t config_count = report.task->get_ranking().size();
  const Entries top_configs = report.task->list_top_configs(kMaxMapConfigs);
  const std::size_t top_count = top_configs.size();
  if (top_count < 3) return;
  FamilyPlan plan{.size = count_pairs(config_count)};
  for (std::size_t row = 0; row < top_count; ++row) {
    for (std::size_t column = row + 1; column < top_count; ++column) {
      plan.pairs.push_back({report.task.get(), top_configs[row], top_configs[column]});
    }
  }
  const Family family = test_family(plan, report.options->family);

  ReportTable table{"pairs", "Pairwise significance of the leaders"};
  table.matrix = {"against", "difference"};
  auto next_comparison = family.comparisons.begin();
  for (std::size_t index = 0; index < top_count; ++index) {
    const auto to_letter = [](std::size_t i) { return std::string(1, static_cast<char>('A' + i)); };
    Row& row = table.add_row({{"config", "", {Code{top_configs[index]->get_name()}}},
                              {"", "Leader", {to_letter(index), Style::kMuted}},
                              {"", "Config", {Code{top_configs[index]->get_name()}}}});
    for (std::size_t column = 1; column < top_count; ++column) {
      row.fields.push_back({top_configs[column]->get_name(), to_letter(column),
                            column > index ? make_map_cell(*next_comparison++) : TableCell{}});
    }
  }
  describe_family(table, family, {"pair", "", describe_all_pairs(config_count)});
  table.notes.front() = "Each cell is the row's score less the column's, in points; " +
                        format_mark_legend(family) + ". foldgrid compare gives a pair's interval.";
  if (top_configs.back() != report.task->get_ranking()[top_count - 1])
    table.notes.emplace_back(kEquivalentConfigsNote);
  report.section.blocks.emplace_back(std::move(table));
}

}  // namespace foldgrid::analysis
