#include <algorithm>
#include <format>
#include <map>

#include "core/limits.hpp"
#include "core/text.hpp"
#include "feature/template.hpp"
#include "grid/init/proposal.hpp"
#include "grid/leaks/column_names.hpp"

namespace foldgrid {
namespace {

/// Whether most unambiguous columns use decimal commas, which disambiguates "1,234" and "1.234".
bool has_decimal_commas(const ColumnProfiles& profiles) {
  int comma_margin = 0;
  for (const auto& [name, profile] : profiles) {
    if (profile.is_numeric())
      comma_margin += int{profile.allows_decimal_comma} - int{profile.allows_decimal_point};
  }
  return comma_margin > 0;
}

ProposedType propose_numeric_type(const std::string& name, const ColumnProfile& profile,
                                  bool uses_decimal_comma) {
  constexpr std::size_t kMinRowsForTenBins = 200;
  std::string number_template = quote_field(name);
  std::string comment = "numbers";
  if (!profile.allows_decimal_point ||
      (uses_decimal_comma && profile.allows_decimal_comma && !profile.is_all_integer)) {
    number_template = std::format("amount_comma({})", number_template);
    comment += ", read as in 1.234,5";
  } else if (!profile.is_all_float) {
    number_template = std::format("amount({})", number_template);
    comment += ", read as in 1,234.5";
  }
  return {name,
          {std::format("bins({}, {})", number_template,
                       profile.filled_count < kMinRowsForTenBins ? 4 : 10)},
          comment};
}

ProposedType propose_column_type(const std::string& name, const ColumnProfile& profile,
                                 bool uses_decimal_comma) {
  if (profile.is_numeric() && profile.number_count > 2)
    return propose_numeric_type(name, profile, uses_decimal_comma);
  const std::string field = quote_field(name);
  if (profile.is_date()) {
    return profile.year_first_count > profile.year_last_count
               ? ProposedType{name, {std::format("prefix({}, 7)", field)}, "dates, by month"}
               : ProposedType{name, {std::format("suffix({}, 4)", field)}, "dates, by year"};
  }
  if (profile.is_text()) return {name, {std::format("words(lower({}))", field)}, "text"};
  return {name, {field}, std::format("{} values", profile.distinct_count)};
}

/// Describes the task key that refers to column `name`; empty if none does.
std::string_view get_column_role(const std::string& name, const TaskSpec& spec) {
  if (name == spec.label) return "the label";
  if (name == spec.group) return "the group";
  return name == spec.id ? "the id" : "";
}

/// The reason to exclude a column without a role from the features; empty if there is none.
std::string_view find_exclusion_reason(const std::string& name, const ColumnProfile& profile,
                                       const Leak* leak, std::size_t row_count) {
  if (profile.distinct_count == 0) return "always empty";
  if (profile.distinct_count == 1 && profile.filled_count == row_count) return "always the same";
  if (to_lower(name) == "fold") return "looks like given folds";
  if (leak != nullptr && leak->needs_exclusion()) return leak->reason;
  if (is_id_name(name)) return "looks like an id";
  const bool is_decomposable =
      2 * profile.number_count >= profile.distinct_count || profile.is_text() || profile.is_date();
  return profile.is_unique() && !is_decomposable ? "differs in every row, like an id" : "";
}

/// The fallback when all columns are excluded. A column of unique strings, such as names,
/// generalizes only through its prefixes and suffixes.
void restore_excluded_columns(const ColumnProfiles& profiles, ProposedTask& proposal,
                              Notices& notices) {
  for (ProposedType& type : proposal.types) {
    if (!get_column_role(type.name, proposal.spec).empty() || is_id_name(type.name)) continue;
    const ColumnProfile& profile = profiles.at(type.name);
    const std::string field = quote_field(type.name);
    if (const Leak* leak = proposal.find_leak(type.name);
        leak != nullptr && leak->kind != LeakKind::kUngroupableSubject) {
      if (leak->needs_group() || is_index_name(type.name)) continue;
      type.is_excluded = false;
      notices.warn(std::format("{} is kept as no other column is left, but may leak the label ({})",
                               quote_toml_string(type.name), leak->reason));
    } else if (profile.is_unique()) {
      type.is_excluded = false;
      type.templates = {std::format("prefix({}, 2)", field), std::format("suffix({}, 2)", field)};
    }
  }
}

/// A grid needs a type, and the shape of a subject's name or of a date does not identify it.
void add_subject_shape_type(ProposedTask& proposal) {
  const Leak* const leak = find_best_group(proposal.leaks);
  const std::string& column = leak != nullptr ? leak->column : proposal.spec.group;
  if (column.empty()) return;
  proposal.types.push_back({column + "_shape",
                            {std::format("shape({})", quote_field(column))},
                            "a placeholder, as no other column is left; add features to the data"});
}

void merge_types_over_limit(std::vector<ProposedType>& types) {
  const std::size_t type_count = std::ranges::count(types, false, &ProposedType::is_excluded);
  if (type_count <= limits::kMaxTypes) return;
  ProposedType merged_type{"columns", {}, "too many for a type each"};
  for (const ProposedType& type : types) {
    if (!type.is_excluded) merged_type.templates.append_range(type.templates);
  }
  std::erase_if(types, [](const ProposedType& type) { return !type.is_excluded; });
  types.push_back(std::move(merged_type));
}

void warn_of_excluded_columns(const ProposedTask& proposal, Notices& notices) {
  std::map<std::string_view, std::vector<std::string>> names_by_reason;
  for (const ProposedType& type : proposal.types) {
    if (type.is_excluded && get_column_role(type.name, proposal.spec).empty()) {
      names_by_reason[type.comment].push_back(quote_toml_string(type.name));
    }
  }
  for (const auto& [reason, names] : names_by_reason) {
    notices.warn(std::format("left out ({}): {}", reason, join_strings(names, ", ")));
  }
}

}  // namespace

void propose_table_types(const Task& task, const ColumnProfiles& profiles, ProposedTask& proposal,
                         Notices& notices) {
  const TaskSpec& spec = proposal.spec;
  const bool uses_decimal_comma = has_decimal_commas(profiles);
  for (const auto& [name, profile] : profiles) {
    ProposedType& type =
        proposal.types.emplace_back(propose_column_type(name, profile, uses_decimal_comma));
    std::string_view reason = get_column_role(name, spec);
    // Words generalize to other groups, unlike a whole value.
    if (name == spec.group && spec.group_period.empty() && profile.is_text() && !profile.is_date())
      reason = {};
    if (reason.empty() && to_lower(name) == "fold") {
      proposal.hints.push_back(
          std::format("fold = {}  # to use these folds", quote_toml_string(name)));
    }
    if (reason.empty()) {
      reason = find_exclusion_reason(name, profile, proposal.find_leak(name), task.train_count);
    }
    type.is_excluded = !reason.empty();
    if (type.is_excluded) {
      type.comment = reason;
    } else if (profile.is_mostly_numeric()) {
      notices.warn(std::format("{} contains mostly numbers, but is not binned because of {}",
                               quote_toml_string(name),
                               quote_toml_string(profile.first_non_number)));
    }
  }

  const auto is_all_excluded = [&] {
    return std::ranges::all_of(proposal.types, &ProposedType::is_excluded);
  };
  if (is_all_excluded()) restore_excluded_columns(profiles, proposal, notices);
  if (is_all_excluded()) add_subject_shape_type(proposal);
  if (is_all_excluded()) {
    throw InputError({task.fields.get_location(0).file},
                     "no column but the label and ids has values that vary, so there is nothing to "
                     "learn from; if the rows were not split into fields, set --delimiter");
  }
  warn_of_excluded_columns(proposal, notices);
  merge_types_over_limit(proposal.types);
}

}  // namespace foldgrid
