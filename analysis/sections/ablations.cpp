#include <format>
#include <map>
#include <utility>

#include "analysis/document/formatting.hpp"
#include "analysis/sections/comparison_rows.hpp"
#include "analysis/sections/task_report.hpp"

namespace foldgrid::analysis {
namespace {

constexpr std::size_t kMaxForestLines = 40;

/// The sort key of each full config: every method's best, then every method's second best, etc.
std::map<const Entry*, std::size_t> compute_setting_order(std::span<const Pair> pairs) {
  Entries settings;
  for (const Pair& pair : pairs) settings.push_back(pair.b);
  std::ranges::sort(settings, {}, [](const Entry* b) { return std::pair(b->loss, b->index); });
  std::map<std::string, std::size_t> counts_by_method;
  std::map<const Entry*, std::size_t> sort_keys;
  for (const Entry* full_config : settings) {
    if (sort_keys.contains(full_config)) continue;
    const std::size_t method_rank = counts_by_method[full_config->get_method()]++;
    sort_keys.emplace(full_config, method_rank * settings.size() + sort_keys.size());
  }
  return sort_keys;
}

/// All ablations against their own full configs are one family, because the displayed full configs
/// are selected by their scores.
FamilyPlan plan_ablations(const TaskReport& report) {
  FamilyPlan plan;
  for (const Entry* entry : report.task->get_ranking()) {
    if (entry->full_config != nullptr && entry->full_config->is_complete()) {
      plan.pairs.push_back({report.task.get(), entry, entry->full_config});
    }
  }
  const std::map<const Entry*, std::size_t> sort_keys = compute_setting_order(plan.pairs);
  const auto get_sort_key = [&](const Pair& pair) { return sort_keys.at(pair.b); };
  // If one config's ablations exceed the row limit, those that drop the fewest types are displayed.
  std::ranges::sort(plan.pairs, {}, [&](const Pair& pair) {
    return std::tuple(get_sort_key(pair), -std::ssize(pair.a->get_types()), pair.a->index);
  });
  std::size_t end = std::min(plan.pairs.size(), report.options->top);
  if (end < plan.pairs.size() && plan.pairs[end].b != plan.pairs.front().b) {
    while (plan.pairs[end - 1].b == plan.pairs[end].b) --end;
  }
  plan.max_display_count = end;
  std::ranges::sort(std::span(plan.pairs).first(end), {}, [&](const Pair& pair) {
    return std::tuple(get_sort_key(pair), -pair.a->loss, pair.a->index);
  });
  return plan;
}

ReportTable make_ablation_table(const Family& family) {
  ReportTable table{"ablations", "Ablations"};
  const Entry* previous_full_config = nullptr;
  for (const Comparison& comparison : family.get_visible_comparisons()) {
    const Entry& ablation = *comparison.pair.a;
    const Entry& full_config = *comparison.pair.b;
    Row& row =
        table.add_row({{"config", "", {Code{ablation.get_name()}}},
                       {"against", "", {Code{full_config.get_name()}}},
                       {"features", "Features", {Code{std::string(ablation.get_features())}}},
                       make_score_field(*comparison.pair.task, ablation),
                       {"coverage", "Coverage", {Fraction{ablation.coverage}}}});
    if (std::exchange(previous_full_config, &full_config) != &full_config) {
      row.group =
          std::format("Against {} ({})", full_config.get_name(), format_percent(full_config.score));
    }
    add_comparison(row, &comparison, family, true);
  }
  describe_family(table, family, {"ablation", "the full config"});
  table.notes.emplace_back(kGainedAndLostNote);
  return table;
}

/// The number of displayed pairs that belong to the best full config.
std::size_t count_top_ablations(const FamilyPlan& plan) {
  return static_cast<std::size_t>(std::ranges::count(
      std::span(plan.pairs).first(plan.max_display_count), plan.pairs.front().b, &Pair::b));
}

ForestPlot make_ablation_plot(const Family& family, std::size_t ablation_count) {
  const Pair& top_pair = family.comparisons.front().pair;
  ForestPlot plot{
      "ablations", "What each ablation changes",
      std::format(
          "Against {}, the best config with all features. Bars are approximate 95% intervals, "
          "uncorrected for many comparisons; a filled dot is significant in the table below.",
          top_pair.b->get_name()),
      std::format("Change in {} (points)", top_pair.task->get_metric().name)};
  for (const Comparison& comparison :
       std::views::take(family.comparisons, std::min(ablation_count, kMaxForestLines))) {
    plot.lines.emplace_back(std::string(comparison.pair.a->get_features()),
                            make_contrast(comparison));
  }
  if (ablation_count > kMaxForestLines)
    plot.caption += std::format(" These are its first {}.", kMaxForestLines);
  return plot;
}

std::string describe_features(std::string_view features) {
  constexpr std::string_view kOnlyPrefix = "only:";
  if (features.starts_with('-')) return std::format("without {}", features.substr(1));
  if (features.starts_with(kOnlyPrefix))
    return std::format("with only {}", features.substr(kOnlyPrefix.size()));
  return std::format("with the set {}", features);
}

void add_ablation_finding(TaskReport& report, const Family& family) {
  const Entry* full_config = family.comparisons.front().pair.b;
  std::vector<std::string> regressions;
  std::vector<std::string> improvements;
  std::size_t tested_count = 0;
  std::size_t untestable_count = 0;
  for (const Comparison& comparison : family.comparisons) {
    const Pair& pair = comparison.pair;
    if (pair.b != full_config) break;
    ++tested_count;
    const std::string change = std::format("{} ({})", describe_features(pair.a->get_features()),
                                           format_points(comparison.difference));
    if (comparison.verdict == Verdict::kUntestable) ++untestable_count;
    if (comparison.verdict == Verdict::kWorse) regressions.push_back(change);
    if (comparison.verdict == Verdict::kBetter) improvements.insert(improvements.begin(), change);
  }
  const std::size_t finding_count = regressions.size() + improvements.size();
  std::vector<std::string> clauses;
  if (untestable_count < tested_count) {
    clauses.push_back(std::format("{} {} a significant difference",
                                  format_count_or_none(finding_count),
                                  finding_count <= 1 ? "makes" : "make"));
  }
  if (untestable_count > 0) {
    clauses.push_back(std::format("{} {} {}", format_count(untestable_count),
                                  untestable_count == 1 ? "has" : "have",
                                  format_untestable_reason(family)));
  }
  RichText sentence{std::format("Of {} of ", format_count(tested_count, "ablation")),
                    Code{full_config->get_name()}, std::format(", {}.", format_list(clauses))};
  if (!regressions.empty())
    sentence.emplace_back(std::format(" It is worse {}.", format_list(regressions, 5)));
  if (!improvements.empty())
    sentence.emplace_back(std::format(" It is better {}.", format_list(improvements, 5)));
  sentence.emplace_back(format_claims(family));
  report.add_finding(std::move(sentence));
}

}  // namespace

void add_ablations(TaskReport& report) {
  const FamilyPlan plan = plan_ablations(report);
  if (plan.pairs.empty()) return;
  const Family family = test_family(plan, report.options->family);
  report.section.blocks.emplace_back(make_ablation_plot(family, count_top_ablations(plan)));
  ReportTable table = make_ablation_table(family);
  mark_truncated(table, plan.pairs.size(), "ablation");
  report.section.blocks.emplace_back(std::move(table));
  add_ablation_finding(report, family);
}

void add_top_ablations(TaskReport& report) {
  FamilyPlan plan = plan_ablations(report);
  if (plan.pairs.empty()) return;
  plan.max_display_count = count_top_ablations(plan);
  report.section.blocks.emplace_back(
      make_ablation_table(test_family(plan, report.options->family)));
}

}  // namespace foldgrid::analysis
