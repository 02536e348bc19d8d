#pragma once

#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <variant>

#include "core/notices.hpp"
#include "feature/column.hpp"
#include "feature/template.hpp"
#include "task/task.hpp"

namespace foldgrid {

/// A field, under the name that it has in the data.
struct ResolvedField {
  std::string name;
  bool is_token_field = false;
};

/// How to supply this field, as "; ..."; empty if no hint is known.
std::string get_field_hint(const Fields& fields, std::string_view name);

/// Computes the columns of a task's terms. What terms have in common, such as the `lower(form)` of
/// `suffix(lower(form[-1]), 2)`, is computed once, and freed after its last use.
class TermColumns {
 public:
  /// One operation on the column of the step before it.
  struct Step {
    std::variant<ResolvedField, FunctionCall, Offsets> operation;
    Step* input = nullptr;
    std::size_t remaining_use_count = 0;

    std::mutex mutex;
    std::shared_ptr<const ValueColumn> column;
    bool is_empty_field = false;
    /// A failed step has used up its input, so it cannot be tried again.
    std::exception_ptr failure;
  };

  TermColumns(const Task& task, bool is_new_data) : task_(&task), is_new_data_(is_new_data) {}

  /// Registers one use of a term, up to its fitted function if it has one. All uses are planned
  /// before the first is taken.
  Step& plan_term(const TemplateTerm& term, const ResolvedField& field);

  /// The column of instances, once per planned use. May be called from several threads. An
  /// InputError gives the cause, for the caller to add the grid file's location to.
  std::shared_ptr<const ValueColumn> take_column(Step& step);

  void warn_of_empty_fields(Notices& notices) const;

 private:
  ValueColumn compute_column(Step& step);
  ValueColumn read_field(Step& step) const;

  const Task* task_;
  bool is_new_data_;
  /// By canonical text, and whether the rows are tokens.
  std::map<std::pair<std::string, bool>, Step> steps_;
};

}  // namespace foldgrid
