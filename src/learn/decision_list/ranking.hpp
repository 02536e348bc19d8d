#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "learn/decision_list/orderings.hpp"

namespace foldgrid::lists {

/// The rule kinds of several types on one fold, in one numbering. A type is its index in `types`.
class KindTable {
 public:
  /// Each row of `kinds` is a result of `find_kinds`.
  KindTable(std::vector<TypeStatistics*> types, RaggedArray<RuleCounts> kinds,
            const Holdout& holdout);

  struct Entry {
    std::uint32_t kind = 0;
    std::uint32_t type = 0;
  };

  struct Ranking {
    /// By ascending precedence. Removed rules are absent.
    std::vector<Entry> entries;
    /// By kind.
    std::vector<double> scores;
    // By type.
    std::vector<double> priorities;
    std::vector<std::uint32_t> tiers;
  };

  [[nodiscard]] Ranking rank_kinds(const ListSettings& settings,
                                   std::span<const std::uint32_t> types) const;

  [[nodiscard]] const RaggedArray<RuleCounts>& get_kinds() const { return kinds_; }

 private:
  std::vector<TypeStatistics*> types_;
  RaggedArray<RuleCounts> kinds_;
  /// The distinct default rules, and for each kind the default rule of its part.
  RuleKinds defaults_;
  std::vector<Entry> tie_order_;
};

}  // namespace foldgrid::lists
