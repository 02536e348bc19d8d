#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "feature/evidence.hpp"
#include "feature/fitted_functions.hpp"
#include "feature/term_columns.hpp"

namespace foldgrid {

/// Evaluates the templates of one feature type. The arguments of its constructor must outlive it.
class TypeEvaluator {
 public:
  /// Parses the templates, and plans their terms in `columns`.
  TypeEvaluator(const Task& task, const TypeSpec& type, const FeatureOptions& options,
                TermColumns& columns, Notices& notices);

  /// The templates' columns, in the order of their canonical texts, fitted on all instances but
  /// `excluded_indices`. Also fills in the unfitted members of `type`. Call it once.
  std::vector<TemplateColumn> evaluate_templates(std::span<const std::uint32_t> excluded_indices,
                                                 TypeEvidence& type);

  /// Adds what `evaluate_templates` fitted to `scales`, and warns of the missing numbers that it
  /// met.
  void report_fitted_terms(Scales& scales, Notices& notices) const;

 private:
  struct PlannedTerm {
    TemplateTerm term;
    TermColumns::Step* step = nullptr;
  };
  struct FittedTerm {
    Scale scale;
    MissingNumbers missing_numbers;
  };

  /// Appends the term to `unfitted_terms` if the type has a fitted function.
  std::shared_ptr<const ValueColumn> evaluate_term(const PlannedTerm& planned_term,
                                                   std::span<const std::uint32_t> excluded_indices,
                                                   UnfittedTemplate& unfitted_terms);

  const Task* task_;
  const Scales* saved_scales_;
  TermColumns* columns_;
  /// Both by canonical text.
  std::map<std::string, std::vector<PlannedTerm>> templates_;
  std::map<std::string, FittedTerm> fitted_terms_;
  bool has_fitted_function_ = false;
};

}  // namespace foldgrid
