#include "cli/explanation.hpp"

#include <print>

#include "cli/tsv.hpp"

namespace foldgrid {

void ExplainScope::print_header(std::string_view columns) const {
  std::print("{}{}\n", loaded_config.get_instances().part_names.empty() ? "" : "part\t", columns);
}

void ExplainScope::print_row(PartId id, std::string_view cells) const {
  const std::vector<std::string>& names = loaded_config.get_instances().part_names;
  if (!names.empty()) std::print("{}\t", escape_tsv(names[to_index(id)]));
  std::print("{}\n", cells);
}

std::string ExplainScope::format_evidence_cells(TypeId type, EvidenceId evidence) const {
  const EvidenceName name = get_evidence_name(type, evidence);
  std::string cells = escape_tsv(loaded_config.get_dataset().types[to_index(type)].name);
  append_tsv_cell(cells += '\t', name.source);
  append_tsv_cell(cells += '\t', name.value);
  return cells;
}

}  // namespace foldgrid
