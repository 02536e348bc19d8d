#include "analysis/paired/outcomes.hpp"

#include <map>
#include <ranges>

namespace foldgrid::analysis {
namespace {

LabelId find_best_label(const TestSet& set, std::span<const std::uint32_t> members) {
  std::map<LabelId, double> credits;
  for (const std::uint32_t instance : members) {
    for (const LabelId label : set.instances.gold[instance]) credits[label] += 1;
  }
  if (set.metric.resampling == Metric::Resampling::kLostCredit) {
    const Scoring& scoring = set.instances.scorings[set.metric.scoring_index];
    for (auto& [label, credit] : credits) {
      credit = 0;
      for (const std::uint32_t instance : members) {
        credit += compute_credit(scoring, set.instances.gold[instance], label);
      }
    }
  }
  return std::ranges::max_element(credits, {}, [](const auto& item) { return item.second; })->first;
}

}  // namespace

Predictions predict_best_constant(const TestSet& set) {
  std::vector<LabelId> predicted(set.instances.size(), kNoLabel);
  const auto predict_part = [&](std::span<const std::uint32_t> members) {
    const LabelId label = find_best_label(set, members);
    for (const std::uint32_t instance : members) predicted[instance] = label;
  };
  if (set.parts.size() == 0) predict_part(set.test_indices);
  for (std::size_t part = 0; part < set.parts.size(); ++part) predict_part(set.parts.members[part]);
  return {std::from_range, std::views::repeat(predicted, set.get_repeat_count())};
}

}  // namespace foldgrid::analysis
