#include "analysis/paired/test_set.hpp"

#include <algorithm>

#include "core/group_by.hpp"
#include "core/random.hpp"

namespace foldgrid::analysis {
namespace {

/// Partitions `test_indices` by `get_key`, whose values must be less than `key_count`.
template <class GetKey>
Partition partition_by_key(std::span<const std::uint32_t> test_indices, std::size_t key_count,
                           const GetKey& get_key) {
  Partition partition;
  partition.members = group_by<std::uint32_t>(key_count, [&](const auto& emit) {
    for (const std::uint32_t instance : test_indices) emit(get_key(instance), instance);
  });
  std::vector<std::uint32_t>& offsets = partition.members.offsets;
  offsets.erase(std::ranges::unique(offsets).begin(), offsets.end());

  partition.row_indices.resize(test_indices.empty() ? 0 : test_indices.back() + 1);
  for (std::uint32_t row = 0; row < partition.size(); ++row) {
    for (const std::uint32_t i : partition.members[row]) partition.row_indices[i] = row;
  }
  return partition;
}

template <class Id>
Partition partition_by_id(std::span<const std::uint32_t> test_indices, std::size_t key_count,
                          const std::vector<Id>& ids) {
  return partition_by_key(test_indices, key_count,
                          [&](std::uint32_t i) { return to_index(ids[i]); });
}

std::size_t count_large_mixed_groups(const Partition& groups, std::span<const LabelId> gold) {
  constexpr std::size_t kMinGroupSize = 10;
  std::size_t count = 0;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    const std::span<const std::uint32_t> members = groups.members[group];
    const auto has_other_label = [&](std::uint32_t i) { return gold[i] != gold[members.front()]; };
    if (members.size() >= kMinGroupSize && std::ranges::any_of(members, has_other_label)) ++count;
  }
  return count;
}

}  // namespace

TestSet::TestSet(const Instances& task_instances, const Folds& task_folds, Metric task_metric)
    : instances(task_instances),
      folds(task_folds),
      metric(std::move(task_metric)),
      test_indices(list_tested_instances(folds)),
      first_gold(instances.size(), kNoLabel) {
  for (const std::uint32_t instance : test_indices) {
    first_gold[instance] = instances.gold[instance].front();
    if (instances.gold[instance].size() > 1) multi_gold_indices.push_back(instance);
  }
  units = instances.groups.empty()
              ? partition_by_key(test_indices, instances.size(), [](std::uint32_t i) { return i; })
              : partition_by_id(test_indices, instances.group_names.size(), instances.groups);
  has_large_mixed_groups = 4 * count_large_mixed_groups(units, first_gold) >= 3 * units.size();
  if (!instances.parts.empty()) {
    parts = partition_by_id(test_indices, instances.part_names.size(), instances.parts);
  }
  for (const std::vector<FoldId>& fold_ids : folds.assignments) {
    fold_partitions.push_back(partition_by_id(test_indices, folds.count, fold_ids));
  }
  if (is_repeated()) {
    single_run_folds_.count = folds.count;
    single_run_folds_.assignments.push_back(folds.assignments.front());
    single_run_folds_.seed = folds.seed;
    single_run_ = std::make_unique<const TestSet>(instances, single_run_folds_, metric);
  }
  if (units.size() > kBootstrapBlockCount) {
    const std::vector<std::uint32_t> permutation =
        Random{folds.seed}.draw_permutation(units.size());
    blocks_ = partition_by_key(test_indices, kBootstrapBlockCount, [&](std::uint32_t i) {
      return permutation[units.row_indices[i]] % kBootstrapBlockCount;
    });
  }
}

const Bootstrap& TestSet::get_bootstrap() const {
  std::call_once(bootstrap_flag_, [&] {
    std::vector<std::uint32_t> sizes(get_blocks().size());
    for (std::size_t block = 0; block < sizes.size(); ++block) {
      sizes[block] = narrow<std::uint32_t>(get_blocks().members[block].size() * get_repeat_count());
    }
    bootstrap_.emplace(std::move(sizes), folds.seed);
  });
  return *bootstrap_;
}

}  // namespace foldgrid::analysis
