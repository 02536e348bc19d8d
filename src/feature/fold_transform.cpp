#include "feature/fold_transform.hpp"

#include <algorithm>
#include <ranges>

#include "feature/evidence.hpp"

namespace foldgrid {

bool has_type_to_refit(const Dataset& dataset, double train_share) {
  return std::ranges::any_of(std::views::iota(0UZ, dataset.types.size()), [&](std::size_t type) {
    return needs_refit(dataset, narrow<TypeId>(type), train_share);
  });
}

TypeScales fit_type_scales(const TypeEvidence& type,
                           std::span<const std::uint32_t> excluded_indices) {
  TypeScales scales;
  for (const UnfittedTemplate& terms : type.unfitted_templates) {
    std::vector<Scale>& template_scales = scales.emplace_back();
    for (const UnfittedTerm& term : terms)
      template_scales.push_back(fit_scale(term, excluded_indices));
  }
  return scales;
}

TypeEvidence refit_evidence(const Dataset& dataset, TypeId type, const TypeScales& scales) {
  const TypeEvidence& original_type = dataset.types[to_index(type)];
  std::vector<TemplateColumn> columns;
  for (const auto& [terms, term_scales] :
       std::views::zip(original_type.unfitted_templates, scales)) {
    ValueColumn column = apply_scale(terms.front(), term_scales.front());
    for (std::size_t term = 1; term < terms.size(); ++term) {
      column = conjoin_columns(column, apply_scale(terms[term], term_scales[term]));
    }
    columns.push_back({.column = std::make_shared<const ValueColumn>(std::move(column))});
  }
  TypeEvidence evidence{.name = original_type.name};
  TypeNames().assemble_evidence(columns, dataset, evidence);
  return evidence;
}

}  // namespace foldgrid
