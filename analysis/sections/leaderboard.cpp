#include <format>
#include <set>

#include "analysis/document/formatting.hpp"
#include "analysis/document/presentation.hpp"
#include "analysis/sections/comparison_rows.hpp"
#include "analysis/sections/task_report.hpp"

namespace foldgrid::analysis {
namespace {

/// Every ranked config against one reference: the named baseline, or else the best config.
struct Leaderboard {
  const Entry* reference = nullptr;
  /// The top configs, and the baseline regardless of its rank.
  Entries visible_entries;
  Family family;

  /// `entry` must be displayed, and must not be the reference.
  [[nodiscard]] const Comparison& get_comparison(const Entry* entry) const {
    return *std::ranges::find(family.comparisons, entry,
                              [](const auto& test) { return test.pair.a; });
  }
};

Leaderboard test_leaderboard(const TaskReport& report) {
  const Entries& ranking = report.task->get_ranking();
  const Entry* reference = report.named_baseline != nullptr ? report.named_baseline : ranking[0];
  // If rows are limited, a sweep's equivalent configs must not displace the configs that differ.
  const std::size_t max_rows = report.options->top;
  Entries visible_entries =
      ranking.size() > max_rows ? report.task->list_top_configs(max_rows) : ranking;
  std::set<const Entry*> visible_set(std::from_range, visible_entries);
  const Entry* baseline = report.find_baseline();
  if (baseline != nullptr && visible_set.insert(baseline).second)
    visible_entries.push_back(baseline);

  Entries entries = visible_entries;
  std::ranges::copy_if(ranking, std::back_inserter(entries),
                       [&](const Entry* entry) { return !visible_set.contains(entry); });
  // A top-ranked `--baseline` may have been chosen for its score, unless it is a baseline learner.
  const bool is_selected = reference == ranking.front() &&
                           (report.named_baseline == nullptr || !reference->is_baseline());
  FamilyPlan plan{.max_display_count = visible_entries.size() - 1};
  if (is_selected) plan.size = count_pairs(entries.size());
  for (const Entry* entry : entries) {
    if (entry == reference) continue;
    Pair& pair = plan.pairs.emplace_back(report.task.get(), entry, reference);
    if (is_selected && entry->is_baseline() && !reference->is_baseline()) {
      pair.family_size = count_baseline_pairs(entries);
    }
  }
  return {reference, std::move(visible_entries), test_family(plan, report.options->family)};
}

/// Equal scores have equal ranks. A baseline that `--select` excludes has no rank.
Value get_rank(const Entries& ranking, const Entry& entry, bool is_reference) {
  const auto tied_range = std::ranges::equal_range(ranking, entry.loss, {}, &Entry::loss);
  if ((is_reference || entry.is_baseline()) && !std::ranges::contains(tied_range, &entry))
    return {};
  return static_cast<std::uint64_t>(tied_range.begin() - ranking.begin() + 1);
}

ReportTable make_leaderboard_table(const TaskView& task, const Leaderboard& leaderboard) {
  const auto& [reference, visible_entries, family] = leaderboard;
  const Entry* best_entry = task.get_ranking().front();
  ReportTable table{"leaderboard", "Leaderboard"};
  std::size_t next_index = 0;
  for (const Entry* entry : visible_entries) {
    const bool is_reference = entry == reference;
    Row& row = table.add_row(
        {{"rank", "#", {get_rank(task.get_ranking(), *entry, is_reference), Style::kMuted}},
         make_config_field(*entry),
         make_origin_field(*entry),
         make_score_field(task, *entry, entry == best_entry ? Style::kBold : Style::kNormal)});
    if (!task.get_metric().is_accuracy()) {
      row.fields.push_back({"accuracy", "Accuracy", {Fraction{entry->accuracy}}});
    }
    row.fields.push_back({"coverage", "Coverage", {Fraction{entry->coverage}}});
    row.fields.push_back({"against", "", {Code{reference->get_name()}}});
    add_comparison(row, is_reference ? nullptr : &family.comparisons[next_index++], family);
    if (is_reference)
      row.fields.back().cell = {entry == best_entry ? "best" : "baseline", Style::kBold};
  }
  describe_family(table, family,
                  {"other config", reference == best_entry ? "the best" : reference->get_name(),
                   describe_all_pairs(family.planned_count + 1)});
  if (family.display_count < family.planned_count) table.notes.emplace_back(kEquivalentConfigsNote);
  mark_truncated(table, family.planned_count + 1, "config");
  return table;
}

/// Reports how many other configs are significantly worse than the best one.
std::string format_win_count(const Family& family) {
  const std::size_t untestable_count = family.count_verdicts(Verdict::kUntestable);
  const std::string count_text = format_count(family.planned_count);
  const std::string reason = format_untestable_reason(family);
  if (untestable_count == family.planned_count) {
    return std::format(" Against the other {}, there are {}.", count_text, reason);
  }
  const std::string text =
      std::format(" It significantly beats {} of the other {}",
                  format_count_or_none(family.count_verdicts(Verdict::kWorse)), count_text);
  if (untestable_count == 0) return text + '.';
  return std::format("{}; for {} there are {}.", text, format_count(untestable_count), reason);
}

void add_best_finding(TaskReport& report, const Leaderboard& leaderboard, double corrected_score) {
  const Entries& ranking = report.task->get_ranking();
  const Entry* best_entry = ranking.front();
  std::string text = " has";
  if (ranking.size() > 1)
    text = std::format(" leads {} with", format_count(ranking.size(), "config"));
  text += std::format(" {}% {}", format_percent(best_entry->score), report.task->get_metric().name);
  if (!std::isnan(corrected_score)) {
    text += std::format(", or {}% corrected for the bias of picking the best (BBC-CV)",
                        format_percent(corrected_score));
  }
  RichText sentence{Code{best_entry->get_name()}, text + '.'};
  const bool is_against_best = leaderboard.reference == best_entry;
  if (const Entry* baseline = report.find_baseline();
      baseline != nullptr && baseline != best_entry) {
    const Comparison comparison = is_against_best
                                      ? leaderboard.get_comparison(baseline).swap_sides()
                                      : leaderboard.get_comparison(best_entry);
    sentence.emplace_back(std::format(" It is {} ", format_verdict_phrase(comparison)));
    sentence.emplace_back(Code{baseline->get_name()});
    sentence.emplace_back(std::format(" ({}).", format_contrast(make_contrast(comparison))));
    sentence.emplace_back(format_baseline_notes(comparison));
  }
  const Family& family = leaderboard.family;
  const bool is_fully_tested = family.comparisons.size() == family.planned_count;
  if (is_against_best && is_fully_tested && family.planned_count > 1) {
    sentence.emplace_back(format_win_count(family));
  }
  sentence.emplace_back(format_claims(family));
  report.add_finding(std::move(sentence));
}

}  // namespace

void add_leaderboard(TaskReport& report) {
  const TaskView& task = *report.task;
  const Leaderboard leaderboard = test_leaderboard(report);
  ReportTable table = make_leaderboard_table(task, leaderboard);
  const double corrected_score =
      task.get_ranking().size() > 1 ? task.estimate_best_score() : std::nan("");
  for (Row& row : table.rows) {
    const Value value = make_value_if(&row == &table.rows.front(), Fraction{corrected_score});
    row.fields.push_back({"bias_corrected", "", {value}});
  }
  if (!std::isnan(corrected_score)) {
    table.notes.insert(table.notes.begin(),
                       std::format("The best score is optimistic: its bias-corrected estimate "
                                   "(BBC-CV) is {}%.",
                                   format_percent(corrected_score)));
  }
  report.section.blocks.emplace_back(std::move(table));
  add_best_finding(report, leaderboard, corrected_score);
}

}  // namespace foldgrid::analysis
