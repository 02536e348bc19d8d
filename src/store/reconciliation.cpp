#include "store/reconciliation.hpp"

#include <algorithm>
#include <format>
#include <numeric>
#include <ranges>

#include "store/keys.hpp"

namespace foldgrid {
namespace {

/// A sorted index of configs by `get_key`, which takes four bytes per config.
template <class GetKey>
class ConfigIndex {
 public:
  ConfigIndex(std::size_t config_count, GetKey get_key) : order_(config_count), get_key_(get_key) {
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(order_, {}, get_key_);
  }

  /// Returns the first config with `key`, or kNoConfig.
  [[nodiscard]] std::uint32_t find(const std::invoke_result_t<GetKey, std::uint32_t>& key) const {
    const auto match = std::ranges::lower_bound(order_, key, {}, get_key_);
    return match != order_.end() && get_key_(*match) == key ? *match : kNoConfig;
  }

 private:
  std::vector<std::uint32_t> order_;
  GetKey get_key_;
};

/// Determines, for one task, the stored row that each staged row reuses.
class TaskReconciler {
 public:
  TaskReconciler(StagedTask& staged_task, const Snapshot& snapshot, std::uint32_t task_index,
                 Reconciliation& result)
      : staged_task_(staged_task), snapshot_(snapshot), task_index_(task_index), result_(result) {
    const auto& new_keys = staged_task.metadata.repeat_keys;
    has_same_key_.assign_range(
        std::views::zip_transform(std::equal_to(), old_metadata_.repeat_keys, new_keys));
  }

  void reconcile() && {
    report_data_changes();
    report_definition_changes();
    match_grid_configs();
    retain_earlier_configs();
    retain_imports();
    for (std::size_t row = 0; row < is_row_reused_.size(); ++row) {
      if (is_row_reused_[row]) continue;
      result_.dropped_cell_count +=
          count_stored_cells(row / old_task_.repeat_count, row % old_task_.repeat_count);
    }
    copy_stored_cells(staged_task_, snapshot_, task_index_, std::move(sources_));
  }

 private:
  void report_change(const std::string& change) {
    result_.changes.push_back(std::format("task \"{}\": {}", staged_task_.record.name, change));
  }

  void report_configs(std::size_t count, std::string_view change) {
    if (count == 0) return;
    report_change(std::format("{} config{} {}", count, count == 1 ? "" : "s", change));
  }

  [[nodiscard]] std::size_t count_stored_cells(std::size_t config, std::size_t repeat) const {
    const auto cells = get_row_cells(old_task_, old_metadata_, config, repeat);
    return cells.size() - CellStateCounts().add(cells).missing_count;
  }

  [[nodiscard]] bool has_cells(std::size_t config, const std::vector<bool>& repeat_mask) const {
    for (std::size_t repeat = 0; repeat < repeat_mask.size(); ++repeat) {
      if (repeat_mask[repeat] && count_stored_cells(config, repeat) > 0) return true;
    }
    return false;
  }

  /// Makes the next staged config reuse the repeats in `repeat_mask` of the stored `config`.
  void reuse_rows(std::uint32_t config, const std::vector<bool>& repeat_mask) {
    for (std::size_t repeat = 0; repeat < staged_task_.record.repeat_count; ++repeat) {
      const bool is_reused =
          config != kNoConfig && repeat < repeat_mask.size() && repeat_mask[repeat];
      sources_.push_back(is_reused ? config : kNoConfig);
      if (is_reused) is_row_reused_[std::size_t{config} * old_task_.repeat_count + repeat] = true;
    }
  }

  void report_data_changes() {
    if (old_metadata_.seed != staged_task_.metadata.seed) {
      report_change("the seed changed");
    } else if (std::ranges::contains(has_same_key_, false)) {
      report_change("its instances, labels or folds changed");
    }
    if (old_task_.repeat_count != staged_task_.record.repeat_count) {
      report_change(std::format("repeats went from {} to {}", old_task_.repeat_count,
                                staged_task_.record.repeat_count));
    }
  }

  [[nodiscard]] bool is_term_redefined(const std::string& term) const {
    return old_hashes_.contains(term) && new_hashes_.contains(term) &&
           old_hashes_.at(term) != new_hashes_.at(term);
  }

  void report_definition_changes() {
    const std::vector<std::string>& types = staged_task_.record.type_names;
    for (const std::string& type : old_task_.type_names) {
      if (!std::ranges::binary_search(types, type)) {
        report_change(std::format("feature type \"{}\" was removed", type));
      } else if (has_same_key_[0] && is_term_redefined(make_type_term(type))) {
        report_change(std::format("feature type \"{}\" changed", type));
      }
    }
    for (const std::string& type : types) {
      if (!std::ranges::binary_search(old_task_.type_names, type)) {
        report_change(std::format("feature type \"{}\" is new", type));
      }
    }
    for (const std::string& term : std::views::keys(new_hashes_)) {
      const bool is_implied_by_types =
          term.starts_with(make_type_term("")) ||
          (term.starts_with(make_features_term("")) && types != old_task_.type_names);
      if (is_implied_by_types || !is_term_redefined(term)) continue;
      report_change(term.starts_with(make_learner_term(""))
                        ? std::format("{} has another version in this foldgrid", term)
                        : std::format("the definition of {} changed", term));
    }
  }

  /// Matches by key, so a renamed config keeps its cells. Among equal keys, the same name wins.
  void match_grid_configs() {
    const ConfigIndex name_index(
        old_configs_.size(), [&](std::uint32_t config) { return old_configs_.get_text(config); });
    const ConfigIndex key_index(old_configs_.size(), [&](std::uint32_t config) {
      const bool has_key = old_configs_.get_origin(config) != ConfigOrigin::kImported;
      return has_key ? std::optional(old_metadata_.config_keys[config]) : std::nullopt;
    });
    std::size_t added_count = 0;
    std::size_t restored_count = 0;
    for (std::uint32_t config = 0; config < new_configs_.size(); ++config) {
      const Digest key = staged_task_.metadata.config_keys[config];
      std::uint32_t source = key_index.find(key);
      const std::uint32_t same_name_index = name_index.find(new_configs_.get_text(config));
      if (same_name_index != kNoConfig) {
        is_name_in_grid_[same_name_index] = true;
        if (old_metadata_.config_keys[same_name_index] == key) source = same_name_index;
      } else if (source == kNoConfig) {
        ++added_count;
      }
      reuse_rows(source, has_same_key_);
      if (source == kNoConfig) continue;
      new_indices_[source] = config;
      if (old_configs_.get_origin(source) == ConfigOrigin::kEarlierGrid) ++restored_count;
    }
    report_configs(added_count, "added");
    report_configs(restored_count, "back from an earlier grid");
  }

  /// Returns a stored config's types as ids of the staged task, or std::nullopt if one was removed.
  [[nodiscard]] std::optional<std::vector<TypeId>> remap_types(std::uint32_t config) const {
    const std::vector<std::string>& names = staged_task_.record.type_names;
    std::vector<TypeId> types;
    for (const TypeId type : old_configs_.get_types(config)) {
      const std::string& name = old_task_.type_names[to_index(type)];
      const auto match = std::ranges::lower_bound(names, name);
      if (match == names.end() || *match != name) return std::nullopt;
      types.push_back(narrow<TypeId>(match - names.begin()));
    }
    return types;
  }

  [[nodiscard]] bool is_name_still_valid(std::uint32_t config) const {
    const ConfigName name = old_configs_.get_name(config);
    const std::string& features = name.features;
    // "all", "-a" and pattern sets denote different types after a type is added or removed.
    const bool is_same_set = features.starts_with("only:") ||
                             grid_terms_.contains(make_features_term(features)) ||
                             staged_task_.record.type_names == old_task_.type_names;
    const auto terms =
        list_config_terms(name, old_configs_.get_types(config), old_task_.type_names);
    return is_same_set &&
           std::ranges::none_of(terms, [&](auto& term) { return is_term_redefined(term); });
  }

  [[nodiscard]] bool is_config_renamed(std::uint32_t config,
                                       const std::vector<TypeId>& types) const {
    const std::uint32_t new_index = new_indices_[config];
    return new_index != kNoConfig && std::ranges::equal(new_configs_.get_types(new_index), types) &&
           new_configs_.get_name(new_index).parameters == old_configs_.get_name(config).parameters;
  }

  void retain_earlier_configs() {
    std::size_t removed_count = 0;
    std::size_t renamed_count = 0;
    for (std::uint32_t config = 0; config < old_configs_.size(); ++config) {
      const ConfigOrigin origin = old_configs_.get_origin(config);
      if (origin == ConfigOrigin::kImported || is_name_in_grid_[config]) continue;
      std::optional<std::vector<TypeId>> types = remap_types(config);
      if (!types || !has_cells(config, has_same_key_)) continue;
      if (is_config_renamed(config, *types)) {
        ++renamed_count;
      } else if (is_name_still_valid(config)) {
        append_config(config, ConfigOrigin::kEarlierGrid, *types, has_same_key_);
        if (origin == ConfigOrigin::kGrid) ++removed_count;
      }
    }
    report_configs(renamed_count, "renamed");
    report_configs(removed_count, "no longer in the grid, but kept in the file");
  }

  void append_config(std::uint32_t config, ConfigOrigin origin, std::span<const TypeId> types,
                     const std::vector<bool>& repeat_mask) {
    const ConfigName name = old_configs_.get_name(config);
    for (const std::string& term : list_config_terms(name, types, staged_task_.record.type_names)) {
      if (old_hashes_.contains(term)) new_hashes_.emplace(term, old_hashes_.at(term));
    }
    new_configs_.add(name, origin, types);
    staged_task_.metadata.config_keys.push_back(old_metadata_.config_keys[config]);
    reuse_rows(config, repeat_mask);
  }

  /// Returns a mask of the repeats whose ids, gold labels and folds are unchanged.
  [[nodiscard]] std::vector<bool> find_unchanged_repeats() const {
    const Instances& old_instances = snapshot_.get_instances(task_index_);
    const Instances& new_instances = *staged_task_.arrays.instances;
    const bool has_same_data =
        old_task_.fold_count == staged_task_.record.fold_count &&
        std::ranges::starts_with(old_instances.label_names, new_instances.label_names) &&
        old_instances.ids == new_instances.ids && old_instances.gold == new_instances.gold;
    if (!has_same_data) return {};
    return {std::from_range,
            std::views::zip_transform(std::equal_to(), snapshot_.get_folds(task_index_).assignments,
                                      staged_task_.arrays.folds->assignments)};
  }

  void retain_imports() {
    std::optional<std::vector<bool>> unchanged_mask;
    for (std::uint32_t config = 0; config < old_configs_.size(); ++config) {
      if (old_configs_.get_origin(config) != ConfigOrigin::kImported) continue;
      if (!unchanged_mask) unchanged_mask = find_unchanged_repeats();
      if (is_name_in_grid_[config] || !has_cells(config, *unchanged_mask)) {
        report_change(
            std::format("the imported \"{}\" was dropped: {}", old_configs_.get_text(config),
                        is_name_in_grid_[config] ? "a config of the grid has its name"
                                                 : "its ids, gold labels or folds have changed"));
        continue;
      }
      append_config(config, ConfigOrigin::kImported, {}, *unchanged_mask);
      staged_task_.metadata.label_names = old_metadata_.label_names;
    }
  }

  StagedTask& staged_task_;
  const Snapshot& snapshot_;
  std::uint32_t task_index_;
  Reconciliation& result_;
  const TaskRecord& old_task_ = snapshot_.get_catalog().tasks[task_index_];
  const TaskMetadata& old_metadata_ = snapshot_.get_catalog().metadata[task_index_];
  const ConfigRecords& old_configs_ = old_task_.configs;
  ConfigRecords& new_configs_ = staged_task_.record.configs;
  const DefinitionHashes& old_hashes_ = old_metadata_.definition_hashes;
  DefinitionHashes& new_hashes_ = staged_task_.metadata.definition_hashes;
  /// `new_hashes_` without the terms that retained configs add.
  DefinitionHashes grid_terms_ = new_hashes_;

  /// Per repeat that both tasks have.
  std::vector<bool> has_same_key_;
  /// Per stored row.
  std::vector<bool> is_row_reused_ =
      std::vector<bool>(old_configs_.size() * old_task_.repeat_count);
  /// Per stored config: the grid config that reuses its cells, and whether one has the same name.
  std::vector<std::uint32_t> new_indices_ = std::vector(old_configs_.size(), kNoConfig);
  std::vector<bool> is_name_in_grid_ = std::vector<bool>(old_configs_.size());
  /// The argument of `copy_stored_cells`.
  std::vector<std::uint32_t> sources_;
};

}  // namespace

void reuse_stored_cells(StagedTask& staged_task, const Snapshot& snapshot, std::uint32_t task_index,
                        Reconciliation& result) {
  TaskReconciler(staged_task, snapshot, task_index, result).reconcile();
}

}  // namespace foldgrid
