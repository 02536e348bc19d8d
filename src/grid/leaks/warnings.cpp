#include <format>
#include <map>
#include <ranges>

#include "grid/leaks/leaks.hpp"
#include "grid/task_block.hpp"
#include "task/toml_text.hpp"

namespace foldgrid {
namespace {

/// By field, the first type that reads it.
std::map<std::string, const TypeSpec*> find_field_readers(const Task& task,
                                                          std::span<const TypeSpec> types) {
  std::map<std::string, const TypeSpec*> readers;
  for (const TypeSpec& type : types) {
    for (const TemplateTerm& term : list_template_terms({&type, 1})) {
      if (const auto field = task.fields.resolve_name(term.field))
        readers.try_emplace(*field, &type);
    }
  }
  return readers;
}

std::string format_group_hint(const Leak& leak) {
  if (!leak.hint.empty()) return std::string(leak.hint);
  const std::string group = "set group = " + quote_toml_string(leak.column);
  return leak.period == nullptr
             ? group
             : std::format("{} and group_period = {:?}", group, leak.period->name);
}

}  // namespace

void warn_of_leaks(const Task& task, const TaskSpec& spec, std::span<const TypeSpec> types,
                   Notices& notices) {
  // The types of LIBSVM data are index ranges, and read no column.
  if (!task.fields.sparse_rows.empty()) return;
  const auto readers = find_field_readers(task, types);
  const std::vector<Leak> leaks =
      find_leaks(task, spec, readers | std::views::keys | std::ranges::to<std::vector>());
  const Leak* const best_group = find_best_group(leaks);
  const std::string group_location = to_string(spec.locations.get("group"));
  for (const Leak& leak : leaks) {
    const auto reader = readers.find(leak.column);
    if (&leak == best_group || leak.kind == LeakKind::kUngroupableSubject) {
      notices.warn(std::format(
          "{}: in task {:?}, {}, but are not in one group, so the scores may be too high and the "
          "p-values too low; {}",
          group_location, spec.name, leak.reason, format_group_hint(leak)));
    } else if (leak.kind == LeakKind::kPossibleSubject) {
      notices.warn(
          std::format("{}: in task {:?}, {}; if it names a subject or a period rather than a "
                      "category, the scores are too high: {}",
                      group_location, spec.name, leak.reason, format_group_hint(leak)));
    } else if (reader != readers.end()) {
      notices.warn(std::format(
          "{}: type {:?} of task {:?} reads {:?}, which may leak the label ({}); remove it unless "
          "it is a real feature that is known before the label",
          to_string(reader->second->location), reader->second->name, spec.name, leak.column,
          leak.reason));
    }
  }
}

}  // namespace foldgrid
