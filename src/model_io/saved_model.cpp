#include "model_io/saved_model.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <format>
#include <ranges>
#include <set>
#include <tuple>

#include "core/parallel.hpp"
#include "core/text.hpp"
#include "grid/task_block.hpp"
#include "task/formats.hpp"

namespace foldgrid {
namespace {

/// Per type, the dataset's evidence id for each evidence id of a renumbered model.
using OriginalEvidenceIds = std::vector<std::vector<EvidenceId>>;

OriginalEvidenceIds renumber_evidence(ListModel& list_model, const Dataset& dataset) {
  // Preserving the dataset's order allows the names to be looked up in one pass.
  std::vector<std::vector<Rule*>> rule_by_id(dataset.types.size());
  for (std::size_t type = 0; type < rule_by_id.size(); ++type) {
    rule_by_id[type].resize(dataset.types[type].evidence_count);
  }
  for (Rule& rule : list_model.rules)
    rule_by_id[to_index(rule.type)][to_index(rule.evidence)] = &rule;

  OriginalEvidenceIds old_ids(rule_by_id.size());
  for (std::size_t type = 0; type < old_ids.size(); ++type) {
    for (Rule* rule : rule_by_id[type]) {
      if (rule == nullptr) continue;
      old_ids[type].push_back(
          std::exchange(rule->evidence, narrow<EvidenceId>(old_ids[type].size())));
    }
  }
  return old_ids;
}

OriginalEvidenceIds renumber_evidence(LinearModel& linear_model, const Dataset& dataset) {
  OriginalEvidenceIds old_ids(dataset.types.size());
  linear_model.weights.resize(old_ids.size());
  for (std::size_t type = 0; type < old_ids.size(); ++type) {
    RaggedArray<std::uint16_t>& rows = linear_model.weights[type].problems;
    for (std::uint32_t evidence = 0; evidence < rows.size(); ++evidence) {
      if (!rows[evidence].empty()) old_ids[type].push_back(EvidenceId{evidence});
    }
    // Equal offsets are empty rows.
    rows.offsets.erase(std::ranges::unique(rows.offsets).begin(), rows.offsets.end());
  }
  return old_ids;
}

SavedEvidence make_saved_evidence(const EvidenceNames& names, TypeId type,
                                  std::span<const EvidenceId> ids) {
  SavedEvidence saved_evidence;
  absl::flat_hash_map<std::string, std::uint32_t> source_ids;
  for (const EvidenceId id : ids) {
    const EvidenceName name = names.get_name(type, id);
    const auto [source, is_new] =
        source_ids.try_emplace(name.source, saved_evidence.sources.size());
    if (is_new) saved_evidence.sources.push_back(name.source);
    saved_evidence.source_indices.push_back(source->second);
    saved_evidence.parts.push_back(name.part);
    saved_evidence.values.add_row(name.value);
  }
  return saved_evidence;
}

/// Returns the numeric values of the training data, as written, for each column in which their
/// format can affect a prediction or its score.
std::map<std::string, std::vector<std::string>> collect_number_formats(const GridTask& task,
                                                                       const Task& data) {
  std::set<std::string> names{task.spec.get_label_or_default(), task.spec.split_by};
  for (const auto& [name, values] : task.spec.where) names.insert(name);
  for (const TemplateTerm& term : list_template_terms(task.types)) {
    if (term.calls.empty() || !term.calls.front().is_fitted()) names.insert(term.field);
  }
  std::map<std::string, std::vector<std::string>> formats;
  for (const std::string& name : names) {
    const auto column = data.training_values.find(data.fields.resolve_name(name).value_or(""));
    if (column == data.training_values.end()) continue;
    for (const Symbol value : column->second) {
      const std::string_view text = data.fields.corpus.strings[value];
      if (parse_number(text)) formats[name].emplace_back(text);
    }
  }
  return formats;
}

std::vector<PartId> match_parts(std::span<const std::string> names,
                                std::span<const std::string> known_names, Notices& notices) {
  if (known_names.empty()) return std::vector<PartId>(std::max<std::size_t>(names.size(), 1));
  if (names.empty()) return {narrow<PartId>(known_names.size())};
  std::vector<PartId> ids;
  for (const std::string& name : names) {
    auto match = std::ranges::lower_bound(known_names, name);
    if (match == known_names.end() || *match != name) {
      notices.count("parts that training never saw, which get its most frequent label", name);
      match = known_names.end();
    }
    ids.push_back(narrow<PartId>(match - known_names.begin()));
  }
  return ids;
}

/// Returns the templates that have evidence both in the data and in the model, but none in common.
std::set<std::string> translate_evidence(TypeEvidence& evidence, TypeId type,
                                         const EvidenceNames& names,
                                         std::span<const PartId> model_parts,
                                         const SavedEvidence& saved_evidence) {
  using EvidenceKey = std::tuple<PartId, std::string_view, std::string_view>;
  std::vector<EvidenceName> data_names(evidence.evidence_count);
  absl::flat_hash_map<EvidenceKey, std::uint32_t> id_by_name(evidence.evidence_count);
  for (std::uint32_t id = 0; id < evidence.evidence_count; ++id) {
    const EvidenceName& name = data_names[id] = names.get_name(type, EvidenceId{id});
    id_by_name.try_emplace({model_parts[to_index(name.part)], name.source, name.value}, id);
  }

  const auto known_count = narrow<std::uint32_t>(saved_evidence.parts.size());
  std::vector<EvidenceId> model_ids(evidence.evidence_count, EvidenceId{known_count});
  for (std::uint32_t id = 0; id < known_count; ++id) {
    const std::string_view value(saved_evidence.values[id]);
    const EvidenceKey key{saved_evidence.parts[id],
                          saved_evidence.sources[saved_evidence.source_indices[id]], value};
    const auto match = id_by_name.find(key);
    if (match != id_by_name.end()) model_ids[match->second] = EvidenceId{id};
  }
  for (EvidenceId& id : evidence.rows.items) id = model_ids[to_index(id)];
  evidence.evidence_count = known_count + 1;

  std::map<std::string_view, bool> is_source_matched;
  for (std::size_t id = 0; id < data_names.size(); ++id) {
    is_source_matched[data_names[id].source] |= model_ids[id] != EvidenceId{known_count};
  }
  std::set<std::string> unmatched_sources;
  for (const std::string& source : saved_evidence.sources) {
    const auto match = is_source_matched.find(source);
    if (match != is_source_matched.end() && !match->second) unmatched_sources.insert(source);
  }
  return unmatched_sources;
}

void warn_about_unknown_columns(const SavedModel& saved_model, const Fields& fields,
                                const std::set<std::string>& unmatched_sources, Notices& notices) {
  if (fields.corpus.get_token_count() > 0) return;
  for (const TemplateTerm& term : list_template_terms(saved_model.types)) {
    if (!is_categorical(term) || !unmatched_sources.contains(to_string(term))) continue;
    notices.warn(
        std::format("no value of column \"{}\" occurs in the model, so the column gives no "
                    "evidence; check that its values are formatted as in the training data",
                    term.field));
  }
}

}  // namespace

SavedModel detach_model(Model model, const GridTask& task, const PreparedTask& prepared_task) {
  const Features& features = prepared_task.features;
  const OriginalEvidenceIds old_ids = std::visit(
      [&](auto& fitted_model) { return renumber_evidence(fitted_model, features.dataset); }, model);
  SavedModel saved_model{.config = task.configs.make_name(0).text,
                         .task = task.spec,
                         .needs_parses = !task.spec.parses.empty(),
                         .types = task.types,
                         .scales = features.scales,
                         .label_names = prepared_task.task->instances.label_names,
                         .part_names = prepared_task.task->instances.part_names,
                         .evidence = std::vector<SavedEvidence>(old_ids.size()),
                         .model = std::move(model)};
  saved_model.task.number_formats = collect_number_formats(task, *prepared_task.task);
  // Only treebank formats are interchangeable. Other new data is read in the training format.
  const std::filesystem::path first_file = prepared_task.task->fields.get_location(0).file;
  const InputFormat& format = find_format(task.spec, first_file);
  if (format.read_treebank == nullptr) saved_model.task.format = format.name;
  parallel_for(old_ids.size(), [&](std::size_t type) {
    saved_model.evidence[type] =
        make_saved_evidence(*features.names, narrow<TypeId>(type), old_ids[type]);
  });
  return saved_model;
}

Dataset translate_to_model(const SavedModel& saved_model, const Task& data, Notices& notices) {
  Features features = extract_features(
      data, saved_model.types,
      {.allow_gold_context = saved_model.task.allow_gold_context, .scales = &saved_model.scales},
      notices);
  Dataset& dataset = features.dataset;
  const std::vector<PartId> model_parts =
      match_parts(data.instances.part_names, saved_model.part_names, notices);

  std::vector<std::set<std::string>> unmatched_sources(dataset.types.size());
  parallel_for(dataset.types.size(), [&](std::size_t type) {
    unmatched_sources[type] =
        translate_evidence(dataset.types[type], narrow<TypeId>(type), *features.names, model_parts,
                           saved_model.evidence[type]);
  });
  warn_about_unknown_columns(saved_model, data.fields,
                             unmatched_sources | std::views::join | std::ranges::to<std::set>(),
                             notices);
  for (PartId& part : dataset.parts) part = model_parts.at(to_index(part));
  dataset.part_count = narrow<std::uint32_t>(saved_model.part_names.size() + 1);
  return std::move(dataset);
}

}  // namespace foldgrid
