#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "feature/features.hpp"
#include "grid/entry.hpp"

namespace foldgrid {

struct NamedTypeSet {
  /// Type names, which may belong to any task.
  std::set<std::string> types;
  Location location;
};

/// The feature sets to run in addition to `all`.
struct Ablation {
  /// The values of `mode`, without "none".
  std::set<std::string> modes;
  std::map<std::string, NamedTypeSet> sets;
};

/// `entry` is a table of `mode` and `sets`, or only the modes. `type_names` must be sorted.
Ablation read_ablation(const GridEntry& entry, std::span<const std::string> type_names);

/// An upper bound on the number of feature sets, computed without enumerating them.
double count_feature_sets(const Ablation& ablation, std::size_t type_count);

struct FeatureSet {
  /// `all`, `-a|b`, `only:a` or a set's name.
  std::string name;
  std::vector<TypeId> types;
};

/// The feature sets of one task.
struct FeatureSets {
  /// Distinct and not empty: `all`, the named sets, then by mode. A set that arises in several ways
  /// is named after the first of them in that order.
  std::vector<FeatureSet> sets;
  /// Per ablation, indices into `sets`.
  std::vector<std::vector<std::size_t>> ablation_sets;
};

FeatureSets list_feature_sets(std::span<const Ablation> ablations, std::span<const TypeSpec> types);

}  // namespace foldgrid
