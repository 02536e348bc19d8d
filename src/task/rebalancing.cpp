#include "task/rebalancing.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "core/group_by.hpp"
#include "core/random.hpp"

namespace foldgrid {

namespace {

constexpr std::uint64_t kRebalancingStream = 0x726562616c;

std::vector<std::uint32_t> find_max_tested_counts(const RaggedArray<std::uint32_t>& strata,
                                                  std::span<const FoldId> fold_ids) {
  std::vector<std::uint32_t> max_counts(strata.size());
  for (std::size_t stratum = 0; stratum < strata.size(); ++stratum) {
    std::map<FoldId, std::uint32_t> counts;
    for (const std::uint32_t instance : strata[stratum]) {
      if (fold_ids[instance] == kNeverTested) continue;
      max_counts[stratum] = std::max(max_counts[stratum], ++counts[fold_ids[instance]]);
    }
  }
  return max_counts;
}

}  // namespace

Rebalancing plan_rebalancing(const Instances& instances, const Folds& folds) {
  if (!folds.is_rebalanced) return {};
  Rebalancing rebalancing;
  std::map<std::pair<PartId, LabelId>, std::uint32_t> stratum_ids;
  for (std::size_t i = 0; i < instances.size(); ++i) {
    const std::pair key{instances.parts.empty() ? PartId{} : instances.parts[i],
                        instances.gold[i].front()};
    rebalancing.stratum_indices.push_back(
        stratum_ids.try_emplace(key, stratum_ids.size()).first->second);
  }
  const auto order = Random{folds.seed, kRebalancingStream}.draw_permutation(instances.size());
  rebalancing.strata = group_by<std::uint32_t>(stratum_ids.size(), [&](const auto& emit) {
    for (const std::uint32_t i : order) emit(rebalancing.stratum_indices[i], i);
  });
  for (const std::vector<FoldId>& fold_ids : folds.assignments) {
    const auto max_counts = find_max_tested_counts(rebalancing.strata, fold_ids);
    const bool is_training_empty =
        std::ranges::fold_left(max_counts, 0UZ, std::plus()) == instances.size();
    if (is_training_empty) return {};
    rebalancing.max_tested_counts.add_row(max_counts);
  }
  return rebalancing;
}

std::vector<std::uint32_t> draw_dropped_instances(const Rebalancing& rebalancing,
                                                  const Folds& folds, Split split,
                                                  std::span<const std::uint32_t> test_indices) {
  if (rebalancing.strata.empty()) return {};
  auto drop_counts = std::ranges::to<std::vector>(rebalancing.max_tested_counts[split.repeat]);
  for (const std::uint32_t instance : test_indices) {
    --drop_counts[rebalancing.stratum_indices[instance]];
  }
  Random random{folds.seed, split.repeat, to_index(split.fold), kRebalancingStream};
  std::vector<std::uint32_t> dropped_indices;
  for (std::size_t stratum = 0; stratum < drop_counts.size(); ++stratum) {
    const auto members = rebalancing.strata[stratum];
    for (std::size_t index = random.draw_index(members.size()); drop_counts[stratum] > 0; ++index) {
      const std::uint32_t instance = members[index % members.size()];
      if (folds.assignments[split.repeat][instance] == split.fold) continue;
      dropped_indices.push_back(instance);
      --drop_counts[stratum];
    }
  }
  std::ranges::sort(dropped_indices);
  return dropped_indices;
}

}  // namespace foldgrid
