#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "learn/config.hpp"
#include "learn/decision_list/beta_priors.hpp"
#include "learn/decision_list/counts.hpp"
#include "learn/decision_list/type_priorities.hpp"

namespace foldgrid::lists {

struct Ordering;

/// The parameters that decide the order of a fold's rules.
struct ListSettings {
  const Ordering* ordering = nullptr;
  std::uint32_t min_count = 1;
  bool is_tier_by_probability = false;
  /// The config's `type_order` or `type_weights`.
  std::map<std::string, double> by_type;
  double alpha = 0;

  auto operator<=>(const ListSettings&) const = default;
};

ListSettings make_list_settings(const Config& config);

/// One type's counts on the selected fold, and the statistics that orderings cache for them.
struct TypeStatistics {
  TypeStatistics(const TaskCounts& task, const Holdout& holdout) : counts(task, holdout) {}

  /// Updates the counts for the fold that the Holdout has selected.
  void subtract_fold();

  FoldCounts counts;
  TypePrecision precision;
  std::optional<LeaveOneOut> leave_one_out;
  std::optional<BetaPriors> priors;
};

/// An ordering's input. It covers a single type, so one order serves every ablation.
struct TypeView {
  const ListSettings& settings;
  TypeStatistics& statistics;
  /// The type's entry in `settings.by_type`.
  std::optional<double> table_value;
};

/// Rules are sorted by descending priority of their type, then by descending score.
struct Ordering {
  std::string_view name;
  double (*compute_score)(const TypeView&, const RuleCounts&) = nullptr;
  /// Rules that score less than the default rule are removed. Null keeps them all.
  double (*compute_default_score)(const ListSettings&, const RuleCounts&) = nullptr;
  /// Types with equal priority to nine decimals form a tier. Null puts all types in one tier.
  double (*compute_priority)(const TypeView&) = nullptr;
  /// The parameter that fills `ListSettings::by_type`. Without one, a priority is a precision, and
  /// is stored with the results.
  std::string_view type_table;
  /// Whether each fold costs a pass over its training instances.
  bool needs_training_pass = false;
};

/// The first is the default.
std::span<const Ordering> get_orderings();

std::vector<ParameterSpec> make_parameter_specs();

}  // namespace foldgrid::lists
