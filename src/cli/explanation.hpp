#pragma once

#include <cstddef>
#include <optional>

#include "cli/fitting.hpp"
#include "learn/classifier.hpp"

/// The output of `explain` for each kind of model: a TSV table, preceded by a summary sentence when
/// it explains one instance.
namespace foldgrid {

struct ExplainScope {
  const LoadedConfig& loaded_config;
  /// All parts if absent.
  std::optional<PartId> part;
  /// The maximum number of rules per part, or weights per label; 0 selects the model's default.
  std::size_t max_rows = 0;
  /// Indexed by TypeId; empty unless the config ranks types by precision.
  std::vector<double> type_precisions;

  [[nodiscard]] bool includes_part(PartId id) const { return !part || *part == id; }
  [[nodiscard]] const std::string& get_label_name(LabelId id) const {
    return loaded_config.get_instances().label_names[to_index(id)];
  }
  [[nodiscard]] EvidenceName get_evidence_name(TypeId type, EvidenceId evidence) const {
    return loaded_config.prepared_task.features.names->get_name(type, evidence);
  }

  /// Prints a header, with a `part` column first if the task has parts.
  void print_header(std::string_view columns) const;
  /// Prints a row under such a header. `cells` are already escaped.
  void print_row(PartId id, std::string_view cells) const;
  /// The cells `type`, `template` and `value`.
  [[nodiscard]] std::string format_evidence_cells(TypeId type, EvidenceId evidence) const;
};

void explain_model(const ListModel& list, const ExplainScope& scope);
void explain_model(const LinearModel& linear_model, const ExplainScope& scope);

void explain_prediction(const ListModel& list, const ExplainScope& scope, std::size_t instance,
                        const Prediction& prediction);
void explain_prediction(const LinearModel& linear_model, const ExplainScope& scope,
                        std::size_t instance, const Prediction& prediction);

}  // namespace foldgrid
