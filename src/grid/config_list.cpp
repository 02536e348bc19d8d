#include "grid/config_list.hpp"

#include <algorithm>

#include "grid/axis.hpp"

namespace foldgrid {

const Learner& SettingList::get_learner(std::size_t setting) const {
  return get_learners()[static_cast<std::size_t>(rows[setting].front())];
}

Parameters SettingList::get_parameters(std::size_t setting) const {
  Parameters parameters;
  auto code = rows[setting].begin();
  for (const ParameterSpec& spec : get_learner(setting).parameters) {
    if (spec.is_applicable(parameters)) parameters.emplace(spec.name, decode_value(spec, *++code));
  }
  return parameters;
}

ParameterValue SettingList::decode_value(const ParameterSpec& spec, double code) const {
  return spec.is_numeric() ? ParameterValue(code) : symbols[static_cast<std::size_t>(code)];
}

Config ConfigList::operator[](std::size_t config) const {
  return {std::string(get_learner(config).name), settings.get_parameters(rows[config].setting),
          get_feature_set(config).types};
}

ConfigName ConfigList::make_name(std::size_t config) const {
  const Learner& learner = get_learner(config);
  ConfigName name{.text = std::string(learner.name),
                  .learner = std::string(learner.name),
                  .features = get_feature_set(config).name};
  for (const auto& [key, value] : settings.get_parameters(rows[config].setting)) {
    const auto spec = std::ranges::find(learner.parameters, key, &ParameterSpec::name);
    name.parameters.push_back({key, format_parameter_value(value)});
    if (spec->is_always_named || value != spec->default_value) {
      name.text += ',' + key + '=' + name.parameters.back().value;
    }
  }
  if (learner.needs_evidence) name.text += ",features=" + name.features;
  return name;
}

std::size_t ConfigList::count_configs(const Learner& learner) const {
  return std::ranges::count_if(
      rows, [&](const Row& row) { return &settings.get_learner(row.setting) == &learner; });
}

}  // namespace foldgrid
