#include <format>
#include <set>

#include "analysis/sections/comparison_rows.hpp"
#include "analysis/sections/task_report.hpp"

namespace foldgrid::analysis {
namespace {

/// One type's precision over the cells of a config.
struct PrecisionSummary {
  std::string type;
  double mean = 0;
  Interval range{1, 0};
};

/// Best first; empty if the config's ordering measures none.
std::vector<PrecisionSummary> read_type_precisions(const TaskView& task, const Entry& entry) {
  const TaskRecord& record = task.get_record();
  std::vector<PrecisionSummary> types;
  types.reserve(entry.get_types().size());
  for (const TypeId type : entry.get_types()) types.push_back({record.type_names[to_index(type)]});
  const std::uint32_t cell_count = record.repeat_count * record.fold_count;
  for (std::uint32_t cell = 0; cell < cell_count; ++cell) {
    const std::vector<double> precisions =
        task.get_results().get_type_precisions(task.get_ref(entry), task.get_split(cell));
    if (precisions.size() != types.size()) return {};
    for (std::size_t i = 0; i < types.size(); ++i) {
      Interval& range = types[i].range;
      types[i].mean += precisions[i] / cell_count;
      range = {std::min(range.low, precisions[i]), std::max(range.high, precisions[i])};
    }
  }
  // Types are in the same tier if their means are equal to nine decimals.
  for (PrecisionSummary& type : types) type.mean = std::round(type.mean * 1e9) / 1e9;
  std::ranges::stable_sort(types, std::greater{}, &PrecisionSummary::mean);
  return types;
}

ReportTable make_precision_table(const Entry& entry, std::span<const PrecisionSummary> all_types,
                                 std::size_t max_rows) {
  const auto types = all_types.first(std::min(all_types.size(), max_rows));
  const bool has_multiple_cells = entry.cell_counts.get_total() > 1;
  ReportTable table{"type-precisions",
                    std::format("Type precisions, ordering {}", entry.get_parameter("ordering"))};
  std::string order;
  std::uint64_t tier = 0;
  for (std::size_t i = 0; i < types.size(); ++i) {
    const bool is_tied = i > 0 && types[i].mean == types[i - 1].mean;
    if (i > 0) order += is_tied ? ", " : " > ";
    order += types[i].type;
    tier += is_tied ? 0 : 1;
    table.add_row(
        {{"config", "", {Code{entry.get_name()}}},
         {"tier", "Tier", {tier, Style::kMuted}},
         {"type", "Type", {Code{types[i].type}}},
         {"precision", "Precision", {Fraction{types[i].mean}}},
         {"lowest", has_multiple_cells ? "Lowest" : "", {Fraction{types[i].range.low}}},
         {"highest", has_multiple_cells ? "Highest" : "", {Fraction{types[i].range.high}}}});
  }
  table.caption = std::format("They give the order {}.", order);
  table.notes.push_back(std::format(
      "In percent, as {} measured them on the training part{}.", entry.get_name(),
      has_multiple_cells ? "s. This is the mean of the folds; each fold orders the types by its own"
                         : ""));
  mark_truncated(table, all_types.size(), "type");
  return table;
}

}  // namespace

void add_type_precisions(TaskReport& report) {
  Entries entries = report.task->get_ranking();
  std::ranges::stable_partition(entries, [](const Entry* entry) { return !entry->is_ablation(); });
  std::set<std::string_view> orderings;
  for (const Entry* entry : entries) {
    if (!orderings.insert(entry->get_parameter("ordering")).second) continue;
    const std::vector<PrecisionSummary> types = read_type_precisions(*report.task, *entry);
    if (types.empty()) continue;
    report.section.blocks.emplace_back(make_precision_table(*entry, types, report.options->top));
  }
}

}  // namespace foldgrid::analysis
