#include "feature/type_evaluator.hpp"

#include <algorithm>
#include <format>

#include "core/suggest.hpp"
#include "corpus/token_field.hpp"

namespace foldgrid {
namespace {

bool reads_label_field(const Task& task, const ResolvedField& field) {
  if (field.name == task.label_field) return true;
  if (!field.is_token_field) return false;
  return std::ranges::contains(list_token_field_sources(field.name), task.label_field) ||
         field.name.ends_with("head." + task.label_field);
}

void reject_label_field(const Task& task, const TypeSpec& type, const TemplateTerm& term,
                        const ResolvedField& field, const FeatureOptions& options,
                        Notices& notices) {
  if (!reads_label_field(task, field)) return;
  if (!options.allow_gold_context) {
    throw InputError(
        type.location,
        std::format(
            "{} in type \"{}\" reads \"{}\", the field that holds the label, and would leak "
            "the answers; remove it, or set allow_gold_context = true in the [[task]]",
            to_string(term), type.name, task.label_field));
  }
  if (field.name == task.label_field && term.offsets.is_anchor_token()) {
    notices.warn(
        std::format("{}: type \"{}\" reads each instance's own label, so its scores mean "
                    "nothing",
                    to_string(type.location), type.name));
  }
}

/// The field that a term of `type` reads. Throws InputError if the data lacks it, or if it would
/// leak the label and `options` do not allow that.
ResolvedField find_field(const Task& task, const TypeSpec& type, const TemplateTerm& term,
                         const FeatureOptions& options, Notices& notices) {
  const Fields& fields = task.fields;
  const auto name = fields.resolve_name(term.field);
  if (!name) {
    const std::string file = fields.size() == 0 ? "the data" : fields.get_location(0).file;
    throw InputError(
        type.location,
        std::format("unknown {} \"{}\" in type \"{}\" ({}: {}){}",
                    fields.corpus.get_token_count() == 0 ? "column" : "field", term.field,
                    type.name, file, suggest_name(term.field, fields.get_names()),
                    get_field_hint(fields, term.field)));
  }
  const ResolvedField field{*name,
                            !term.offsets.is_anchor_token() || !fields.columns.contains(*name)};
  reject_label_field(task, type, term, field, options, notices);
  if (field.is_token_field && (fields.anchors.empty() || !has_token_field(fields.corpus, *name))) {
    throw InputError(type.location,
                     std::format("{} in type \"{}\" has an offset, but \"{}\" belongs to the "
                                 "instance, not to the tokens of a sentence; remove the offset",
                                 to_string(term), type.name, term.field));
  }
  return field;
}

Digest hash_unfitted_templates(std::span<const UnfittedTemplate> templates) {
  Hasher hasher;
  for (const UnfittedTemplate& terms : templates) {
    hasher.add(terms.size());
    for (const UnfittedTerm& term : terms) {
      hasher.add(term.rows).add(term.numbers).add(term.missing_texts).add(term.calls.size());
      for (const FunctionCall call : term.calls) hasher.add(call.function).add(call.count);
    }
  }
  return hasher.get_digest();
}

}  // namespace

TypeEvaluator::TypeEvaluator(const Task& task, const TypeSpec& type, const FeatureOptions& options,
                             TermColumns& columns, Notices& notices)
    : task_(&task), saved_scales_(options.scales), columns_(&columns) {
  if (type.templates.empty()) {
    throw InputError(type.location,
                     std::format("the task has no feature types; add a [features] table with lines "
                                 "such as name = \"field\" ({})",
                                 suggest_name("", task.fields.get_names())));
  }
  for (const std::string& text : type.templates) {
    const Template terms = parse_template(text, type.name, type.location);
    std::vector<PlannedTerm>& planned_terms = templates_[to_string(terms)];
    if (!planned_terms.empty()) continue;
    for (const TemplateTerm& term : terms) {
      planned_terms.push_back(
          {term, &columns.plan_term(term, find_field(task, type, term, options, notices))});
      has_fitted_function_ |= std::ranges::any_of(term.calls, &FunctionCall::is_fitted);
    }
  }
}

std::vector<TemplateColumn> TypeEvaluator::evaluate_templates(
    std::span<const std::uint32_t> excluded_indices, TypeEvidence& type) {
  std::vector<TemplateColumn> template_columns;
  for (const auto& [source, terms] : templates_) {
    UnfittedTemplate unfitted_terms;
    std::shared_ptr<const ValueColumn> column =
        evaluate_term(terms.front(), excluded_indices, unfitted_terms);
    for (const PlannedTerm& term : std::span(terms).subspan(1)) {
      column = std::make_shared<const ValueColumn>(
          conjoin_columns(*column, *evaluate_term(term, excluded_indices, unfitted_terms)));
    }
    template_columns.push_back({source, std::move(column)});
    if (has_fitted_function_ && saved_scales_ == nullptr) {
      type.unfitted_templates.push_back(std::move(unfitted_terms));
    }
  }
  type.unfitted_digest = hash_unfitted_templates(type.unfitted_templates);
  return template_columns;
}

std::shared_ptr<const ValueColumn> TypeEvaluator::evaluate_term(
    const PlannedTerm& planned_term, std::span<const std::uint32_t> excluded_indices,
    UnfittedTemplate& unfitted_terms) {
  std::shared_ptr<const ValueColumn> input = columns_->take_column(*planned_term.step);
  const std::vector<FunctionCall>& calls = planned_term.term.calls;
  const auto fitted_call = std::ranges::find_if(calls, &FunctionCall::is_fitted);
  if (fitted_call == calls.end()) {
    if (has_fitted_function_) {
      unfitted_terms.push_back({input->rows, narrow<std::uint32_t>(input->values->size())});
    }
    return input;
  }

  TemplateTerm truncated_term = planned_term.term;
  truncated_term.calls.assign(calls.begin(), fitted_call + 1);
  const std::string text = to_string(truncated_term);
  FittedTerm& fitted_term = fitted_terms_[text] = {};
  const UnfittedTerm& term = unfitted_terms.emplace_back(parse_unfitted_term(
      *input, {fitted_call, calls.end()}, task_->fields, fitted_term.missing_numbers));
  if (saved_scales_ == nullptr) {
    fitted_term.scale = fit_scale(term, excluded_indices);
  } else if (const auto saved_entry = saved_scales_->find(text);
             saved_entry != saved_scales_->end()) {
    fitted_term.scale = saved_entry->second;
  } else {
    throw InputError("the model holds no scale for it");
  }
  return std::make_shared<const ValueColumn>(apply_scale(term, fitted_term.scale));
}

void TypeEvaluator::report_fitted_terms(Scales& scales, Notices& notices) const {
  for (const auto& [text, fitted_term] : fitted_terms_) {
    scales[text] = fitted_term.scale;
    if (fitted_term.missing_numbers.count == 0) continue;
    notices.warn(std::format("missing numbers that {} keeps as evidence of their own: {} ({})",
                             text, fitted_term.missing_numbers.count,
                             fitted_term.missing_numbers.first_example));
  }
}

}  // namespace foldgrid
