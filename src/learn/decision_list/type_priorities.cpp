#include "learn/decision_list/type_priorities.hpp"

#include <algorithm>

#include "learn/decision_list/key_sort.hpp"

namespace foldgrid::lists {
namespace {

/// The rule of each evidence id after one instance is removed: at index 2 * evidence if that
/// instance's decision differs from the rule's, and at the next index otherwise.
std::vector<RuleCounts> compute_decremented_rules(FoldCounts& counts) {
  const std::vector<std::uint32_t>& totals = counts.get_task_counts().totals;
  const Holdout& holdout = counts.get_holdout();
  std::vector<RuleCounts> rules(2 * totals.size());
  for (std::uint32_t evidence = 0; evidence < totals.size(); ++evidence) {
    if (totals[evidence] < 2) continue;
    RuleCounts rule = counts.compute_rule(EvidenceId{evidence});
    if (rule.total_count < 2) continue;
    --rule.total_count;
    rules[2UL * evidence] = rule;

    const Decision majority = rule.decision;
    --rule.hit_count;
    for (const auto [decision, count] : counts.count_decisions(EvidenceId{evidence})) {
      if (decision == majority || count < rule.hit_count) continue;
      if (count > rule.hit_count || holdout.is_ranked_higher(decision, rule.decision)) {
        rule.decision = decision;
        rule.hit_count = count;
      }
    }
    rules[2UL * evidence + 1] = rule;
  }
  return rules;
}

}  // namespace

double TypePrecision::compute_mean(const FoldCounts& counts, std::uint32_t min_count) {
  const auto [entry, is_new] = fold_precisions_.try_emplace(min_count);
  if (!is_new) return entry->second;

  constexpr double kFixedPointScale = 0x1p62;
  const TaskCounts& task = counts.get_task_counts();
  PrecisionSum sum;
  const auto add_rule = [&](const RuleCounts& rule, std::int64_t sign) {
    if (rule.total_count < min_count) return;
    const double precision = static_cast<double>(rule.hit_count) / rule.total_count;
    sum.precision_sum +=
        static_cast<__int128_t>(sign * static_cast<std::int64_t>(precision * kFixedPointScale));
    sum.rule_count += sign;
  };
  const auto add_task_rule = [&](std::size_t id, std::int64_t sign) {
    const auto row = task.decision_counts[id];
    if (!row.empty()) add_rule({row.front().decision, row.front().count, task.totals[id]}, sign);
  };

  if (!task_sums_.contains(min_count)) {
    for (std::size_t id = 0; id < task.totals.size(); ++id) add_task_rule(id, +1);
    task_sums_[min_count] = sum;
  }
  sum = task_sums_[min_count];
  for (const EvidenceId id : counts.get_changed_evidence()) add_task_rule(to_index(id), -1);
  for (const RuleCounts& rule : counts.get_changed_rules()) add_rule(rule, +1);

  if (sum.rule_count == 0) return 0;
  const double precision_sum = static_cast<double>(sum.precision_sum) / kFixedPointScale;
  return entry->second = precision_sum / static_cast<double>(sum.rule_count);
}

LeaveOneOut::LeaveOneOut(FoldCounts& counts) {
  const Holdout& holdout = counts.get_holdout();
  const std::vector<RuleCounts> rules = compute_decremented_rules(counts);
  RuleKinds rule_kinds = find_kinds(rules);
  kinds_ = std::move(rule_kinds.kinds);
  tie_order_ = compute_tie_order(kinds_, holdout);
  single_counts_.resize(kinds_.size());

  const RaggedArray<EvidenceId>& rows = counts.get_task_counts().type->rows;
  std::vector<bool> is_excluded(rows.size());
  for (const std::uint32_t i : holdout.get_excluded_indices()) is_excluded[i] = true;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (is_excluded[i]) continue;
    const Decision gold = holdout.get_task_labels().instance_decisions[i];
    const auto get_kind = [&](EvidenceId evidence) {
      const std::size_t index = 2 * to_index(evidence);
      return rule_kinds.kind_indices[index + (rules[index].decision == gold ? 1 : 0)];
    };
    if (rows[i].size() == 1) {
      const std::uint32_t kind = get_kind(rows[i].front());
      ++single_counts_[kind].covered_count;
      single_counts_[kind].correct_count += kinds_[kind].decision == gold ? 1 : 0;
    } else if (!rows[i].empty()) {
      for (const EvidenceId evidence : rows[i]) kind_rows_.items.push_back(get_kind(evidence));
      kind_rows_.end_row();
      gold_decisions_.push_back(gold);
    }
  }
}

double LeaveOneOut::compute_accuracy(
    std::uint32_t min_count, const std::function<double(const RuleCounts&)>& compute_score) const {
  auto [covered_count, correct_count] = MatchCounts();
  std::vector<KeyedIndex> ranked_kinds;
  for (const std::uint32_t kind : tie_order_) {
    if (kinds_[kind].total_count < min_count) continue;
    covered_count += single_counts_[kind].covered_count;
    correct_count += single_counts_[kind].correct_count;
    if (kind_rows_.empty()) continue;
    ranked_kinds.push_back({.key = to_sort_key(compute_score(kinds_[kind])), .index = kind});
  }
  sort_by_key(ranked_kinds);

  std::vector<std::uint32_t> ranks(kinds_.size());
  for (std::uint32_t i = 0; i < ranked_kinds.size(); ++i) ranks[ranked_kinds[i].index] = i + 1;
  for (std::size_t row = 0; row < kind_rows_.size(); ++row) {
    std::uint32_t max_rank = 0;
    for (const std::uint32_t kind : kind_rows_[row]) max_rank = std::max(max_rank, ranks[kind]);
    if (max_rank == 0) continue;
    ++covered_count;
    correct_count +=
        kinds_[ranked_kinds[max_rank - 1].index].decision == gold_decisions_[row] ? 1 : 0;
  }
  return covered_count == 0 ? 0 : static_cast<double>(correct_count) / covered_count;
}

}  // namespace foldgrid::lists
