#include "learn/linear/primal/basis.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace foldgrid::linear {
namespace {

/// Merges the most correlated groups first. `members` has, for each of the table's groups, its
/// coordinates, or nothing if the basis lacks it.
void cluster_groups(std::vector<std::vector<SlotGroup>> members, Basis& basis) {
  std::vector<std::size_t> cluster_indices(std::from_range, std::views::iota(0UZ, members.size()));
  std::vector<std::size_t> sizes;
  sizes.reserve(members.size());
  for (const auto& groups : members)
    sizes.push_back(groups.empty() ? 0 : groups[0].end - groups[0].begin);
  for (const auto [first, second] : basis.table->correlated_groups) {
    const std::size_t a = cluster_indices[first];
    const std::size_t b = cluster_indices[second];
    if (a == b || sizes[a] == 0 || sizes[b] == 0 || sizes[a] + sizes[b] > kMaxClusterSize) continue;
    members[a].append_range(std::exchange(members[b], {}));
    sizes[a] += sizes[b];
    std::ranges::replace(cluster_indices, b, a);
  }
  for (const std::vector<SlotGroup>& groups : members) {
    if (groups.size() < 2) {
      basis.uncorrelated_groups.append_range(groups);
      continue;
    }
    for (const SlotGroup& group : groups)
      basis.clusters.items.append_range(std::views::iota(group.begin, group.end));
    basis.clusters.end_row();
  }
}

}  // namespace

Basis::Basis(const Matrix& matrix, const Problem& problem) : table(&*matrix.table) {
  const auto has_slot = [&](std::uint32_t slot) {
    return problem.view->has_type[to_index(matrix.columns[table->columns[slot]].type)];
  };
  if (problem.has_bias) slots.push_back(kOffsetSlot);
  real_begin = slots.size();
  for (std::uint32_t index = 0; index < table->get_real_count(); ++index) {
    if (has_slot(kFirstRealSlot + index)) slots.push_back(kFirstRealSlot + index);
  }
  real_end = slots.size();
  for (std::size_t i = real_begin; i < real_end; ++i)
    clusters.items.push_back(narrow<std::uint32_t>(i));
  clusters.end_row();

  std::vector<std::vector<SlotGroup>> members;
  for (const auto [begin, end, has_base] : table->groups) {
    members.emplace_back();
    if (!has_slot(begin)) continue;
    const auto first = narrow<std::uint32_t>(slots.size());
    members.back().push_back(groups.emplace_back(first, first + end - begin, has_base));
    slots.append_range(std::views::iota(begin, end));
  }
  cluster_groups(std::move(members), *this);
}

void Basis::to_slot_weights(std::span<const double> weights, float* slot_weights,
                            std::size_t stride) const {
  double offset = real_begin > 0 ? weights[0] : 0;
  for (std::size_t i = real_begin; i < real_end; ++i) {
    slot_weights[slots[i] * stride] = static_cast<float>(weights[i]);
    offset += weights[i] * table->means[slots[i] - kFirstRealSlot];
  }
  for (const auto [begin, end, has_base] : groups) {
    const double base_weight = has_base ? weights[begin] : 0;
    offset += base_weight;
    slot_weights[slots[begin] * stride] =
        static_cast<float>(has_base ? -base_weight : weights[begin]);
    for (std::size_t i = begin + 1; i < end; ++i) {
      slot_weights[slots[i] * stride] = static_cast<float>(weights[i] - base_weight);
    }
  }
  slot_weights[kOffsetSlot] = static_cast<float>(offset);
}

void Basis::to_column_sums(const double* slot_sums, std::size_t stride,
                           std::span<double> sums) const {
  const double total = slot_sums[kOffsetSlot];
  if (real_begin > 0) sums[0] = total;
  for (std::size_t i = real_begin; i < real_end; ++i) {
    sums[i] = slot_sums[slots[i] * stride] + total * table->means[slots[i] - kFirstRealSlot];
  }
  for (const auto [begin, end, has_base] : groups) {
    double base_sum = total;
    for (std::size_t i = begin; i < end; ++i) base_sum -= sums[i] = slot_sums[slots[i] * stride];
    if (has_base) sums[begin] = base_sum;
  }
}

}  // namespace foldgrid::linear
