#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/corpus.hpp"

namespace foldgrid {

Symbol get_lemma_or_form(const Corpus& corpus, std::uint32_t token);
std::string join_forms(const Corpus& corpus, Range tokens);
bool has_dependencies(const Corpus& corpus);

/// One value per token: a column, or a field derived from the parse (`head.form`, `head.head.pos`,
/// `verb`, `obj`). Returns std::nullopt if `corpus` has no field `name`.
std::optional<std::vector<Symbol>> compute_token_field(const Corpus& corpus, std::string_view name);

bool has_token_field(const Corpus& corpus, std::string_view name);

/// The names that `compute_token_field` accepts for `corpus`, for error messages.
std::vector<std::string> list_token_fields(const Corpus& corpus);

/// The columns that the field `name` reads, for the label leakage check.
std::vector<std::string> list_token_field_sources(std::string_view name);

}  // namespace foldgrid
