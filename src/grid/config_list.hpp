#pragma once

#include <cstdint>
#include <vector>

#include "core/ragged.hpp"
#include "grid/ablation.hpp"
#include "grid/config_name.hpp"
#include "learn/learner.hpp"

namespace foldgrid {

/// Learners with their parameter values, encoded as one row of numbers per setting.
struct SettingList {
  /// The values that are not numbers, ascending.
  std::vector<ParameterValue> symbols;
  /// An index into `get_learners()`, then one code per applicable parameter: the value itself if
  /// numeric, else an index into `symbols`.
  RaggedArray<double> rows;

  [[nodiscard]] const Learner& get_learner(std::size_t setting) const;
  [[nodiscard]] Parameters get_parameters(std::size_t setting) const;
  [[nodiscard]] ParameterValue decode_value(const ParameterSpec& spec, double code) const;
};

/// The configs of a task. A grid may have millions, so each is expanded only on demand.
struct ConfigList {
  struct Row {
    std::uint32_t setting = 0;
    std::uint32_t feature_set = 0;
    /// The line number of its `[[model]]`.
    std::uint32_t line = 0;
  };

  SettingList settings;
  /// The feature set of a baseline has an empty name and no types.
  std::vector<FeatureSet> feature_sets;
  std::vector<Row> rows;

  [[nodiscard]] std::size_t size() const { return rows.size(); }
  [[nodiscard]] Config operator[](std::size_t config) const;
  [[nodiscard]] ConfigName make_name(std::size_t config) const;
  [[nodiscard]] const Learner& get_learner(std::size_t config) const {
    return settings.get_learner(rows[config].setting);
  }
  [[nodiscard]] const FeatureSet& get_feature_set(std::size_t config) const {
    return feature_sets[rows[config].feature_set];
  }
  [[nodiscard]] std::size_t count_configs(const Learner& learner) const;
};

}  // namespace foldgrid
