#pragma once

#include <string>
#include <vector>

namespace foldgrid {

struct NamedParameter {
  std::string name;
  /// Formatted as in a config name.
  std::string value;

  bool operator==(const NamedParameter&) const = default;
};

/// The textual form of a config, which reports print and selection terms match.
struct ConfigName {
  /// `svm,c=0.1,features=all`
  std::string text;
  std::string learner;
  /// Every parameter that applies, defaults included, in alphabetical order.
  std::vector<NamedParameter> parameters;
  /// `all`, `-a|b`, `only:a` or a set's name; empty for a baseline.
  std::string features;

  bool operator==(const ConfigName&) const = default;
};

}  // namespace foldgrid
