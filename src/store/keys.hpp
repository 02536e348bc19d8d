#pragma once

#include <map>
#include <string>
#include <vector>

#include "feature/dataset.hpp"
#include "store/records.hpp"

/// A cell's key consists of a repeat key and a config key. Together they hash everything that its
/// predictions depend on, and nothing else.
namespace foldgrid {

/// Hashes the gold labels, the parts, the seed and each repeat's folds.
std::vector<Digest> compute_repeat_keys(const Dataset& dataset);

/// Hashes the learner and its version, the parameters, and the evidence of the config's types.
Digest compute_config_key(const Config& config, const Dataset& dataset);

/// Combines the parts of a cell's key.
inline Digest compute_cell_key(Digest repeat_key, Digest config_key, FoldId fold) {
  return Hasher().add(repeat_key).add(config_key).add(fold).get_digest();
}

/// A config name consists of terms, such as "learner=svm", "features=lexical", "type=a" and
/// "type_order=paper". This maps each term to the hash of its definition.
using DefinitionHashes = std::map<std::string, Digest>;

/// Covers every learner, and the terms that `task` defines.
DefinitionHashes compute_definition_hashes(const GridTask& task, const Dataset& dataset);

/// Returns the terms of `name`, and one for each of `types`.
std::vector<std::string> list_config_terms(const ConfigName& name, std::span<const TypeId> types,
                                           const std::vector<std::string>& type_names);

inline std::string make_type_term(const std::string& name) { return "type=" + name; }
inline std::string make_features_term(const std::string& name) { return "features=" + name; }
inline std::string make_learner_term(std::string_view name) {
  return "learner=" + std::string(name);
}

}  // namespace foldgrid
