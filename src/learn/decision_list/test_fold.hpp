#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "learn/decision_list/ranking.hpp"
#include "learn/learner.hpp"

namespace foldgrid::lists {

/// The rule kinds that one type has for each test instance.
struct Candidates {
  struct InstanceKind {
    std::uint32_t instance = 0;
    std::uint32_t kind = 0;
  };

  std::vector<RuleCounts> kinds;
  /// Per instance; few instances have a second kind.
  std::vector<std::uint32_t> first_kinds;
  std::vector<InstanceKind> additional_kinds;
};

Candidates find_candidates(const FoldCounts& counts);

/// Predicts a fold's test instances under any ordering and any subset of the types. Each rule gets
/// a rank, so the rule that decides an instance is a maximum of a few integers.
class TestFold {
 public:
  /// A type is identified by its index in `types`; `candidates` is indexed alike.
  TestFold(std::vector<TypeStatistics*> types, std::vector<Candidates> candidates,
           const Holdout& holdout);

  /// Calls `sink` for each row of `subsets`. A row holds types, ascending; rows in lexicographic
  /// order share the most work.
  void predict(const ListSettings& settings, const RaggedArray<std::uint32_t>& subsets,
               const ResultSink& sink);

 private:
  /// Signed, as every x86-64 has vector comparisons for those. 0 is no rule, the default rules come
  /// next, and the other rules start at `first_rule_rank_`.
  using Rank = std::int32_t;
  using Column = std::vector<Rank>;

  void assign_ranks(const KindTable::Ranking& ranking);
  void compute_best_ranks(std::uint32_t type, Column& column) const;
  void find_top_two_rules(std::span<const std::uint32_t> types);
  void predict_without_type(std::size_t type, CellResult& result) const;
  void predict_with_types(std::span<const std::uint32_t> types, CellResult& result);

  const Holdout* holdout_;
  std::vector<Candidates> candidates_;
  KindTable table_;
  Column defaults_;
  Rank first_rule_rank_ = 1;

  std::vector<Rank> kind_ranks_;
  std::vector<LabelId> rank_labels_;
  std::vector<std::uint16_t> rank_types_;

  // Per instance: the type of its best rule, that rule's label, and the label without that type.
  std::vector<std::uint16_t> best_types_;
  std::vector<LabelId> best_labels_;
  std::vector<LabelId> second_labels_;
  std::uint32_t covered_count_ = 0;
  /// By type, the number of instances that no other type covers.
  std::vector<std::uint32_t> exclusive_counts_;

  /// By type; empty until a subset needs it.
  std::vector<Column> columns_;
  /// The previous subset, and the maximum ranks over each of its prefixes.
  std::vector<std::uint32_t> last_subset_;
  std::vector<Column> maxima_;
};

}  // namespace foldgrid::lists
