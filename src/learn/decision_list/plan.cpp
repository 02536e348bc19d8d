#include "learn/decision_list/plan.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>

namespace foldgrid::lists {
namespace {

/// Estimated seconds for each stage. A cell skips the stages that it shares with the previous cell.
class StageCosts {
 public:
  StageCosts(const Dataset& dataset, bool needs_evidence)
      : instance_count_(static_cast<double>(dataset.size())), item_count_(instance_count_) {
    const std::vector<FoldId>& folds = dataset.folds.assignments.front();
    const auto untested_count = static_cast<double>(std::ranges::count(folds, kNeverTested));
    test_fraction_ = (1 - untested_count / std::max(instance_count_, 1.0)) / dataset.folds.count;
    if (!needs_evidence) return;
    for (const TypeEvidence& type : dataset.types) {
      const auto size = static_cast<double>(type.rows.items.size());
      type_count_ += 1;
      evidence_count_ += type.evidence_count;
      item_count_ += size;
      if (!type.unfitted_templates.empty()) fitted_item_count_ += size;
    }
  }

  [[nodiscard]] double estimate_batch_cost() const { return 2e-5 + 2e-9 * evidence_count_; }

  [[nodiscard]] double estimate_counting_cost(double train_share) const {
    const double recount_seconds =
        1e-8 * (evidence_count_ + instance_count_ + item_count_ * train_share);
    return 1e-6 * type_count_ + 15e-9 * (item_count_ * test_fraction_ + fitted_item_count_) +
           (train_share < 1 ? recount_seconds : 0);
  }

  [[nodiscard]] double estimate_ranking_cost(const ListSettings& settings) const {
    const bool needs_pass = settings.ordering != nullptr && settings.ordering->needs_training_pass;
    return 2e-7 * type_count_ + 2e-9 * item_count_ * (needs_pass ? 1 : test_fraction_);
  }

  [[nodiscard]] double estimate_cell_cost() const {
    return 1e-6 + 2e-9 * instance_count_ * test_fraction_;
  }

 private:
  double instance_count_;
  double item_count_;
  double test_fraction_ = 0;
  double type_count_ = 0;
  double evidence_count_ = 0;
  double fitted_item_count_ = 0;
};

}  // namespace

CellSchedule sort_cells_by_shared_work(std::span<const Cell> cells) {
  absl::flat_hash_map<const Config*, Step> config_steps;
  std::vector<const Config*> configs;
  for (const Cell& cell : cells) {
    if (config_steps.try_emplace(cell.config).second) configs.push_back(cell.config);
  }
  std::ranges::stable_sort(configs, {}, &Config::types);

  std::map<ListSettings, std::uint32_t> settings_indices;
  CellSchedule schedule;
  for (std::uint32_t i = 0; i < configs.size(); ++i) {
    const Config& config = *configs[i];
    const auto [entry, is_new] = settings_indices.try_emplace(
        config.parameters.contains("ordering") ? make_list_settings(config) : ListSettings{},
        settings_indices.size());
    if (is_new) schedule.settings.push_back(entry->first);
    config_steps[&config] = {.train_share = config.get<double>("train_share"),
                             .settings_index = entry->second,
                             .config_index = i};
  }

  schedule.steps.reserve(cells.size());
  for (std::uint32_t i = 0; i < cells.size(); ++i) {
    Step& step = schedule.steps.emplace_back(config_steps[cells[i].config]);
    step.split = cells[i].split;
    step.cell_index = i;
  }
  std::sort(schedule.steps.begin(), schedule.steps.end());
  return schedule;
}

std::vector<Batch> plan_batches(const Dataset& dataset, std::span<const Cell> cells,
                                Capacity capacity) {
  if (cells.empty()) return {};
  const CellSchedule schedule = sort_cells_by_shared_work(cells);
  const StageCosts costs(dataset, schedule.settings.front().ordering != nullptr);
  const auto estimate_cost = [&](const Step& step, const Step* previous_step) {
    const bool is_first_step = previous_step == nullptr;
    double cost = costs.estimate_cell_cost();
    if (is_first_step) cost += costs.estimate_batch_cost();
    if (is_first_step || !has_same_counts(step, *previous_step))
      cost += costs.estimate_counting_cost(step.train_share);
    if (is_first_step || !has_same_ranks(step, *previous_step)) {
      cost += costs.estimate_ranking_cost(schedule.settings[step.settings_index]);
    }
    return cost;
  };

  double total_seconds = 0;
  const Step* previous_step = nullptr;
  for (const Step& step : schedule.steps) {
    total_seconds += estimate_cost(step, std::exchange(previous_step, &step));
  }
  constexpr double kMaxBatchSeconds = 1;
  constexpr double kBatchesPerThread = 4;
  const double thread_count = static_cast<double>(capacity.rank_count) * capacity.threads_per_rank;
  const double target_seconds =
      std::min(kMaxBatchSeconds, total_seconds / (thread_count * kBatchesPerThread));

  // Splitting a fold makes the next batch repeat shared work, so it happens only once the batch is
  // well above the target and above twice its startup cost.
  std::vector<Batch> batches;
  double startup_seconds = 0;
  for (const Step& step : schedule.steps) {
    const auto is_batch_full = [&](const Batch& batch) {
      if (!has_same_counts(step, *previous_step)) return batch.cost_seconds >= target_seconds;
      const double factor = has_same_ranks(step, *previous_step) ? 4 : 3;
      return batch.cost_seconds >= std::max(factor * target_seconds, 2 * startup_seconds);
    };
    if (batches.empty() || is_batch_full(batches.back())) {
      batches.emplace_back();
      previous_step = nullptr;
      startup_seconds = estimate_cost(step, nullptr);
    }
    batches.back().cost_seconds += estimate_cost(step, std::exchange(previous_step, &step));
    batches.back().cell_indices.push_back(step.cell_index);
  }
  return batches;
}

}  // namespace foldgrid::lists
