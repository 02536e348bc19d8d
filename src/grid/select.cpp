#include "grid/select.hpp"

#include <algorithm>
#include <format>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"

namespace foldgrid {
namespace {

/// `key=value`; a term without "=" has the key "learner".
struct SelectTerm {
  std::string_view key;
  std::string_view value;
};

std::vector<SelectTerm> parse_select_terms(std::string_view text) {
  std::vector<SelectTerm> terms;
  for (const std::string_view token : split(text, ',')) {
    if (const std::size_t index = token.find('='); index != token.npos) {
      terms.push_back({trim(token.substr(0, index)), trim(token.substr(index + 1))});
    } else if (!trim(token).empty()) {
      terms.push_back({"learner", trim(token)});
    }
  }
  return terms;
}

/// Whether `features` is a `-a|b` or an `only:a|b` that denotes exactly the types of `config`.
/// Equal sets are merged into one config, which has only one of their names.
bool matches_type_set(std::string_view features, const ConfigCandidate& config) {
  constexpr std::string_view kOnlyPrefix = "only:";
  const bool is_inclusion = features.starts_with(kOnlyPrefix);
  if (config.types.empty() || (!is_inclusion && !features.starts_with('-'))) return false;
  std::set<TypeId> named_types;
  for (const std::string_view name :
       split(features.substr(is_inclusion ? kOnlyPrefix.size() : 1), '|')) {
    const auto name_it = std::ranges::lower_bound(config.type_names, name);
    if (name_it == config.type_names.end() || *name_it != name) return false;
    const auto type = narrow<TypeId>(name_it - config.type_names.begin());
    if (std::ranges::binary_search(config.types, type) != is_inclusion) return false;
    named_types.insert(type);
  }
  return config.types.size() ==
         (is_inclusion ? named_types.size() : config.type_names.size() - named_types.size());
}

bool is_equal_term(const SelectTerm& term, const SelectTerm& config_term) {
  if (term.key != config_term.key) return false;
  if (term.value == config_term.value) return true;
  const auto number = parse_number(term.value);
  return term.key != "features" && number && number == parse_number(config_term.value);
}

bool matches_term(const SelectTerm& term, const ConfigCandidate& config) {
  const ConfigName& name = config.name;
  if (term.key == "features" && matches_type_set(term.value, config)) return true;
  if (is_equal_term(term, {"learner", name.learner})) return true;
  const auto equals_term = [&](const SelectTerm& config_term) {
    return is_equal_term(term, config_term);
  };
  // An imported system has only `name.text`.
  if (name.parameters.empty())
    return std::ranges::any_of(parse_select_terms(name.text), equals_term);
  return equals_term({"features", name.features}) ||
         std::ranges::any_of(name.parameters, [&](const NamedParameter& parameter) {
           return equals_term({parameter.name, parameter.value});
         });
}

/// Whether `terms` contain every key of `name.text`.
bool covers_name_keys(std::span<const SelectTerm> terms, const ConfigName& name) {
  return std::ranges::all_of(parse_select_terms(name.text), [&](const SelectTerm& config_term) {
    return std::ranges::contains(terms, config_term.key, &SelectTerm::key);
  });
}

/// The names of the configs that match the maximum number of `terms`, one per line.
std::string format_nearest_configs(const ConfigCandidates& configs,
                                   std::span<const SelectTerm> terms) {
  constexpr std::size_t kMaxNameCount = 8;
  std::vector<std::size_t> nearest_indices;
  std::ptrdiff_t max_match_count = 0;
  for (std::size_t i = 0; i < configs.count; ++i) {
    const ConfigCandidate config = configs.get_candidate(i);
    const auto match_count = std::ranges::count_if(
        terms, [&](const SelectTerm& term) { return matches_term(term, config); });
    if (match_count > max_match_count) nearest_indices.clear();
    max_match_count = std::max(max_match_count, match_count);
    if (match_count == max_match_count) nearest_indices.push_back(i);
  }
  std::string text;
  for (std::size_t i = 0; i < std::min(nearest_indices.size(), kMaxNameCount); ++i)
    text += std::format("\n  {}", configs.get_candidate(nearest_indices[i]).name.text);
  if (nearest_indices.size() <= kMaxNameCount) return text;
  return std::format("{}\n  and {} more", text, nearest_indices.size() - kMaxNameCount);
}

}  // namespace

std::vector<std::size_t> select_configs(const ConfigCandidates& configs, std::string_view terms) {
  const std::vector<SelectTerm> parsed_terms = parse_select_terms(terms);
  std::vector<std::size_t> selected_indices;
  const auto is_config_selected = [&](const ConfigCandidate& config) {
    const auto is_term_matched = [&](const SelectTerm& term) { return matches_term(term, config); };
    return config.name.text == terms || std::ranges::all_of(parsed_terms, is_term_matched);
  };
  for (std::size_t i = 0; i < configs.count; ++i) {
    if (parsed_terms.empty() || is_config_selected(configs.get_candidate(i)))
      selected_indices.push_back(i);
  }
  return selected_indices;
}

std::size_t select_unique_config(const ConfigCandidates& configs, std::string_view terms) {
  const std::vector<std::size_t> selected_indices = select_configs(configs, terms);
  if (selected_indices.size() == 1) return selected_indices.front();
  for (const std::size_t i : selected_indices) {
    if (configs.get_candidate(i).name.text == terms) return i;
  }

  const std::vector<SelectTerm> parsed_terms = parse_select_terms(terms);
  std::vector<std::size_t> exact_matches = selected_indices;
  std::erase_if(exact_matches, [&](std::size_t i) {
    return !covers_name_keys(parsed_terms, configs.get_candidate(i).name);
  });
  if (exact_matches.size() == 1) return exact_matches.front();
  const std::string cause =
      selected_indices.empty() ? std::format("no config matches \"{}\"; the nearest are:", terms)
                               : std::format("{} configs match \"{}\"; add terms to select one of:",
                                             selected_indices.size(), terms);
  throw InputError(cause + format_nearest_configs(configs, parsed_terms));
}

}  // namespace foldgrid
