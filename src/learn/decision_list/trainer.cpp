#include <algorithm>
#include <map>
#include <memory>
#include <ranges>

#include "core/group_by.hpp"
#include "core/parallel.hpp"
#include "core/stop.hpp"
#include "feature/fold_transform.hpp"
#include "learn/decision_list/orderings.hpp"
#include "learn/decision_list/plan.hpp"
#include "learn/decision_list/test_fold.hpp"
#include "learn/learner.hpp"

namespace foldgrid {
namespace lists {
namespace {

/// Computes the statistics of one feature type for successive folds, with cached counts.
class TypeCounter {
 public:
  /// `task_counts` are those of the dataset's evidence. Both references must outlive the object.
  TypeCounter(TypeId type, const TaskCounts& task_counts, const Holdout& holdout)
      : type_(type), task_counts_(&task_counts), holdout_(&holdout) {}

  /// For the fold that the Holdout has selected at `train_share`; valid until the next call.
  TypeStatistics& count_fold(double train_share) {
    const Dataset& dataset = holdout_->get_dataset();
    TypeScales scales;
    if (needs_refit(dataset, type_, train_share)) {
      scales = fit_type_scales(*task_counts_->type, holdout_->get_excluded_indices());
    }

    CacheEntry* entry = &sample_counts_;
    if (holdout_->get_sample().empty()) {
      constexpr std::size_t kMaxCachedRows = 1U << 22U;
      const std::size_t cached_row_count = counts_by_scales_.size() * dataset.size();
      if (cached_row_count * dataset.types.size() > kMaxCachedRows &&
          !counts_by_scales_.contains(scales)) {
        counts_by_scales_.clear();
      }
      entry = &counts_by_scales_[scales];
      if (!entry->statistics) fill_cache_entry(*entry, scales);
    } else {
      // Most samples are small, so recounting them is faster than subtracting all other instances.
      fill_cache_entry(*entry, scales);
    }
    entry->statistics->subtract_fold();
    return *entry->statistics;
  }

 private:
  /// The counts of one version of the type's evidence, from which folds are subtracted.
  struct CacheEntry {
    TypeEvidence refitted_evidence;
    TaskCounts counts;
    std::unique_ptr<TypeStatistics> statistics;
  };

  /// With empty `scales`, counts the dataset's evidence without refitting.
  void fill_cache_entry(CacheEntry& entry, const TypeScales& scales) const {
    const TaskLabels& labels = holdout_->get_task_labels();
    const TypeEvidence* evidence = task_counts_->type;
    if (!scales.empty()) {
      entry.refitted_evidence = refit_evidence(*labels.dataset, type_, scales);
      evidence = &entry.refitted_evidence;
    }
    const TaskCounts* counts = &entry.counts;
    if (!holdout_->get_sample().empty()) {
      entry.counts = count_evidence(*evidence, labels, holdout_->get_sample());
    } else if (!scales.empty()) {
      entry.counts = count_evidence(*evidence, labels, make_indices(labels.dataset->size()));
    } else {
      counts = task_counts_;
    }
    entry.statistics = std::make_unique<TypeStatistics>(*counts, *holdout_);
  }

  TypeId type_;
  const TaskCounts* task_counts_;
  const Holdout* holdout_;
  /// Over all instances. Many small folds have only a few distinct scales among them.
  std::map<TypeScales, CacheEntry> counts_by_scales_;
  CacheEntry sample_counts_;
};

/// With few instances, thread startup costs more than the work on a type.
void for_each_type(std::size_t type_count, std::size_t instance_count,
                   const std::function<void(std::size_t)>& function) {
  constexpr std::size_t kMinParallelInstances = 2'000;
  const auto call_unless_stopped = [&](std::size_t type) {
    throw_if_stopped();
    function(type);
  };
  if (instance_count >= kMinParallelInstances) {
    parallel_for(type_count, call_unless_stopped);
  } else {
    for (std::size_t type = 0; type < type_count; ++type) call_unless_stopped(type);
  }
}

/// The state that one batch reuses across folds.
class ListBatch {
 public:
  ListBatch(const TaskLabels& labels, std::span<const TaskCounts> counts)
      : counts_(counts), holdout_(labels) {
    counters_.reserve(counts.size());
    for (std::size_t type = 0; type < counts.size(); ++type) {
      counters_.emplace_back(narrow<TypeId>(type), counts[type], holdout_);
    }
  }

  void run_fold(std::span<const Step> steps, const CellSchedule& schedule,
                std::span<const Cell> cells, const ResultSink& sink) {
    std::vector<bool> is_used(counts_.size());
    for (const Step& step : steps) {
      for (const TypeId type : cells[step.cell_index].config->types) is_used[to_index(type)] = true;
    }
    std::vector<TypeId> types;
    std::vector<std::uint32_t> type_indices(counts_.size());
    for (std::size_t type = 0; type < counts_.size(); ++type) {
      type_indices[type] = narrow<std::uint32_t>(types.size());
      if (is_used[type]) types.push_back(narrow<TypeId>(type));
    }

    holdout_.select(steps.front().split, steps.front().train_share);
    std::vector<TypeStatistics*> statistics(types.size());
    std::vector<Candidates> candidates(types.size());
    const std::size_t instance_count =
        std::max(holdout_.get_test_indices().size(), holdout_.get_sample().size());
    for_each_type(types.size(), instance_count, [&](std::size_t i) {
      statistics[i] = &counters_[to_index(types[i])].count_fold(steps.front().train_share);
      candidates[i] = find_candidates(statistics[i]->counts);
    });
    TestFold test_fold(std::move(statistics), std::move(candidates), holdout_);

    for (const std::span<const Step> group : steps | std::views::chunk_by(has_same_ranks)) {
      RaggedArray<std::uint32_t> subsets;
      for (const Step& step : group) {
        for (const TypeId type : cells[step.cell_index].config->types) {
          subsets.items.push_back(type_indices[to_index(type)]);
        }
        subsets.end_row();
      }
      test_fold.predict(
          schedule.settings[group.front().settings_index], subsets,
          [&](std::size_t row, const CellResult& result) { sink(group[row].cell_index, result); });
    }
  }

  ListModel fit(const Cell& cell) {
    const std::vector<TypeId>& types = cell.config->types;
    const double train_share = cell.config->get<double>("train_share");
    holdout_.select(cell.split, train_share);
    std::vector<TypeStatistics*> statistics(types.size());
    std::vector<RuleKinds> rule_kinds(types.size());
    for_each_type(types.size(), holdout_.get_dataset().size(), [&](std::size_t i) {
      statistics[i] = &counters_[to_index(types[i])].count_fold(train_share);
      FoldCounts& counts = statistics[i]->counts;
      std::vector<RuleCounts> rules(counts.get_task_counts().totals.size());
      for (auto id = 0U; id < rules.size(); ++id) rules[id] = counts.compute_rule(EvidenceId{id});
      rule_kinds[i] = find_kinds(rules);
    });

    RaggedArray<RuleCounts> kinds;
    for (const RuleKinds& type_kinds : rule_kinds) kinds.add_row(type_kinds.kinds);
    const KindTable table(std::move(statistics), std::move(kinds), holdout_);
    return build_list(*cell.config, table, rule_kinds);
  }

 private:
  [[nodiscard]] ListModel build_list(const Config& config, const KindTable& table,
                                     std::span<const RuleKinds> rule_kinds) const {
    const ListSettings settings = make_list_settings(config);
    const std::vector<std::uint32_t> type_indices = make_indices(config.types.size());
    const KindTable::Ranking ranking = table.rank_kinds(settings, type_indices);
    const RaggedArray<RuleCounts>& kinds = table.get_kinds();
    const auto kind_evidence = group_by<EvidenceId>(kinds.items.size(), [&](const auto& emit) {
      for (const std::uint32_t type : type_indices) {
        for (const auto [id, kind] : std::views::enumerate(rule_kinds[type].kind_indices)) {
          emit(kinds.offsets[type] + kind, narrow<EvidenceId>(id));
        }
      }
    });

    ListModel model = holdout_.make_default_list();
    for (const auto [kind, type] : ranking.entries | std::views::reverse) {
      const auto [decision, hit_count, total_count] = kinds.items[kind];
      for (const EvidenceId evidence : kind_evidence[kind]) {
        model.rules.emplace_back(config.types[type], evidence, holdout_.get_label(decision),
                                 hit_count, total_count, ranking.scores[kind], ranking.tiers[type]);
      }
    }
    for (Rule& rule : model.defaults) {
      const auto compute_score = settings.ordering->compute_default_score;
      if (compute_score == nullptr || rule.total_count == 0) continue;
      rule.score = compute_score(settings, {/*decision=*/0, rule.hit_count, rule.total_count});
    }
    return model;
  }

  std::span<const TaskCounts> counts_;
  Holdout holdout_;
  /// By TypeId.
  std::vector<TypeCounter> counters_;
};

class ListTrainer final : public Trainer {
 public:
  explicit ListTrainer(const Dataset& dataset) : labels_(dataset), counts_(dataset.types.size()) {
    const std::vector<std::uint32_t> all_instances = make_indices(dataset.size());
    for_each_type(counts_.size(), dataset.size(), [&](std::size_t type) {
      counts_[type] = count_evidence(dataset.types[type], labels_, all_instances);
    });
  }

  void run(std::span<const Cell> cells, const ResultSink& sink) const override {
    const CellSchedule schedule = sort_cells_by_shared_work(cells);
    ListBatch batch(labels_, counts_);
    for (const auto steps : schedule.steps | std::views::chunk_by(has_same_counts)) {
      batch.run_fold(steps, schedule, cells, sink);
    }
  }

  [[nodiscard]] Model fit(const Cell& cell) const override {
    return ListBatch(labels_, counts_).fit(cell);
  }

 private:
  TaskLabels labels_;
  std::vector<TaskCounts> counts_;
};

std::size_t estimate_memory_bytes(const Dataset& dataset, Capacity capacity) {
  std::size_t shared_bytes = 12 * dataset.size();
  std::size_t thread_bytes = 0;
  for (const TypeEvidence& type : dataset.types) {
    shared_bytes += 20UL * type.evidence_count;
    if (!type.unfitted_templates.empty()) thread_bytes += 8 * type.rows.items.size();
    thread_bytes +=
        4UL * type.evidence_count + 32 * type.rows.items.size() / std::max(dataset.folds.count, 2U);
  }
  return shared_bytes + thread_bytes * capacity.threads_per_rank;
}

Digest compute_group_key(const Config& config) {
  return Hasher().add(config.get<double>("train_share")).get_digest();
}

}  // namespace
}  // namespace lists

Learner make_decision_list_learner() {
  return {.name = "decision-list",
          .accepts_real_values = false,
          .parameters = lists::make_parameter_specs(),
          .grouping = {.compute_key = lists::compute_group_key},
          .plan_batches = lists::plan_batches,
          .make_trainer = [](const Dataset& dataset) -> std::unique_ptr<Trainer> {
            return std::make_unique<lists::ListTrainer>(dataset);
          },
          .estimate_memory_bytes = lists::estimate_memory_bytes};
}

}  // namespace foldgrid
