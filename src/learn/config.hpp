#pragma once

#include <compare>
#include <functional>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "core/ids.hpp"

namespace foldgrid {

/// A named number per feature type: for `type_weights` its weight, and for `type_order` its tier,
/// 0 being the first. Types that the user did not name are absent.
struct TypeTable {
  std::string name;
  std::map<std::string, double> by_type;

  auto operator<=>(const TypeTable&) const = default;
};

using ParameterValue = std::variant<bool, double, std::string, TypeTable>;

/// Every parameter that applies to a config, defaults included.
using Parameters = std::map<std::string, ParameterValue, std::less<>>;

/// A learner, its parameters and a set of feature types.
struct Config {
  std::string learner;
  Parameters parameters;
  /// Ascending.
  std::vector<TypeId> types;

  template <class Value>
  [[nodiscard]] const Value& get(const std::string& name) const {
    return std::get<Value>(parameters.at(name));
  }
};

enum class ParameterKind {
  kFlag,
  kChoice,
  /// The name of one of the task's labels.
  kLabel,
  /// A number from `min_value` to `max_value`, both included.
  kNumber,
  kInteger,
  kTypeOrder,
  kTypeWeights,
};

/// The values that a learner accepts for one key of `[[model]]`.
struct ParameterSpec {
  std::string name;
  ParameterKind kind = ParameterKind::kNumber;
  /// Labels and type tables have no default: they must be given wherever they apply.
  ParameterValue default_value;
  std::vector<std::string> choices;
  double min_value = 0;
  double max_value = 0;
  /// Whether config names include the parameter even at its default value.
  bool is_always_named = false;
  /// Whether the parameter has an effect, given the preceding ones; null means always. One without
  /// an effect is omitted from the config, so that it creates no duplicate configs.
  bool (*condition)(const Parameters&) = nullptr;

  [[nodiscard]] bool is_applicable(const Parameters& preceding_parameters) const {
    return condition == nullptr || condition(preceding_parameters);
  }
  [[nodiscard]] bool is_numeric() const {
    return kind == ParameterKind::kNumber || kind == ParameterKind::kInteger;
  }
  [[nodiscard]] bool has_default() const {
    return kind != ParameterKind::kLabel && kind != ParameterKind::kTypeOrder &&
           kind != ParameterKind::kTypeWeights;
  }
};

}  // namespace foldgrid
