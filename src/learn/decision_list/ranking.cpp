#include "learn/decision_list/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/stop.hpp"
#include "learn/decision_list/key_sort.hpp"

namespace foldgrid::lists {
namespace {

constexpr double kRemovedScore = -std::numeric_limits<double>::infinity();

/// Numbers the distinct priorities of `types` in descending order.
std::vector<std::uint32_t> find_tiers(std::span<const double> priorities,
                                      std::span<const std::uint32_t> types) {
  const auto round_priority = [&](std::size_t type) { return std::round(priorities[type] * 1e9); };
  std::vector<std::uint32_t> order(types.begin(), types.end());
  std::ranges::sort(order, std::greater(), round_priority);
  std::vector<std::uint32_t> tiers(priorities.size());
  for (std::size_t i = 1; i < order.size(); ++i) {
    const bool is_tied = round_priority(order[i]) == round_priority(order[i - 1]);
    tiers[order[i]] = tiers[order[i - 1]] + (is_tied ? 0 : 1);
  }
  return tiers;
}

}  // namespace

KindTable::KindTable(std::vector<TypeStatistics*> types, RaggedArray<RuleCounts> kinds,
                     const Holdout& holdout)
    : types_(std::move(types)), kinds_(std::move(kinds)) {
  std::vector<RuleCounts> defaults(kinds_.items.size());
  std::vector<std::uint32_t> kind_types(kinds_.items.size());
  for (std::uint32_t type = 0; type < kinds_.size(); ++type) {
    for (std::uint32_t kind = kinds_.offsets[type] + 1; kind < kinds_.offsets[type + 1]; ++kind) {
      kind_types[kind] = type;
      defaults[kind] = holdout.get_default_rule(
          holdout.get_task_labels().decision_parts[kinds_.items[kind].decision]);
    }
  }
  defaults_ = find_kinds(defaults);
  tie_order_.reserve(kinds_.items.size());
  for (const std::uint32_t kind : compute_tie_order(kinds_.items, holdout)) {
    tie_order_.push_back({.kind = kind, .type = kind_types[kind]});
  }
}

KindTable::Ranking KindTable::rank_kinds(const ListSettings& settings,
                                         std::span<const std::uint32_t> types) const {
  const Ordering& ordering = *settings.ordering;
  Ranking ranking{.scores = std::vector(kinds_.items.size(), kRemovedScore),
                  .priorities = std::vector<double>(types_.size())};
  for (const std::uint32_t type : types) {
    throw_if_stopped();
    TypeView view{.settings = settings, .statistics = *types_[type]};
    const auto entry = settings.by_type.find(view.statistics.counts.get_task_counts().type->name);
    if (entry != settings.by_type.end()) view.table_value = entry->second;

    if (ordering.compute_priority) ranking.priorities[type] = ordering.compute_priority(view);
    for (std::uint32_t kind = kinds_.offsets[type]; kind < kinds_.offsets[type + 1]; ++kind) {
      const RuleCounts& rule = kinds_.items[kind];
      if (rule.total_count < settings.min_count) continue;
      ranking.scores[kind] = ordering.compute_score(view, rule);
    }
  }
  ranking.tiers = find_tiers(ranking.priorities, types);

  std::vector<double> min_scores(defaults_.kinds.size(), std::numeric_limits<double>::lowest());
  for (std::size_t i = 1; i < min_scores.size() && ordering.compute_default_score != nullptr; ++i) {
    min_scores[i] = ordering.compute_default_score(settings, defaults_.kinds[i]);
  }

  std::vector<KeyedIndex> items;
  items.reserve(tie_order_.size());
  for (std::uint32_t i = 0; i < tie_order_.size(); ++i) {
    const std::uint32_t kind = tie_order_[i].kind;
    if (ranking.scores[kind] < min_scores[defaults_.kind_indices[kind]]) continue;
    items.push_back({.key = to_sort_key(ranking.scores[kind]), .index = i});
  }
  sort_by_key(items);
  if (ordering.compute_priority != nullptr) {
    for (KeyedIndex& item : items) item.key = ~ranking.tiers[tie_order_[item.index].type];
    sort_by_key(items);
  }

  ranking.entries.resize(items.size());
  std::ranges::transform(items, ranking.entries.begin(),
                         [&](const KeyedIndex& item) { return tie_order_[item.index]; });
  return ranking;
}

}  // namespace foldgrid::lists
