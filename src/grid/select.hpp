#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "grid/grid.hpp"

namespace foldgrid {

/// A config name and the feature types that it denotes.
struct ConfigCandidate {
  ConfigName name;
  /// Ascending indices into `type_names`, which are all those of its task, ascending.
  std::span<const TypeId> types;
  std::span<const std::string> type_names;
};

/// A sequence of configs that are expanded on demand.
struct ConfigCandidates {
  std::size_t count = 0;
  std::function<ConfigCandidate(std::size_t)> get_candidate;
};

/// The indices of the configs that match every comma-separated term (`svm,c=0.10`; numbers compare
/// by value, and `features=-a` by the set, whatever its name). Empty `terms` match all.
std::vector<std::size_t> select_configs(const ConfigCandidates& configs, std::string_view terms);

/// The index of the only config that matches `terms`. Of several matches, prefers the one whose
/// name has no other keys. Otherwise throws an InputError that lists candidates.
std::size_t select_unique_config(const ConfigCandidates& configs, std::string_view terms);

}  // namespace foldgrid
