#include "store/keys.hpp"

#include <variant>

#include "feature/fold_transform.hpp"

namespace foldgrid {
namespace {

/// Only the table's entries for the config's types affect the key.
void add_table_to_key(Hasher& hasher, const TypeTable& table, const Config& config,
                      const Dataset& dataset) {
  for (const TypeId type : config.types) {
    const auto entry = table.by_type.find(dataset.types[to_index(type)].name);
    hasher.add(entry != table.by_type.end());
    if (entry != table.by_type.end()) hasher.add(entry->second);
  }
}

Digest get_evidence_digest(const Dataset& dataset, TypeId type, double train_share) {
  const TypeEvidence& evidence = dataset.types[to_index(type)];
  return needs_refit(dataset, type, train_share) ? evidence.unfitted_digest : evidence.digest;
}

Digest hash_table_definition(const TypeTable& table) {
  Hasher hasher;
  for (const auto& [type, value] : table.by_type) hasher.add(type).add(value);
  return hasher.get_digest();
}

Digest hash_type_names(std::span<const TypeId> types, const Dataset& dataset) {
  Hasher hasher;
  for (const TypeId type : types) hasher.add(dataset.types[to_index(type)].name);
  return hasher.get_digest();
}

}  // namespace

std::vector<Digest> compute_repeat_keys(const Dataset& dataset) {
  Hasher task_hasher;
  task_hasher.add(dataset.label_names).add(dataset.gold).add(dataset.parts);
  task_hasher.add(dataset.folds.seed).add(dataset.folds.count);
  if (dataset.folds.is_rebalanced) task_hasher.add("rebalanced");
  std::vector<Digest> keys(dataset.folds.get_repeat_count());
  for (std::uint32_t repeat = 0; repeat < keys.size(); ++repeat) {
    keys[repeat] =
        Hasher(task_hasher).add(repeat).add(dataset.folds.assignments[repeat]).get_digest();
  }
  return keys;
}

Digest compute_config_key(const Config& config, const Dataset& dataset) {
  Hasher hasher;
  hasher.add(config.learner).add(find_learner(config.learner)->version);
  for (const auto& [name, value] : config.parameters) {
    hasher.add(name);
    std::visit(
        [&]<class Value>(const Value& parameter) {
          if constexpr (std::is_same_v<Value, TypeTable>) {
            add_table_to_key(hasher, parameter, config, dataset);
          } else {
            hasher.add(parameter);
          }
        },
        value);
  }
  std::vector<Digest> evidence;
  evidence.reserve(config.types.size());
  for (const TypeId type : config.types) {
    evidence.push_back(get_evidence_digest(dataset, type, config.get<double>("train_share")));
  }
  return hasher.add(evidence).get_digest();
}

DefinitionHashes compute_definition_hashes(const GridTask& task, const Dataset& dataset) {
  DefinitionHashes hashes;
  for (const Learner& learner : get_learners()) {
    hashes[make_learner_term(learner.name)] = Hasher().add(learner.version).get_digest();
  }
  for (std::size_t type = 0; type < dataset.types.size(); ++type) {
    hashes[make_type_term(dataset.types[type].name)] =
        get_evidence_digest(dataset, narrow<TypeId>(type), 1);
  }
  for (const FeatureSet& feature_set : task.configs.feature_sets) {
    hashes[make_features_term(feature_set.name)] = hash_type_names(feature_set.types, dataset);
  }
  const SettingList& settings = task.configs.settings;
  for (std::size_t setting = 0; setting < settings.rows.size(); ++setting) {
    for (const auto& [name, value] : settings.get_parameters(setting)) {
      if (const auto* table = std::get_if<TypeTable>(&value)) {
        hashes[name + "=" + table->name] = hash_table_definition(*table);
      }
    }
  }
  return hashes;
}

std::vector<std::string> list_config_terms(const ConfigName& name, std::span<const TypeId> types,
                                           const std::vector<std::string>& type_names) {
  std::vector<std::string> terms{make_learner_term(name.learner),
                                 make_features_term(name.features)};
  for (const NamedParameter& parameter : name.parameters) {
    terms.push_back(parameter.name + "=" + parameter.value);
  }
  for (const TypeId type : types) terms.push_back(make_type_term(type_names[to_index(type)]));
  return terms;
}

}  // namespace foldgrid
