#pragma once

#include <functional>
#include <string>

#include "metric/scores.hpp"

namespace foldgrid {

/// A score from 0 to 1 by which configs are ranked and tested: a row of `list_metrics`.
struct Metric {
  enum class Direction : std::uint8_t { kHigherIsBetter, kLowerIsBetter };
  /// What the bootstrap and the permutation test sum over each instance or group.
  enum class Resampling : std::uint8_t {
    /// The counts of each label. Valid for any `compute` that does not read partial credit.
    kLabelCounts,
    /// One error bit per prediction, which also permits exact tests. For accuracy only.
    kErrorBits,
    /// 1 minus each prediction's credit under `scoring_index`. For partial credit only.
    kLostCredit,
  };

  /// The value of `--metric`, and the column name in CSV and JSON.
  std::string key;
  /// The name in report text.
  std::string name;
  Direction direction = Direction::kHigherIsBetter;
  std::function<double(const Scores&)> compute;
  Resampling resampling = Resampling::kLabelCounts;
  std::size_t scoring_index = 0;

  [[nodiscard]] bool is_accuracy() const { return resampling == Resampling::kErrorBits; }
  [[nodiscard]] bool is_macro_f1() const { return key == "macro_f1"; }
  [[nodiscard]] bool is_higher_better() const { return direction == Direction::kHigherIsBetter; }
  /// Sets the sign of a score, or of a difference of scores, so that lower is better.
  [[nodiscard]] double to_loss(double value) const { return is_higher_better() ? -value : value; }
};

/// The table of metrics, accuracy first, followed by one row for each of `instances.scorings`.
std::vector<Metric> list_metrics(const Instances& instances);

/// The metric whose key is `name`, ignoring case and `-` versus `_`; `fine` is an alias of
/// `accuracy`. Otherwise throws an InputError that names `task`.
Metric find_metric(const Instances& instances, const std::string& name, const std::string& task);

}  // namespace foldgrid
