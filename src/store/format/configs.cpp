#include <algorithm>
#include <format>
#include <ranges>

#include "store/format/format.hpp"
#include "store/hdf5/table.hpp"

namespace foldgrid::results_format {
namespace {

/// Returns one digit per type of the task: 1 if `types` contains it, else 0.
std::string encode_type_mask(std::span<const TypeId> types, std::size_t type_count) {
  std::string mask(type_count, '0');
  for (const TypeId type : types) mask[to_index(type)] = '1';
  return mask;
}

std::vector<TypeId> decode_type_mask(const std::string& mask, std::size_t type_count) {
  if (mask.size() != type_count) {
    throw CorruptDataError(
        std::format("type mask has {} digits, expected {}", mask.size(), type_count));
  }
  std::vector<TypeId> types;
  types.reserve(std::ranges::count(mask, '1'));
  for (std::size_t type = 0; type < mask.size(); ++type) {
    if (mask[type] == '1') types.push_back(narrow<TypeId>(type));
  }
  return types;
}

void write_parameters(const h5::Handle& group, const ConfigRecords& configs) {
  std::vector<std::uint32_t> first_rows{0};
  for (std::size_t config = 0; config < configs.size(); ++config) {
    first_rows.push_back(
        narrow<std::uint32_t>(first_rows.back() + configs.get_parameter_names(config).size()));
  }
  const auto find_config = [&](std::size_t row) -> std::size_t {
    return std::ranges::upper_bound(first_rows, row) - first_rows.begin() - 1;
  };
  h5::TableWriter(first_rows.back())
      .add_integers("config", find_config)
      .add_texts("name",
                 [&](std::size_t row) -> std::string_view {
                   const std::size_t config = find_config(row);
                   return configs.get_parameter_names(config)[row - first_rows[config]];
                 })
      .add_texts("value",
                 [&](std::size_t row) {
                   const std::size_t config = find_config(row);
                   return configs.get_parameter_value(config, row - first_rows[config]);
                 })
      .write(group, "parameters");
}

}  // namespace

void write_configs(const h5::Handle& group, const TaskRecord& task, const TaskMetadata& metadata) {
  const ConfigRecords& configs = task.configs;
  h5::write_texts(group, "types", task.type_names);
  std::string mask;
  h5::TableWriter(configs.size())
      .add_texts("name", [&](std::size_t i) { return configs.get_text(i); })
      .add_texts("learner", [&](std::size_t i) { return configs.get_learner(i); })
      .add_texts("features", [&](std::size_t i) { return configs.get_features(i); })
      .add_texts("types",
                 [&](std::size_t i) -> std::string_view {
                   return mask = encode_type_mask(configs.get_types(i), task.type_names.size());
                 })
      .add_integers("origin", [&](std::size_t i) { return to_index(configs.get_origin(i)); })
      .add_digests("key", [&](std::size_t i) { return metadata.config_keys[i]; })
      .write(group, "configs");
  write_parameters(group, configs);

  const std::vector hashes(std::from_range, metadata.definition_hashes);
  h5::TableWriter(hashes.size())
      .add_texts("word", [&](std::size_t i) -> std::string_view { return hashes[i].first; })
      .add_digests("hash", [&](std::size_t i) { return hashes[i].second; })
      .write(group, "meanings");
}

void read_configs(const h5::Handle& group, TaskRecord& task, TaskMetadata& metadata) {
  task.type_names = h5::read_texts(group, "types");
  // Both tables are sorted by config, so they are joined in one pass.
  auto parameter_rows = h5::read_rows(group, "parameters", {"config", "name", "value"});
  auto next_row = parameter_rows.begin();
  const auto columns = {"name", "learner", "features", "types", "origin", "key"};
  for (h5::TableRow& row : h5::read_rows(group, "configs", columns)) {
    ConfigName name{
        .text = row.read_text(), .learner = row.read_text(), .features = row.read_text()};
    for (; next_row != parameter_rows.end(); ++next_row) {
      h5::TableRow parameter = *next_row;
      if (parameter.read_index() != task.configs.size()) break;
      name.parameters.push_back({parameter.read_text(), parameter.read_text()});
    }
    const std::vector<TypeId> types = decode_type_mask(row.read_text(), task.type_names.size());
    const auto origin = row.read_index<ConfigOrigin>(to_index(ConfigOrigin::kImported) + 1);
    task.configs.add(name, origin, types);
    metadata.config_keys.push_back(row.read_digest());
  }
  if (next_row != parameter_rows.end()) {
    throw CorruptDataError("table \"parameters\" has an unknown or unsorted config index");
  }
  for (h5::TableRow& row : h5::read_rows(group, "meanings", {"word", "hash"})) {
    metadata.definition_hashes.insert({row.read_text(), row.read_digest()});
  }
}

}  // namespace foldgrid::results_format
