#include "analysis/paired/task_comparison.hpp"
#include "analysis/sections/comparison_rows.hpp"
#include "analysis/sections/task_report.hpp"

namespace foldgrid::analysis {
namespace {

/// The config that `--baseline` names in every task; null if there is none.
const CommonConfig* find_named_baseline(std::span<const TaskReport> reports,
                                        std::span<const CommonConfig> configs) {
  for (const TaskReport& report : reports) {
    if (report.named_baseline == nullptr) continue;
    const auto get_name = [](const CommonConfig& config) { return config.entries[0]->get_name(); };
    const auto match = std::ranges::find(configs, report.named_baseline->get_name(), get_name);
    return match == configs.end() ? nullptr : &*match;
  }
  return nullptr;
}

Row make_config_row(const CommonConfig& config, const Metric& metric, Style style) {
  Row row{{make_config_field(*config.entries.front()),
           {"mean_" + metric.key, "Mean " + metric.name, {Fraction{config.mean_score}, style}}}};
  if (metric.is_accuracy()) {
    row.fields.push_back({"accuracy", "Pooled", {Fraction{config.pooled_accuracy}, Style::kMuted}});
  }
  return row;
}

/// A null `comparison` leaves the fields empty.
void add_task_comparison(Row& row, const Comparison* comparison, const Family& family) {
  const bool is_tested = comparison != nullptr;
  const TaskTotals totals = is_tested ? comparison->task_totals : TaskTotals{};
  const Value pooled_p = totals.pooled_p ? Value(*totals.pooled_p) : Value();
  row.fields.push_back({"tasks_won", "Won", {make_value_if(is_tested, totals.win_count)}});
  row.fields.push_back({"tasks_lost", "Lost", {make_value_if(is_tested, totals.loss_count)}});
  row.fields.push_back({"p_pooled", "Pooled p", {pooled_p, Style::kMuted}});
  add_comparison(row, comparison, family);
  // Human-readable formats already show Wilcoxon's p as "p", and one pooled p for reference.
  for (Field& field : row.fields) {
    if (field.key == "p_mcnemar" || field.key == "p_wilcoxon") field.heading.clear();
  }
}

}  // namespace

void add_cross_task_table(std::span<const TaskReport> reports, Section& section) {
  // A renamed task stays in the file under both names, and must not count twice.
  std::vector<const TaskView*> tasks;
  for (const TaskReport& report : reports) {
    if (!report.task->is_removed_from_grid()) tasks.push_back(report.task.get());
  }
  if (tasks.size() < 2) return;
  const ReportOptions& options = *reports.front().options;
  const std::vector<CommonConfig> configs = rank_common_configs(tasks);
  if (configs.size() < 2) return;

  const CommonConfig* best_config = &configs.front();
  const CommonConfig* named_config = find_named_baseline(reports, configs);
  const CommonConfig* reference = named_config != nullptr ? named_config : best_config;
  std::vector<const CommonConfig*> visible_configs;
  Entries entries;
  for (const CommonConfig& config : configs) {
    if (visible_configs.size() < options.get_minor_row_limit() || &config == reference)
      visible_configs.push_back(&config);
    entries.push_back(config.entries.front());
  }
  const bool is_prespecified =
      named_config != nullptr && (named_config != best_config || entries.front()->is_baseline());
  Family family{.display_count = visible_configs.size() - 1,
                .planned_count = configs.size() - 1,
                .size = is_prespecified ? configs.size() - 1 : count_pairs(configs.size()),
                .options = options.family};
  for (const CommonConfig* config : visible_configs) {
    if (config == reference) continue;
    family.comparisons.push_back(compare_across_tasks(tasks, *config, *reference, options.family));
    const bool is_baseline_pair = !is_prespecified && config->entries.front()->is_baseline() &&
                                  !entries.front()->is_baseline();
    family.comparisons.back().family_size =
        is_baseline_pair ? count_baseline_pairs(entries) : family.size;
  }
  assign_verdicts(family);

  const Metric& metric = tasks.front()->get_metric();
  const std::string reference_name = reference->entries.front()->get_name();
  ReportTable table{"across-tasks", "Across tasks"};
  std::size_t index = 0;
  for (const CommonConfig* config : visible_configs) {
    Row row =
        make_config_row(*config, metric, config == best_config ? Style::kBold : Style::kNormal);
    row.fields.push_back({"against", "", {Code{reference_name}}});
    add_task_comparison(row, config == reference ? nullptr : &family.comparisons[index++], family);
    table.rows.push_back(std::move(row));
  }
  describe_family(table, family,
                  {"other config", reference == best_config ? "the best" : reference_name,
                   describe_all_pairs(configs.size())});
  table.notes.emplace_back(
      "Each task counts once, and the tasks are taken to be independent. Configs are in the order "
      "of their mean rank. The difference is the mean of the tasks' differences, while the verdict "
      "follows their signed ranks.");
  if (metric.is_accuracy()) {
    table.notes.emplace_back(
        "The pooled accuracy and its test weight a task by its size, and are for reference only.");
  }
  if (tasks.size() < reports.size())
    table.notes.emplace_back("Tasks that are no longer in the grid are left out.");
  mark_truncated(table, configs.size(), "config");
  section.blocks.emplace_back(std::move(table));
}

}  // namespace foldgrid::analysis
