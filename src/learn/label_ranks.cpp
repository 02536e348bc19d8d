#include "learn/label_ranks.hpp"

#include <algorithm>
#include <utility>
#include "core/group_by.hpp"

namespace foldgrid {

LabelRanks rank_labels(const Dataset& dataset, std::span<const std::uint32_t> training_indices) {
  // A counting sort by part keeps the time linear with thousands of parts and labels.
  const auto part_labels = group_by<LabelId>(dataset.part_count, [&](const auto& emit) {
    for (const std::uint32_t i : training_indices)
      emit(to_index(dataset.parts[i]), dataset.get_label(i));
  });

  LabelRanks ranks;
  std::vector<std::uint32_t> counts(dataset.label_names.size());
  std::vector<std::uint32_t> totals(counts.size());
  std::vector<LabelCount> label_counts;
  for (std::uint32_t part = 0; part < dataset.part_count; ++part) {
    label_counts.clear();
    for (const LabelId label : part_labels[part]) {
      if (counts[to_index(label)]++ == 0) label_counts.push_back({.label = label});
    }
    for (LabelCount& entry : label_counts) {
      entry.count = std::exchange(counts[to_index(entry.label)], 0);
      totals[to_index(entry.label)] += entry.count;
    }
    std::ranges::sort(label_counts, [](const LabelCount& a, const LabelCount& b) {
      return a.count != b.count ? a.count > b.count : a.label < b.label;
    });
    ranks.by_part.add_row(label_counts);
  }
  ranks.task_majority = narrow<LabelId>(std::ranges::max_element(totals) - totals.begin());
  return ranks;
}

}  // namespace foldgrid
