#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "feature/template.hpp"
#include "grid/entry.hpp"
#include "grid/grid.hpp"

namespace foldgrid {

/// Sets `grid.tasks`, with feature types but no configs, and `grid.variables` from the `[[task]]`
/// blocks of `root`. Requires `grid.name`. Resolves relative paths against `base_directory`.
void read_task_blocks(const GridEntry& root, const std::filesystem::path& base_directory,
                      Grid& grid);

/// The sorted, distinct type names of all `tasks`.
std::vector<std::string> list_type_names(std::span<const GridTask> tasks);

/// The element of the sorted `type_names` that equals `pattern`, else those that match it as a
/// glob. Throws an InputError at `entry` if there is no match.
std::vector<std::string> match_types(std::span<const std::string> type_names,
                                     const std::string& pattern, const GridEntry& entry);

/// The terms of every template of `types`.
std::vector<TemplateTerm> list_template_terms(std::span<const TypeSpec> types);

/// Whether `term` uses the complete value of its field as evidence, unchanged or in lower case.
bool is_categorical(const TemplateTerm& term);

}  // namespace foldgrid
