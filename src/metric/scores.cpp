#include "metric/scores.hpp"

#include <algorithm>
#include <limits>
#include <ranges>
#include <utility>

namespace foldgrid {

double compute_ratio(std::uint64_t numerator, std::uint64_t denominator) {
  if (denominator == 0) return std::numeric_limits<double>::quiet_NaN();
  return static_cast<double>(numerator) / static_cast<double>(denominator);
}

std::vector<std::uint32_t> list_tested_instances(const Folds& folds) {
  std::vector<std::uint32_t> test_indices;
  if (folds.assignments.empty()) return test_indices;
  const std::vector<FoldId>& fold_ids = folds.assignments.front();
  for (std::uint32_t i = 0; i < fold_ids.size(); ++i) {
    if (fold_ids[i] != kNeverTested) test_indices.push_back(i);
  }
  return test_indices;
}

double compute_credit(const Scoring& scoring, std::span<const LabelId> gold, LabelId predicted) {
  if (is_correct(gold, predicted)) return 1;
  const auto get_key = [](const Credit& credit) {
    return std::pair(credit.gold, credit.predicted);
  };
  double sum = 0;
  for (const LabelId label : gold) {
    const std::pair target_key(label, predicted);
    const auto match = std::ranges::lower_bound(scoring.credits, target_key, {}, get_key);
    if (match != scoring.credits.end() && get_key(*match) == target_key) sum += match->value;
  }
  return std::min(sum, 1.0);
}

double LabelCounts::get_precision() const { return compute_ratio(correct_count, predicted_count); }
double LabelCounts::get_recall() const { return compute_ratio(correct_count, gold_count); }
double LabelCounts::get_f1() const {
  return compute_ratio(2 * correct_count, gold_count + predicted_count);
}

Scores::Scores(const Instances& instances)
    : instances_(&instances),
      label_counts_(instances.label_names.size()),
      credits_(instances.scorings.size()) {}

Scores& Scores::add(std::span<const LabelId> predicted, std::span<const std::uint32_t> indices) {
  for (const std::uint32_t instance : indices) {
    const LabelId prediction = predicted[instance];
    if (prediction == kNoLabel) continue;
    const auto gold = instances_->gold[instance];
    LabelCounts& counts = label_counts_[to_index(prediction)];
    ++counts.predicted_count;
    if (gold.front() == prediction || is_correct(gold.subspan(1), prediction)) {
      ++counts.correct_count;
      ++counts.gold_count;
      continue;
    }
    ++label_counts_[to_index(gold.front())].gold_count;
    for (auto [credit, scoring] : std::views::zip(credits_, instances_->scorings)) {
      credit += compute_credit(scoring, gold, prediction);
    }
  }
  return *this;
}

std::uint64_t Scores::get_count() const {
  const auto counts = std::views::transform(label_counts_, &LabelCounts::predicted_count);
  return std::ranges::fold_left(counts, std::uint64_t{0}, std::plus{});
}

std::uint64_t Scores::get_correct_count() const {
  const auto counts = std::views::transform(label_counts_, &LabelCounts::correct_count);
  return std::ranges::fold_left(counts, std::uint64_t{0}, std::plus{});
}

double Scores::get_accuracy() const { return compute_ratio(get_correct_count(), get_count()); }

double Scores::get_macro_f1() const {
  double sum = 0;
  std::uint64_t label_count = 0;
  for (const LabelCounts& label : label_counts_) {
    if (label.gold_count == 0) continue;
    sum += label.get_f1();
    ++label_count;
  }
  return label_count == 0 ? compute_ratio(0, 0) : sum / static_cast<double>(label_count);
}

double Scores::get_partial_credit(std::size_t scoring_index) const {
  const double credit = static_cast<double>(get_correct_count()) + credits_[scoring_index];
  return get_count() == 0 ? compute_ratio(0, 0) : credit / static_cast<double>(get_count());
}

}  // namespace foldgrid
