#include "learn/decision_list/counts.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <utility>

#include "core/group_by.hpp"

namespace foldgrid::lists {

TaskCounts count_evidence(const TypeEvidence& type, const TaskLabels& labels,
                          std::span<const std::uint32_t> instances) {
  const auto evidence_decisions = group_by<Decision>(type.evidence_count, [&](const auto& emit) {
    for (const std::uint32_t i : instances) {
      for (const EvidenceId evidence : type.rows[i]) {
        emit(to_index(evidence), labels.instance_decisions[i]);
      }
    }
  });

  TaskCounts counts{.type = &type, .totals = std::vector<std::uint32_t>(type.evidence_count)};
  std::vector<DecisionCount>& decision_counts = counts.decision_counts.items;
  decision_counts.reserve(type.evidence_count);
  counts.decision_counts.offsets.reserve(type.evidence_count + 1);
  std::vector<std::uint32_t> frequencies(labels.decision_parts.size());
  for (std::size_t evidence = 0; evidence < type.evidence_count; ++evidence) {
    for (const Decision decision : evidence_decisions[evidence]) {
      if (frequencies[decision]++ == 0) decision_counts.push_back({.decision = decision});
    }
    const auto new_entries =
        std::span(decision_counts).subspan(counts.decision_counts.offsets.back());
    for (DecisionCount& entry : new_entries)
      entry.count = std::exchange(frequencies[entry.decision], 0);
    if (new_entries.size() > 1)
      std::ranges::sort(new_entries, std::greater(), &DecisionCount::count);
    counts.decision_counts.end_row();
    counts.totals[evidence] = static_cast<std::uint32_t>(evidence_decisions[evidence].size());
  }
  return counts;
}

FoldCounts::FoldCounts(const TaskCounts& task, const Holdout& holdout)
    : task_(&task),
      holdout_(&holdout),
      change_numbers_(task.totals.size()),
      removed_counts_(holdout.get_task_labels().decision_parts.size()) {}

void FoldCounts::subtract_fold() {
  index_subtracted_evidence();
  removed_decisions_ = group_by<Decision>(changed_evidence_.size(), [&](const auto& emit) {
    for (std::size_t i = 0; i < indices_.size(); ++i) emit(indices_[i], decisions_[i]);
  });
  rules_.resize(changed_evidence_.size());
  for (std::size_t i = 0; i < rules_.size(); ++i)
    rules_[i] = compute_rule(changed_evidence_[i], removed_decisions_[i]);
}

void FoldCounts::index_subtracted_evidence() {
  for (const EvidenceId evidence : changed_evidence_) change_numbers_[to_index(evidence)] = 0;
  const RaggedArray<EvidenceId>& rows = task_->type->rows;
  std::size_t item_count = 0;
  for (const std::uint32_t i : holdout_->get_subtracted_instances()) item_count += rows[i].size();
  changed_evidence_.resize(item_count);
  indices_.resize(item_count);
  decisions_.resize(item_count);

  std::uint32_t changed_count = 0;
  std::size_t item = 0;
  for (const std::uint32_t i : holdout_->get_subtracted_instances()) {
    const Decision decision = holdout_->get_task_labels().instance_decisions[i];
    for (const EvidenceId evidence : rows[i]) {
      // Branchless, as it is unpredictable whether the evidence is new.
      const std::uint32_t old_number = change_numbers_[to_index(evidence)];
      const auto is_new = static_cast<std::uint32_t>(old_number == 0);
      changed_evidence_[changed_count] = evidence;
      changed_count += is_new;
      const std::uint32_t number = old_number + is_new * changed_count;
      change_numbers_[to_index(evidence)] = number;
      indices_[item] = number - 1;
      decisions_[item++] = decision;
    }
  }
  changed_evidence_.resize(changed_count);
}

std::span<const Decision> FoldCounts::get_removed_decisions(EvidenceId evidence) const {
  const std::uint32_t number = change_numbers_[to_index(evidence)];
  return number == 0 ? std::span<const Decision>() : removed_decisions_[number - 1];
}

RuleCounts FoldCounts::compute_rule(EvidenceId evidence) {
  return compute_rule(evidence, get_removed_decisions(evidence));
}

RuleCounts FoldCounts::compute_rule(EvidenceId evidence,
                                    std::span<const Decision> removed_decisions) {
  RuleCounts best_rule{.total_count = task_->totals[to_index(evidence)] -
                                      static_cast<std::uint32_t>(removed_decisions.size())};
  if (best_rule.total_count == 0) return best_rule;
  for (const Decision decision : removed_decisions) ++removed_counts_[decision];
  for (const auto [decision, count] : task_->decision_counts[to_index(evidence)]) {
    if (count < best_rule.hit_count) break;
    const std::uint32_t hit_count = count - removed_counts_[decision];
    if (hit_count > best_rule.hit_count ||
        (hit_count == best_rule.hit_count &&
         holdout_->is_ranked_higher(decision, best_rule.decision))) {
      best_rule.decision = decision;
      best_rule.hit_count = hit_count;
    }
  }
  for (const Decision decision : removed_decisions) removed_counts_[decision] = 0;
  return best_rule;
}

std::span<const DecisionCount> FoldCounts::count_decisions(EvidenceId evidence) {
  for (const Decision decision : get_removed_decisions(evidence)) ++removed_counts_[decision];
  decision_counts_.clear();
  for (const auto [decision, count] : task_->decision_counts[to_index(evidence)]) {
    const std::uint32_t remaining_count = count - std::exchange(removed_counts_[decision], 0);
    if (remaining_count > 0) decision_counts_.emplace_back(decision, remaining_count);
  }
  return decision_counts_;
}

RuleKinds find_kinds(std::span<const RuleCounts> rules) {
  RuleKinds result{.kinds = {RuleCounts{}},
                   .kind_indices = std::vector<std::uint32_t>(rules.size())};
  absl::flat_hash_map<std::pair<std::uint64_t, Decision>, std::uint32_t> indices_by_key;
  indices_by_key.reserve(rules.size() / 4);
  for (std::size_t i = 0; i < rules.size(); ++i) {
    const RuleCounts& rule = rules[i];
    if (rule.total_count == 0) continue;
    const std::pair key(std::uint64_t{rule.total_count} << 32U | rule.hit_count, rule.decision);
    const auto [entry, is_new] = indices_by_key.try_emplace(key, result.kinds.size());
    if (is_new) result.kinds.push_back(rule);
    result.kind_indices[i] = entry->second;
  }
  return result;
}

}  // namespace foldgrid::lists
