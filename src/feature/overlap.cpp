#include "feature/overlap.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <ranges>

#include "core/equal_keys.hpp"
#include "core/random.hpp"

namespace foldgrid {
namespace {

/// Those of `instances` whose key also occurs among them outside their fold.
std::vector<std::uint32_t> select_cross_fold_duplicates(std::span<const std::uint32_t> instances,
                                                        std::span<const std::uint64_t> keys,
                                                        std::span<const FoldId> folds) {
  const auto get_key = [&](std::uint32_t instance) { return keys[instance]; };
  const std::vector<std::uint32_t> first_indices = find_first_equal_keys(
      instances | std::views::transform(get_key) | std::ranges::to<std::vector>());
  std::vector<bool> is_in_several_folds(instances.size());
  for (std::uint32_t index = 0; index < instances.size(); ++index) {
    if (folds[instances[first_indices[index]]] != folds[instances[index]])
      is_in_several_folds[first_indices[index]] = true;
  }
  std::vector<std::uint32_t> duplicates;
  for (std::size_t index = 0; index < instances.size(); ++index) {
    if (is_in_several_folds[first_indices[index]]) duplicates.push_back(instances[index]);
  }
  return duplicates;
}

}  // namespace

Overlap count_overlap(const Dataset& dataset) {
  // Sums of random 64-bit integers hash the sets; two different sets agree with a chance of 2^-64.
  std::vector<std::uint64_t> keys;
  keys.reserve(dataset.size());
  for (const PartId part : dataset.parts) keys.push_back(Random{to_index(part)}.draw_bits());
  for (std::size_t t = 0; t < dataset.types.size(); ++t) {
    const TypeEvidence& type = dataset.types[t];
    const std::uint64_t salt = Random{t, 1}.draw_bits();
    for (std::size_t i = 0; i < dataset.size(); ++i) {
      for (std::size_t item = type.rows.offsets[i]; item < type.rows.offsets[i + 1]; ++item) {
        const std::uint64_t real =
            type.values.empty() ? 0 : std::bit_cast<std::uint32_t>(type.values[item]);
        keys[i] += Random{salt ^ (real << 32U | to_index(type.rows.items[item]))}.draw_bits();
      }
    }
  }

  const std::vector<FoldId>& folds = dataset.folds.assignments.front();
  std::vector<std::uint32_t> instances(dataset.size());
  std::ranges::iota(instances, 0U);
  const auto count_tested = [&]() -> std::size_t {
    return std::ranges::count_if(instances,
                                 [&](std::uint32_t i) { return folds[i] != kNeverTested; });
  };
  Overlap overlap{.tested_count = count_tested()};
  instances = select_cross_fold_duplicates(instances, keys, folds);
  overlap.equal_count = count_tested();
  for (const std::uint32_t i : instances) keys[i] += to_index(dataset.get_label(i));
  instances = select_cross_fold_duplicates(instances, keys, folds);
  overlap.equal_label_count = count_tested();
  return overlap;
}

bool is_label_equivalent(const Dataset& dataset, const TypeEvidence& type) {
  if (type.evidence_count < 2 || type.evidence_count != dataset.label_names.size()) return false;
  std::vector<LabelId> label_by_evidence(type.evidence_count, kNoLabel);
  for (std::size_t i = 0; i < dataset.size(); ++i) {
    if (type.rows[i].size() != 1) return false;
    LabelId& label = label_by_evidence[to_index(type.rows[i].front())];
    if (label != kNoLabel && label != dataset.get_label(i)) return false;
    label = dataset.get_label(i);
  }
  return true;
}

}  // namespace foldgrid
