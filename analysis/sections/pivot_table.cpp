#include "analysis/sections/pivot_table.hpp"

#include <format>

#include "core/error.hpp"
#include "core/suggest.hpp"
#include "core/text.hpp"

namespace foldgrid::analysis {
namespace {

/// Empty if the config has no value on `axis`.
std::optional<std::string> get_axis_value(const std::string& axis, const TaskView& task,
                                          const Entry& entry) {
  if (axis.empty()) return "";
  if (axis == "task") return task.get_name();
  if (axis == "config") return entry.get_name();
  if (axis == "learner") return entry.is_imported() ? entry.get_name() : entry.get_learner();
  const std::string value(axis == "features" ? entry.get_features() : entry.get_parameter(axis));
  return value.empty() ? std::nullopt : std::optional(value);
}

bool is_on_both_axes(const ReportOptions& options, const TaskView& task, const Entry& entry) {
  return get_axis_value(options.rows, task, entry) && get_axis_value(options.columns, task, entry);
}

/// The config with all features that has the learner and parameters of `entry`, or else `entry`.
const Entry* get_base_config(const Entry& entry) {
  return entry.full_config != nullptr ? entry.full_config : &entry;
}

/// Best first. With a `features` axis, grouped by setting in descending order of ablation count.
Entries list_candidates(const TaskView& task, const ReportOptions& options) {
  Entries entries = task.get_ranking();
  std::erase_if(entries,
                [&](const Entry* entry) { return !is_on_both_axes(options, task, *entry); });
  if (has_axis(options, "features")) {
    std::map<const Entry*, int> config_counts;
    for (const Entry* entry : entries) ++config_counts[get_base_config(*entry)];
    std::ranges::stable_sort(entries, {}, [&](const Entry* entry) {
      const Entry* full_config = get_base_config(*entry);
      return std::tuple(full_config->is_ablation() || !full_config->is_complete(),
                        -config_counts.at(full_config),
                        full_config->is_complete() ? full_config->loss : 0, full_config->index);
    });
  } else if (std::ranges::any_of(entries, &Entry::is_full) && !has_axis(options, "config")) {
    std::erase_if(entries, std::mem_fn(&Entry::is_ablation));
  }
  return entries;
}

}  // namespace

bool AxisOrder::operator()(const std::string& a, const std::string& b) const {
  const auto get_sort_key = [](std::string_view value) {
    return std::tuple(value != "all" && value != "majority", parse_number(value), value);
  };
  return get_sort_key(a) < get_sort_key(b);
}

void validate_axes(std::span<const TaskReport> reports, const ReportOptions& options) {
  if (options.rows == options.columns) {
    throw InputError(
        std::format(R"(--rows and --columns are both "{}"; name two axes)", options.rows));
  }
  std::set<std::string> known_axes{"config", "features", "learner", "task"};
  bool has_match = false;
  for (const TaskReport& report : reports) {
    for (const Entries* entries :
         {&report.task->get_ranking(), &report.task->get_unranked_entries()}) {
      for (const Entry* entry : *entries) {
        known_axes.insert_range(entry->configs->get_parameter_names(entry->index));
        has_match = has_match || is_on_both_axes(options, *report.task, *entry);
      }
    }
  }
  for (const std::string& axis : {options.rows, options.columns}) {
    if (axis.empty() || known_axes.contains(axis)) continue;
    const std::string hint = suggest_name(axis, std::vector(std::from_range, known_axes));
    throw InputError(std::format(R"(unknown axis "{}" ({}))", axis, hint));
  }
  if (!has_match) {
    throw InputError("no selected config has a value on every axis; name axes of one learner");
  }
}

PivotTable build_pivot_table(std::span<const TaskReport> reports, const ReportOptions& options) {
  PivotTable pivot;
  for (const TaskReport& report : reports) {
    pivot.candidates[&report] = list_candidates(*report.task, options);
    std::map<std::string, const Entry*> settings;
    for (const Entry* entry : pivot.candidates[&report]) {
      const std::string row = *get_axis_value(options.rows, *report.task, *entry);
      const std::string column = *get_axis_value(options.columns, *report.task, *entry);
      // Another setting's ablation would appear under a full config that it was not tested against.
      const Entry* setting = get_base_config(*entry);
      const std::string& key = options.rows == "features" ? column : row;
      const bool is_eligible =
          !has_axis(options, "features") || settings.emplace(key, setting).first->second == setting;
      if (is_eligible && pivot.rows[row].try_emplace(column, &report, entry).second) {
        pivot.columns.insert(column);
      } else {
        pivot.has_selection = true;
      }
    }
  }
  return pivot;
}

}  // namespace foldgrid::analysis
