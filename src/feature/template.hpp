#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"

/// The syntax of templates. docs/templates.md defines their semantics.
namespace foldgrid {

enum class TemplateFunction {
  kLower,
  kPrefix,
  kSuffix,
  kShape,
  kAmount,
  kAmountComma,
  kWords,
  kBins,
  kNumber
};

struct FunctionCall {
  TemplateFunction function{};
  /// The second argument of `prefix`, `suffix` and `bins`.
  std::uint32_t count = 0;

  /// Whether it learns a scale from the training instances.
  [[nodiscard]] bool is_fitted() const {
    return function == TemplateFunction::kBins || function == TemplateFunction::kNumber;
  }
};

/// The positions that a term reads, in tokens from the instance.
struct Offsets {
  int first = 0;
  int last = 0;
  /// A range leaves out the instance's own token and the positions beyond the sentence.
  bool is_range = false;

  [[nodiscard]] bool is_anchor_token() const { return first == 0 && !is_range; }
};

/// One field under its functions: `suffix(lower(form[-1]), 2)`.
struct TemplateTerm {
  std::string field;
  Offsets offsets;
  /// Innermost first. At most one is fitted.
  std::vector<FunctionCall> calls;
};

/// A conjunction. A function of a conjunction is stored as that function of each term.
using Template = std::vector<TemplateTerm>;

/// Throws InputError, which names the feature type, at `location`.
Template parse_template(std::string_view text, std::string_view type, const Location& location);

/// The canonical text, which parses to the same template.
std::string to_string(const TemplateTerm& term);
std::string to_string(const Template& terms);

/// The name in template syntax: in backticks if it contains a delimiter.
std::string quote_field(std::string_view name);

/// In backticks, with its own backticks doubled.
std::string quote_in_backticks(std::string_view text);

}  // namespace foldgrid
