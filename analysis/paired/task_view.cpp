#include "analysis/paired/task_view.hpp"

#include <format>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/suggest.hpp"

namespace foldgrid::analysis {
namespace {

constexpr std::size_t kOutcomeCacheBytes = std::size_t{768} << 20U;

/// A config's name without its features.
std::string_view get_setting_name(const Entry* entry) {
  const std::string_view text = entry->configs->get_text(entry->index);
  return text.substr(0, text.rfind(",features="));
}

}  // namespace

std::string_view Entry::get_parameter(std::string_view key) const {
  const std::span<const std::string> names = configs->get_parameter_names(index);
  const auto match = std::ranges::find(names, key);
  return match == names.end() ? "" : configs->get_parameter_value(index, match - names.begin());
}

std::string Entry::get_method() const {
  if (is_imported()) return get_name();
  std::string method = get_learner();
  for (const char* key : {"ordering", "type_order", "type_weights", "label"}) {
    if (!get_parameter(key).empty()) method += std::format(" {}", get_parameter(key));
  }
  return method;
}

TaskView::TaskView(const Results& results, std::uint32_t task_index, Metric metric,
                   const std::string& selector)
    : results_(&results),
      task_index_(task_index),
      set_(results.get_instances(task_index), results.get_folds(task_index), std::move(metric)) {
  sum_cells();
  for (Entry& entry : entries_) entry.loss = get_metric().to_loss(entry.score);
  link_ablations();
  rank_configs(selector);
  if (!set_.test_indices.empty() && std::ranges::any_of(entries_, &Entry::is_majority)) {
    constant_.outcomes = std::make_shared<const Outcomes>(set_, predict_best_constant(set_));
    constant_.score = constant_.outcomes->compute_pooled_score();
  }
  const std::size_t prediction_count =
      entries_.size() * set_.instances.size() * get_record().repeat_count;
  const std::size_t cache_bytes =
      prediction_count / 8 + (get_metric().is_accuracy() ? 0 : prediction_count * 2);
  if (cache_bytes <= kOutcomeCacheBytes / results.get_tasks().size()) {
    cache_ = std::vector<CachedOutcomes>(entries_.size());
  }
}

TaskView::TaskView(const Results& results, std::uint32_t task_index, const std::string& metric,
                   const std::string& selector)
    : TaskView(results, task_index,
               find_metric(results.get_instances(task_index), metric,
                           results.get_tasks()[task_index].name),
               selector) {}

std::span<const CellRecord> TaskView::get_cells(const Entry& entry) const {
  return results_->get_cells(get_ref(entry));
}

Split TaskView::get_split(std::uint32_t index) const {
  return {index / get_record().fold_count, FoldId{index % get_record().fold_count}};
}

ConfigCandidates TaskView::get_candidates() const {
  return {entries_.size(), [this](std::size_t i) { return get_record().to_candidate(i); }};
}

void TaskView::sum_cells() {
  entries_.reserve(get_record().configs.size());
  for (std::uint32_t config = 0; config < get_record().configs.size(); ++config) {
    Entry entry{.configs = &get_record().configs, .index = config};
    entry.cell_counts.add(get_cells(entry));
    std::uint64_t tested_count = 0;
    std::uint64_t correct_count = 0;
    std::uint64_t covered_count = 0;
    for (const CellRecord& cell : get_cells(entry)) {
      tested_count += cell.tested_count;
      correct_count += cell.correct_count;
      covered_count += cell.covered_count;
    }
    entry.score = entry.accuracy = compute_ratio(correct_count, tested_count);
    entry.coverage = compute_ratio(covered_count, entry.is_imported() ? 0 : tested_count);
    entries_.push_back(entry);
  }
  if (get_metric().is_accuracy()) return;
  parallel_for(entries_.size(), [&](std::size_t index) {
    Entry& entry = entries_[index];
    if (entry.has_every_prediction()) entry.score = get_metric().compute(compute_scores(entry));
  });
}

void TaskView::link_ablations() {
  Entries full_configs;
  for (const Entry& entry : entries_) {
    if (entry.is_full()) full_configs.push_back(&entry);
  }
  std::ranges::sort(full_configs, {}, get_setting_name);
  for (Entry& entry : entries_) {
    if (!entry.is_ablation()) continue;
    const auto match =
        std::ranges::equal_range(full_configs, get_setting_name(&entry), {}, get_setting_name);
    if (!match.empty()) entry.full_config = match.front();
  }
}

void TaskView::rank_configs(const std::string& selector) {
  for (const std::size_t index : select_configs(get_candidates(), selector)) {
    (entries_[index].is_complete() ? ranking_ : unranked_entries_).push_back(&entries_[index]);
  }
  // Ties are ordered baselines first, and full configs before ablations.
  std::ranges::sort(ranking_, {}, [](const Entry* entry) {
    return std::tuple(entry->loss, !entry->is_baseline(), entry->is_ablation(), entry->index);
  });
}

bool TaskView::is_removed_from_grid() const {
  return !std::ranges::contains(entries_, ConfigOrigin::kGrid, &Entry::get_origin) &&
         std::ranges::contains(entries_, ConfigOrigin::kEarlierGrid, &Entry::get_origin);
}

Entries TaskView::list_top_configs(std::size_t max_count) const {
  Entries top_configs;
  for (const Entry* entry : ranking_) {
    if (top_configs.size() == max_count) break;
    // A dense axis has thousands of equivalent configs, whose outcomes are not worth caching.
    std::optional<Outcomes> outcomes;
    const auto is_equivalent = [&](const Entry* top_config) {
      if (top_config->score != entry->score) return false;
      if (!outcomes) outcomes.emplace(set_, read_predictions(*entry));
      const Agreement table = get_outcomes(*top_config)->count_agreement(*outcomes);
      return table.a_only + table.b_only == 0;
    };
    if (std::ranges::none_of(top_configs, is_equivalent)) top_configs.push_back(entry);
  }
  return top_configs;
}

const Entry* TaskView::find_best_full_config() const {
  const auto match = std::ranges::find_if(ranking_, &Entry::is_full_or_imported);
  return match == ranking_.end() ? nullptr : *match;
}

const Entry& TaskView::get_primary_entry() const {
  const Entry* full_config = find_best_full_config();
  return full_config != nullptr ? *full_config : *ranking_.front();
}

bool TaskView::has_match(const std::string& selector) const {
  return !select_configs(get_candidates(), selector).empty();
}

const Entry& TaskView::find_config(const std::string& selector) const {
  return entries_[select_unique_config(get_candidates(), selector)];
}

const Entry* TaskView::find_majority() const {
  const auto match = std::ranges::find_if(entries_, [](const Entry& entry) {
    return entry.get_name() == "majority" && entry.is_complete();
  });
  return match == entries_.end() ? nullptr : &*match;
}

Predictions TaskView::read_predictions(const Entry& entry) const {
  Predictions predictions;
  for (std::uint32_t repeat = 0; repeat < get_record().repeat_count; ++repeat) {
    predictions.push_back(results_->read_predictions(get_ref(entry), repeat));
  }
  return predictions;
}

Scores TaskView::compute_scores(const Entry& entry) const {
  Scores pooled_scores(set_.instances);
  for (const auto& repeat : read_predictions(entry)) pooled_scores.add(repeat, set_.test_indices);
  return pooled_scores;
}

std::shared_ptr<const Outcomes> TaskView::get_outcomes(const Entry& entry) const {
  const auto read_outcomes = [&] {
    return std::make_shared<const Outcomes>(set_, read_predictions(entry));
  };
  if (cache_.empty()) return read_outcomes();
  CachedOutcomes& cache_entry = cache_[entry.index];
  std::call_once(cache_entry.read_flag, [&] { cache_entry.outcomes = read_outcomes(); });
  return cache_entry.outcomes;
}

TestedSide TaskView::get_tested_side(const Entry& entry, const Entry& other) const {
  constexpr double kScoreTolerance = 1e-12;
  const bool is_replaced = entry.is_majority() && !other.is_majority() &&
                           get_metric().to_loss(constant_.score) < entry.loss - kScoreTolerance;
  return is_replaced ? constant_ : TestedSide{get_outcomes(entry), entry.score};
}

double TaskView::estimate_best_score() const {
  Entries candidates = ranking_;
  std::ranges::sort(candidates, {}, &Entry::index);
  const auto best_index = std::ranges::find(candidates, ranking_.front()) - candidates.begin();
  return set_.get_bootstrap().estimate_best_score(
      candidates.size(), best_index, [&](std::size_t candidate) {
        return get_outcomes(*candidates[candidate])->compute_sums(set_.get_blocks());
      });
}

std::uint32_t find_task_index(const Results& results, const std::string& name) {
  if (name.empty() && results.get_tasks().size() == 1) return 0;
  std::vector<std::string> names;
  for (const TaskRecord& task : results.get_tasks()) {
    if (task.name == name) return narrow<std::uint32_t>(names.size());
    names.push_back(task.name);
  }
  const std::string hint = suggest_name(name, names);
  if (!name.empty()) throw InputError(std::format(R"(unknown task "{}" ({}))", name, hint));
  throw InputError(
      std::format("the file has {} tasks; name one with --task ({})", names.size(), hint));
}

}  // namespace foldgrid::analysis
