#include "store/config_records.hpp"

#include <algorithm>
#include <ranges>

namespace foldgrid {

void ConfigRecords::add(const ConfigName& name, ConfigOrigin origin,
                        std::span<const TypeId> types) {
  const auto parameter_names = name.parameters | std::views::transform(&NamedParameter::name);
  const auto schema = std::ranges::find_if(schemas_, [&](const Schema& candidate) {
    return candidate.learner == name.learner &&
           std::ranges::equal(candidate.parameter_names, parameter_names);
  });
  schema_indices_.push_back(narrow<std::uint16_t>(schema - schemas_.begin()));
  if (schema == schemas_.end()) {
    schemas_.emplace_back(name.learner, std::ranges::to<std::vector>(parameter_names));
  }

  const auto add_field = [&](std::string_view text) {
    fields_.items.append_range(text.substr(0, text.find('\0')));
    fields_.items.push_back('\0');
  };
  add_field(name.text);
  add_field(name.features);
  for (const NamedParameter& parameter : name.parameters) add_field(parameter.value);
  fields_.end_row();
  types_.add_row(types);
  origins_.push_back(origin);
}

void ConfigRecords::mark_as_earlier_grid() {
  std::ranges::replace(origins_, ConfigOrigin::kGrid, ConfigOrigin::kEarlierGrid);
}

ConfigName ConfigRecords::get_name(std::size_t index) const {
  ConfigName name{.text = std::string(get_text(index)),
                  .learner = std::string(get_learner(index)),
                  .features = std::string(get_features(index))};
  for (const auto [i, key] : std::views::enumerate(get_parameter_names(index))) {
    name.parameters.push_back({key, std::string(get_parameter_value(index, i))});
  }
  return name;
}

std::string_view ConfigRecords::get_field(std::size_t index, std::size_t field_index) const {
  std::string_view field(fields_[index].data());
  for (; field_index > 0; --field_index) field = field.end() + 1;
  return field;
}

}  // namespace foldgrid
