#include "store/import/new_task.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <format>
#include <ranges>

#include "core/limits.hpp"
#include "core/text.hpp"
#include "corpus/corpus.hpp"

namespace foldgrid {
namespace {

using IndexBySymbol = absl::flat_hash_map<Symbol, std::uint32_t>;

IndexBySymbol index_symbols(const std::vector<Symbol>& cells) {
  IndexBySymbol indices;
  for (const Symbol cell : cells) indices.emplace(cell, narrow<std::uint32_t>(indices.size()));
  return indices;
}

std::vector<std::string> parse_gold_labels(const PredictionsTable& table, std::uint32_t row) {
  const std::string text = table.get_text(table.gold[row]);
  const Symbol count_cell = table.gold_count.empty() ? kEmpty : table.gold_count[row];
  const long label_count = parse_integer(table.strings[count_cell]).value_or(1);
  const std::vector<std::string_view> labels =
      label_count > 1 ? split(text, kGoldSeparator) : std::vector<std::string_view>{text};
  if (std::ranges::contains(labels, "") || (label_count > 1 && std::ssize(labels) != label_count)) {
    throw InputError(table.get_location(row),
                     "\"gold\" is empty, or its label count differs from \"gold_count\"");
  }
  return {labels.begin(), labels.end()};
}

void set_imported_gold(const PredictionsTable& table, TableRows first_rows, Instances& instances) {
  std::map<std::string, LabelId> ids;
  for (const std::uint32_t row : first_rows) {
    for (std::string& label : parse_gold_labels(table, row)) ids.try_emplace(std::move(label));
  }
  if (ids.size() > limits::kMaxLabels) {
    throw InputError({table.file}, std::format("{} gold labels exceed the limit of {}", ids.size(),
                                               limits::kMaxLabels));
  }
  for (auto& [label, id] : ids) {
    id = narrow<LabelId>(instances.label_names.size());
    instances.label_names.push_back(label);
  }
  for (const std::uint32_t row : first_rows) {
    for (const std::string& label : parse_gold_labels(table, row)) {
      instances.gold.items.push_back(ids.at(label));
    }
    instances.gold.end_row();
  }
}

void set_imported_groups(const PredictionsTable& table, TableRows rows, TableRows first_rows,
                         const IndexBySymbol& instance_by_id, Instances& instances) {
  if (table.group.empty()) return;
  // One table may hold tasks with groups and tasks without.
  const bool has_groups = table.group[rows[0]] != kEmpty;
  for (const std::uint32_t row : rows) {
    const Symbol group = table.group[row];
    const std::uint32_t first_row = first_rows[instance_by_id.at(table.id[row])];
    if (group == table.group[first_row] && (group != kEmpty) == has_groups) continue;
    throw InputError(
        table.get_location(row),
        std::format(
            "group \"{}\" conflicts with earlier rows; give each id one group, or omit the column",
            table.strings[group]));
  }
  if (!has_groups) return;
  IndexBySymbol indices;
  for (const std::uint32_t row : first_rows) {
    const auto [entry, is_new] = indices.emplace(table.group[row], narrow_size(indices));
    if (is_new) instances.group_names.push_back(table.get_text(table.group[row]));
    instances.groups.push_back(GroupId{entry->second});
  }
}

/// Fold numbers that continue across repeats would be read as many small folds, which inflates the
/// corrected t statistic.
void check_no_fold_is_empty(const PredictionsTable& table, const Folds& folds) {
  for (const std::vector<FoldId>& instance_folds : folds.assignments) {
    std::vector<bool> is_fold_used(folds.count);
    for (const FoldId fold : instance_folds) is_fold_used[to_index(fold)] = true;
    const auto used_count = std::ranges::count(is_fold_used, true);
    if (used_count == folds.count) continue;
    throw InputError(
        {table.file},
        std::format("there are {} values of \"fold\", but a repeat has only {} of them; give each "
                    "id one fold in each repeat, and use the same fold numbers in every repeat",
                    folds.count, used_count));
  }
}

Folds build_imported_folds(const PredictionsTable& table, TableRows rows,
                           const IndexBySymbol& instance_by_id) {
  const IndexBySymbol repeat_indices = index_symbols(table.list_distinct(table.repeat, rows));
  const IndexBySymbol fold_indices = index_symbols(table.list_distinct(table.fold, rows));
  const std::size_t repeat_count = std::max<std::size_t>(1, repeat_indices.size());
  // Missing rows are reported individually later; this check bounds the allocation below.
  if (repeat_count * std::max(instance_by_id.size(), fold_indices.size()) > 2 * rows.size()) {
    throw InputError(
        {table.file},
        std::format(
            "{} rows are too few for {} ids in each of {} repeats; every repeat needs every id",
            rows.size(), instance_by_id.size(), repeat_count));
  }
  Folds folds{std::max(1U, narrow<std::uint32_t>(fold_indices.size())),
              std::vector(repeat_count, std::vector<FoldId>(instance_by_id.size()))};
  if (fold_indices.empty()) return folds;
  // In reverse order, so that the first row takes precedence.
  for (const auto row : std::views::reverse(rows)) {
    const std::uint32_t repeat = repeat_indices.empty() ? 0 : repeat_indices.at(table.repeat[row]);
    folds.assignments[repeat][instance_by_id.at(table.id[row])] =
        FoldId{fold_indices.at(table.fold[row])};
  }
  if (repeat_count > 1) check_no_fold_is_empty(table, folds);
  return folds;
}

}  // namespace

NewTask build_task_from_predictions(const PredictionsTable& table, TableRows rows) {
  NewTask task;
  IndexBySymbol instance_by_id;
  std::vector<std::uint32_t> first_rows;
  for (const std::uint32_t row : rows) {
    if (!instance_by_id.emplace(table.id[row], narrow_size(first_rows)).second) continue;
    first_rows.push_back(row);
    task.instances.ids.push_back(table.get_text(table.id[row]));
  }
  set_imported_gold(table, first_rows, task.instances);
  set_imported_groups(table, rows, first_rows, instance_by_id, task.instances);
  task.folds = build_imported_folds(table, rows, instance_by_id);
  return task;
}

}  // namespace foldgrid
