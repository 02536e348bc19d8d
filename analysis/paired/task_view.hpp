#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "analysis/paired/outcomes.hpp"
#include "grid/select.hpp"
#include "store/records.hpp"
#include "store/results.hpp"

namespace foldgrid::analysis {

/// A config of a task, with the totals of its cells.
struct Entry {
  const ConfigRecords* configs = nullptr;
  /// The index in `configs`.
  std::uint32_t index = 0;
  CellStateCounts cell_counts;
  double accuracy = 0;
  /// NaN for an imported system.
  double coverage = 0;
  /// The value of the task's metric; valid if `has_every_prediction`.
  double score = 0;
  /// `Metric::to_loss(score)`: the sort key for best first.
  double loss = 0;
  /// The same learner and parameters with all features, if this is an ablation of one.
  const Entry* full_config = nullptr;

  [[nodiscard]] std::string get_name() const { return std::string(configs->get_text(index)); }
  [[nodiscard]] std::string get_learner() const { return std::string(configs->get_learner(index)); }
  [[nodiscard]] std::string_view get_features() const { return configs->get_features(index); }
  [[nodiscard]] std::vector<NamedParameter> get_parameters() const {
    return configs->get_name(index).parameters;
  }
  [[nodiscard]] std::span<const TypeId> get_types() const { return configs->get_types(index); }
  [[nodiscard]] ConfigOrigin get_origin() const { return configs->get_origin(index); }
  [[nodiscard]] bool has_every_prediction() const {
    return cell_counts.missing_count + cell_counts.failed_count == 0;
  }
  /// Only complete configs are ranked.
  [[nodiscard]] bool is_complete() const {
    return cell_counts.done_count == cell_counts.get_total();
  }
  [[nodiscard]] bool is_imported() const { return get_origin() == ConfigOrigin::kImported; }
  [[nodiscard]] bool is_full() const { return get_features() == "all"; }
  [[nodiscard]] bool is_ablation() const { return !get_features().empty() && !is_full(); }
  [[nodiscard]] bool is_baseline() const { return get_features().empty() && !is_imported(); }
  [[nodiscard]] bool is_full_or_imported() const { return !is_ablation() && !is_baseline(); }
  /// Whether it is the majority baseline, with any parameters.
  [[nodiscard]] bool is_majority() const {
    const std::string_view name = configs->get_text(index);
    return name == "majority" || name.starts_with("majority,");
  }
  /// Empty if its learner has no such parameter.
  [[nodiscard]] std::string_view get_parameter(std::string_view key) const;
  /// The learner with the parameters that define its variant, or an imported system's name.
  [[nodiscard]] std::string get_method() const;
};

using Entries = std::vector<const Entry*>;

/// One side of a paired test.
struct TestedSide {
  std::shared_ptr<const Outcomes> outcomes;
  double score = 0;
  bool is_constant = false;
};

/// One task of a results file, with its configs ranked. Thread-safe.
class TaskView {
 public:
  /// `results` must outlive it. Only the configs that match `selector` are ranked.
  TaskView(const Results& results, std::uint32_t task_index, Metric metric,
           const std::string& selector);
  /// Throws an InputError if the task has no metric named `metric`.
  TaskView(const Results& results, std::uint32_t task_index, const std::string& metric,
           const std::string& selector);

  [[nodiscard]] std::uint32_t get_index() const { return task_index_; }
  [[nodiscard]] const Results& get_results() const { return *results_; }
  [[nodiscard]] const TaskRecord& get_record() const { return results_->get_tasks()[task_index_]; }
  [[nodiscard]] const std::string& get_name() const { return get_record().name; }
  [[nodiscard]] const TestSet& get_test_set() const { return set_; }
  [[nodiscard]] const Metric& get_metric() const { return set_.metric; }
  [[nodiscard]] ConfigRef get_ref(const Entry& entry) const { return {task_index_, entry.index}; }
  [[nodiscard]] const Instances& get_instances() const { return set_.instances; }
  [[nodiscard]] std::span<const CellRecord> get_cells(const Entry& entry) const;
  /// The split of the cell at `index` in `get_cells`.
  [[nodiscard]] Split get_split(std::uint32_t index) const;

  /// Whether a grid ran the task, and the latest grid has dropped or renamed it.
  [[nodiscard]] bool is_removed_from_grid() const;

  /// The selected configs that are complete, best first.
  [[nodiscard]] const Entries& get_ranking() const { return ranking_; }
  /// The selected configs that are incomplete.
  [[nodiscard]] const Entries& get_unranked_entries() const { return unranked_entries_; }

  /// The first `max_count` ranked configs, skipping those with the same errors as an earlier one.
  [[nodiscard]] Entries list_top_configs(std::size_t max_count) const;
  /// The best ranked config that is neither an ablation nor a baseline; null if there is none.
  [[nodiscard]] const Entry* find_best_full_config() const;
  /// The config whose folds and labels a report shows: `find_best_full_config`, or else the best.
  [[nodiscard]] const Entry& get_primary_entry() const;

  /// Both search all configs, selected or not.
  [[nodiscard]] bool has_match(const std::string& selector) const;
  /// Throws an InputError unless `selector` identifies exactly one config.
  [[nodiscard]] const Entry& find_config(const std::string& selector) const;
  /// The majority baseline; null unless it is complete.
  [[nodiscard]] const Entry* find_majority() const;

  [[nodiscard]] Predictions read_predictions(const Entry& entry) const;
  [[nodiscard]] Scores compute_scores(const Entry& entry) const;
  /// Requires `entry.has_every_prediction()`.
  [[nodiscard]] std::shared_ptr<const Outcomes> get_outcomes(const Entry& entry) const;

  /// What a test against `other` uses for `entry`: the best constant label if `entry` is the
  /// majority baseline, `other` is not, and that label has a better score; otherwise `entry`.
  [[nodiscard]] TestedSide get_tested_side(const Entry& entry, const Entry& other) const;

  /// The BBC-CV estimate of the score of the best ranked config; NaN with a single unit.
  [[nodiscard]] double estimate_best_score() const;

 private:
  struct CachedOutcomes {
    std::once_flag read_flag;
    std::shared_ptr<const Outcomes> outcomes;
  };

  [[nodiscard]] ConfigCandidates get_candidates() const;
  void sum_cells();
  void link_ablations();
  void rank_configs(const std::string& selector);

  const Results* results_;
  std::uint32_t task_index_;
  TestSet set_;
  std::vector<Entry> entries_;
  Entries ranking_;
  Entries unranked_entries_;
  /// The best constant label; without outcomes if there is no majority baseline.
  TestedSide constant_{.is_constant = true};
  /// Indexed like `entries_`; empty if it would exceed the memory limit.
  mutable std::vector<CachedOutcomes> cache_;
};

/// An empty `name` selects the only task. Throws an InputError if no task matches.
std::uint32_t find_task_index(const Results& results, const std::string& name);

}  // namespace foldgrid::analysis
