#pragma once

#include <span>
#include <string>
#include <vector>

#include "grid/init/column_profile.hpp"
#include "grid/leaks/leaks.hpp"
#include "task/toml_text.hpp"

namespace foldgrid {

/// One line of `[features]`.
struct ProposedType {
  std::string name;
  std::vector<std::string> templates;
  std::string comment;
  /// Whether the line is commented out; `comment` then gives the reason.
  bool is_excluded = false;
};

struct ProposedTask {
  TaskSpec spec;
  /// Comment lines for the end of `[[task]]`.
  std::vector<std::string> hints;
  std::vector<ProposedType> types;
  /// The number of groups or, without any, of instances.
  std::size_t max_fold_count = 0;
  /// The columns that leak, given the group of `spec`.
  std::vector<Leak> leaks;

  /// Null if `column` does not leak.
  [[nodiscard]] const Leak* find_leak(std::string_view column) const;
};

/// Sets `format` and the keys that this format requires, unless `spec` already has them.
void infer_input_options(TaskSpec& spec);

/// Throws an InputError if `spec` reads a table that lacks the label column and whose first row
/// looks like data. The general error would list that row's values as the valid columns.
void reject_headerless_table(const TaskSpec& spec);

/// Sets `label`, `id`, `group` and `leaks` of `proposal`, and reloads `task` with those keys.
void propose_keys(Task& task, const ColumnProfiles& profiles, ProposedTask& proposal,
                  Notices& notices);

/// Each adds types, and may add hints, for a task that was read by `proposal.spec`.
void propose_table_types(const Task& task, const ColumnProfiles& profiles, ProposedTask& proposal,
                         Notices& notices);
void propose_token_types(const Task& task, ProposedTask& proposal, Notices& notices);
void propose_link_types(const Task& task, ProposedTask& proposal);

/// Replaces or removes the characters of `text` that are invalid in a task or type name.
std::string sanitize_name(std::string_view text);

std::string format_initial_grid(std::span<const ProposedTask> tasks);

}  // namespace foldgrid
