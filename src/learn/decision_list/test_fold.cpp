#include "learn/decision_list/test_fold.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "core/stop.hpp"

namespace foldgrid::lists {
namespace {

constexpr std::uint16_t kNoType = std::numeric_limits<std::uint16_t>::max();

RaggedArray<RuleCounts> join_kinds(std::span<const Candidates> candidates) {
  RaggedArray<RuleCounts> kinds;
  for (const Candidates& type_candidates : candidates) kinds.add_row(type_candidates.kinds);
  return kinds;
}

std::vector<std::uint32_t> compute_union(const RaggedArray<std::uint32_t>& subsets,
                                         std::size_t type_count) {
  std::vector<bool> is_used(type_count);
  for (const std::uint32_t type : subsets.items) is_used[type] = true;
  std::vector<std::uint32_t> types;
  for (std::uint32_t type = 0; type < type_count; ++type) {
    if (is_used[type]) types.push_back(type);
  }
  return types;
}

}  // namespace

Candidates find_candidates(const FoldCounts& counts) {
  auto [kinds, kind_indices] = find_kinds(counts.get_changed_rules());
  const auto instances = counts.get_holdout().get_test_indices();
  Candidates candidates{std::move(kinds), std::vector<std::uint32_t>(instances.size())};
  auto next_index = counts.get_change_indices().begin();
  for (std::uint32_t i = 0; i < instances.size(); ++i) {
    const std::size_t size = counts.get_task_counts().type->rows[instances[i]].size();
    if (size > 0) candidates.first_kinds[i] = kind_indices[*next_index++];
    for (std::size_t item = 1; item < size; ++item) {
      const std::uint32_t kind = kind_indices[*next_index++];
      if (kind != 0) candidates.additional_kinds.push_back({.instance = i, .kind = kind});
    }
  }
  return candidates;
}

TestFold::TestFold(std::vector<TypeStatistics*> types, std::vector<Candidates> candidates,
                   const Holdout& holdout)
    : holdout_(&holdout),
      candidates_(std::move(candidates)),
      table_(std::move(types), join_kinds(candidates_), holdout),
      rank_labels_{kNoLabel},
      columns_(candidates_.size()) {
  std::map<LabelId, Rank> default_ranks;
  defaults_.reserve(holdout.get_test_indices().size());
  for (const std::uint32_t i : holdout.get_test_indices()) {
    const LabelId label = holdout.predict_default(i);
    const auto [entry, is_new] =
        default_ranks.try_emplace(label, narrow<Rank>(rank_labels_.size()));
    if (is_new) rank_labels_.push_back(label);
    defaults_.push_back(entry->second);
  }
  first_rule_rank_ = narrow<Rank>(rank_labels_.size());
}

void TestFold::predict(const ListSettings& settings, const RaggedArray<std::uint32_t>& subsets,
                       const ResultSink& sink) {
  const std::vector<std::uint32_t> types = compute_union(subsets, candidates_.size());
  const KindTable::Ranking ranking = table_.rank_kinds(settings, types);
  assign_ranks(ranking);
  const Ordering& ordering = *settings.ordering;

  CellResult result{.predictions = std::vector<LabelId>(defaults_.size())};
  bool has_top_two = false;
  for (std::size_t row = 0; row < subsets.size(); ++row) {
    throw_if_stopped();
    const auto subset = subsets[row];
    if (subset.size() + 1 >= types.size()) {
      if (!std::exchange(has_top_two, true)) find_top_two_rules(types);
      const auto dropped_type = std::ranges::mismatch(types, subset).in1;
      predict_without_type(dropped_type == types.end() ? candidates_.size() : *dropped_type,
                           result);
    } else {
      predict_with_types(subset, result);
    }
    if (ordering.compute_priority != nullptr && ordering.type_table.empty()) {
      result.type_precisions.clear();
      for (const auto type : subset) result.type_precisions.push_back(ranking.priorities[type]);
    }
    sink(row, result);
  }
}

void TestFold::assign_ranks(const KindTable::Ranking& ranking) {
  const std::vector<RuleCounts>& kinds = table_.get_kinds().items;
  const auto end_rank = narrow<Rank>(first_rule_rank_ + ranking.entries.size());
  kind_ranks_.assign(kinds.size(), 0);
  rank_labels_.resize(end_rank);
  rank_types_.resize(end_rank, kNoType);
  for (Rank rank = first_rule_rank_; rank < end_rank; ++rank) {
    const auto [kind, type] = ranking.entries[rank - first_rule_rank_];
    kind_ranks_[kind] = rank;
    rank_labels_[rank] = holdout_->get_label(kinds[kind].decision);
    rank_types_[rank] = static_cast<std::uint16_t>(type);
  }
  for (Column& column : columns_) column.clear();
  last_subset_.clear();
}

void TestFold::compute_best_ranks(std::uint32_t type, Column& column) const {
  const Rank* ranks = kind_ranks_.data() + table_.get_kinds().offsets[type];
  const Candidates& candidates = candidates_[type];
  column.resize(defaults_.size());
  Rank* best_ranks = column.data();
#pragma GCC unroll 4
  for (const std::uint32_t kind : candidates.first_kinds) *best_ranks++ = ranks[kind];
  best_ranks = column.data();
  for (const auto [i, kind] : candidates.additional_kinds)
    best_ranks[i] = std::max(best_ranks[i], ranks[kind]);
}

void TestFold::find_top_two_rules(std::span<const std::uint32_t> types) {
  const std::size_t size = defaults_.size();
  Column best_ranks = defaults_;
  Column second_ranks = defaults_;
  Column column;
  for (const std::uint32_t type : types) {
    compute_best_ranks(type, column);
#pragma omp simd
    for (std::size_t i = 0; i < size; ++i) {
      const Rank rank = column[i];
      const Rank old_best_rank = best_ranks[i];
      const Rank old_second_rank = second_ranks[i];
      const Rank lower_rank = rank < old_best_rank ? rank : old_best_rank;
      best_ranks[i] = rank < old_best_rank ? old_best_rank : rank;
      second_ranks[i] = lower_rank < old_second_rank ? old_second_rank : lower_rank;
    }
  }

  best_types_.resize(size);
  best_labels_.resize(size);
  second_labels_.resize(size);
  exclusive_counts_.assign(candidates_.size() + 1, 0);
  covered_count_ = narrow<std::uint32_t>(size);
  for (std::size_t i = 0; i < size; ++i) {
    best_types_[i] = rank_types_[best_ranks[i]];
    best_labels_[i] = rank_labels_[best_ranks[i]];
    second_labels_[i] = rank_labels_[second_ranks[i]];
    if (second_ranks[i] >= first_rule_rank_) continue;
    if (best_ranks[i] >= first_rule_rank_) {
      ++exclusive_counts_[best_types_[i]];
    } else {
      --covered_count_;
    }
  }
}

void TestFold::predict_without_type(std::size_t type, CellResult& result) const {
  const auto dropped_type = static_cast<std::uint16_t>(type);
  const std::size_t size = defaults_.size();
#pragma omp simd
  for (std::size_t i = 0; i < size; ++i) {
    const LabelId best_label = best_labels_[i];
    const LabelId second_label = second_labels_[i];
    result.predictions[i] = best_types_[i] == dropped_type ? second_label : best_label;
  }
  result.covered_count = covered_count_ - exclusive_counts_[type];
}

void TestFold::predict_with_types(std::span<const std::uint32_t> types, CellResult& result) {
  const std::size_t size = defaults_.size();
  last_subset_.erase(std::ranges::mismatch(last_subset_, types).in1, last_subset_.end());
  if (maxima_.size() < types.size()) maxima_.resize(types.size(), Column(size));
  const auto get_maxima = [&] {
    return last_subset_.empty() ? defaults_.data() : maxima_[last_subset_.size() - 1].data();
  };

  for (const std::uint32_t type : types.subspan(last_subset_.size())) {
    if (columns_[type].empty()) compute_best_ranks(type, columns_[type]);
    const Rank* column = columns_[type].data();
    const Rank* old_ranks = get_maxima();
    last_subset_.push_back(type);
    Rank* new_ranks = get_maxima();
#pragma omp simd
    for (std::size_t i = 0; i < size; ++i) {
      new_ranks[i] = old_ranks[i] < column[i] ? Rank{column[i]} : Rank{old_ranks[i]};
    }
  }

  const Rank* best_ranks = get_maxima();
  std::uint32_t covered_count = 0;
  for (std::size_t i = 0; i < size; ++i) {
    result.predictions[i] = rank_labels_[best_ranks[i]];
    covered_count += best_ranks[i] >= first_rule_rank_ ? 1 : 0;
  }
  result.covered_count = covered_count;
}

}  // namespace foldgrid::lists
