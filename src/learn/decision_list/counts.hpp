#pragma once

#include <cstdint>
#include <ranges>
#include <span>
#include <vector>

#include "learn/decision_list/holdout.hpp"

/// Evidence counts of one feature type: computed once per task, and for a fold by subtraction.
namespace foldgrid::lists {

struct DecisionCount {
  Decision decision = 0;
  std::uint32_t count = 0;
};

/// By EvidenceId, over all instances or over a sample that includes the test instances.
struct TaskCounts {
  const TypeEvidence* type = nullptr;
  /// Each row is sorted by descending count.
  RaggedArray<DecisionCount> decision_counts;
  std::vector<std::uint32_t> totals;
};

/// Returns 0 .. count - 1.
inline std::vector<std::uint32_t> make_indices(std::size_t count) {
  return std::views::iota(0U, narrow<std::uint32_t>(count)) | std::ranges::to<std::vector>();
}

TaskCounts count_evidence(const TypeEvidence& type, const TaskLabels& labels,
                          std::span<const std::uint32_t> instances);

/// The counts of the training instances of a Holdout's fold. Both arguments must outlive it.
class FoldCounts {
 public:
  FoldCounts(const TaskCounts& task, const Holdout& holdout);

  /// Updates the counts for the fold that the Holdout has selected.
  void subtract_fold();

  [[nodiscard]] const TaskCounts& get_task_counts() const { return *task_; }
  [[nodiscard]] const Holdout& get_holdout() const { return *holdout_; }

  /// The evidence of the subtracted instances, the only evidence whose counts the fold changes.
  [[nodiscard]] std::span<const EvidenceId> get_changed_evidence() const {
    return changed_evidence_;
  }
  /// Indexed like the changed evidence.
  [[nodiscard]] std::span<const RuleCounts> get_changed_rules() const { return rules_; }
  /// For each evidence id of each subtracted instance, in order, its index in the changed evidence.
  [[nodiscard]] std::span<const std::uint32_t> get_change_indices() const { return indices_; }

  [[nodiscard]] RuleCounts compute_rule(EvidenceId evidence);
  /// The training count of each decision with `evidence`; valid until the next call.
  [[nodiscard]] std::span<const DecisionCount> count_decisions(EvidenceId evidence);

 private:
  void index_subtracted_evidence();
  [[nodiscard]] std::span<const Decision> get_removed_decisions(EvidenceId evidence) const;
  [[nodiscard]] RuleCounts compute_rule(EvidenceId evidence,
                                        std::span<const Decision> removed_decisions);

  const TaskCounts* task_;
  const Holdout* holdout_;
  /// By EvidenceId: its index in `changed_evidence_` plus 1, or 0 if unchanged.
  std::vector<std::uint32_t> change_numbers_;
  std::vector<EvidenceId> changed_evidence_;
  std::vector<RuleCounts> rules_;
  /// Indexed like `changed_evidence_`: the decisions of the subtracted instances.
  RaggedArray<Decision> removed_decisions_;
  std::vector<std::uint32_t> indices_;
  std::vector<Decision> decisions_;
  /// By Decision; all zero between calls.
  std::vector<std::uint32_t> removed_counts_;
  std::vector<DecisionCount> decision_counts_;
};

/// A *kind* is a class of rules with equal counts. No ordering distinguishes them, so it need only
/// rank the kinds, which are far fewer.
struct RuleKinds {
  /// Kind 0 means no rule.
  std::vector<RuleCounts> kinds;
  std::vector<std::uint32_t> kind_indices;
};

RuleKinds find_kinds(std::span<const RuleCounts> rules);

}  // namespace foldgrid::lists
