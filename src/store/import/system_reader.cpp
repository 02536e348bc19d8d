#include "store/import/system_reader.hpp"

#include <algorithm>
#include <format>
#include <ranges>

#include "core/limits.hpp"
#include "core/text.hpp"
#include "task/label_mismatch.hpp"
#include "task/number_formats.hpp"

namespace foldgrid {

SystemReader::SystemReader(const PredictionsTable& table, TableRows rows, StagedTask& task,
                           Notices& notices)
    : table_(table),
      task_(task),
      instances_(*task.arrays.instances),
      folds_(*task.arrays.folds),
      notices_(notices),
      instance_indices_(index_names(instances_.ids)),
      label_indices_(index_names(instances_.label_names)),
      repeat_indices_(index_splits(table.repeat, rows, folds_.get_repeat_count())),
      fold_indices_(index_splits(table.fold, rows, folds_.count)),
      verified_gold_(instances_.size()) {
  if (table.repeat.empty() && folds_.get_repeat_count() > 1) {
    throw InputError({table.file},
                     std::format("task \"{}\" has {} repeats; add a \"repeat\" column, and give "
                                 "every id once in each repeat",
                                 task.record.name, folds_.get_repeat_count()));
  }
  match_numeric_labels(table.predicted, rows);
  match_numeric_labels(table.gold, rows);
}

void SystemReader::match_numeric_labels(const std::vector<Symbol>& column, TableRows rows) {
  NumberFormats number_formats;
  absl::flat_hash_map<std::string_view, std::uint32_t> label_by_name;
  for (const std::string& name : instances_.label_names) {
    number_formats.add_value(name);
    label_by_name.emplace(name, narrow<std::uint32_t>(label_by_name.size()));
  }
  for (const Symbol cell : table_.list_distinct(column, rows)) {
    const auto label_name = number_formats.find_text(table_.strings[cell]);
    if (label_name) label_indices_.try_emplace(cell, label_by_name.at(*label_name));
  }
}

// Another program may leave a backslash unescaped, whereas `export` doubles it.
SystemReader::IndexMap SystemReader::index_names(std::span<const std::string> names) const {
  IndexMap indices;
  indices.reserve(names.size());
  for (std::uint32_t i = 0; i < names.size(); ++i) {
    if (const auto cell = table_.strings.find(names[i])) indices.emplace(*cell, i);
    const auto escaped_entry = table_.escaped_symbols.find(names[i]);
    if (escaped_entry != table_.escaped_symbols.end()) indices[escaped_entry->second] = i;
  }
  return indices;
}

// If the counts are equal, only the order matters, so folds may be 1-based or named.
SystemReader::IndexMap SystemReader::index_splits(const std::vector<Symbol>& column, TableRows rows,
                                                  std::uint32_t split_count) const {
  const std::vector<Symbol> cells = table_.list_distinct(column, rows);
  IndexMap indices;
  for (std::uint32_t i = 0; i < cells.size(); ++i) {
    const long index =
        cells.size() == split_count ? i : parse_integer(table_.strings[cells[i]]).value_or(-1);
    if (index >= 0 && index < split_count) indices.emplace(cells[i], narrow<std::uint32_t>(index));
  }
  return indices;
}

std::uint32_t SystemReader::parse_instance(std::uint32_t row) const {
  const auto match = instance_indices_.find(table_.id[row]);
  const bool is_known_id = match != instance_indices_.end();
  if (is_known_id && folds_.assignments[0][match->second] != kNeverTested) return match->second;
  throw InputError(
      table_.get_location(row),
      std::format("id \"{}\" is {} task \"{}\"; `foldgrid features GRID` lists the "
                  "instances with their folds",
                  table_.strings[table_.id[row]],
                  is_known_id ? "a training-only instance of" : "unknown in", task_.record.name));
}

std::uint32_t SystemReader::parse_repeat(std::uint32_t row) const {
  if (table_.repeat.empty()) return 0;
  const auto match = repeat_indices_.find(table_.repeat[row]);
  if (match != repeat_indices_.end()) return match->second;
  throw InputError(
      table_.get_location(row),
      std::format("task \"{}\" has no repeat \"{}\"; its repeats are 0 to {}", task_.record.name,
                  table_.strings[table_.repeat[row]], folds_.get_repeat_count() - 1));
}

LabelId SystemReader::parse_label(std::uint32_t row) {
  std::vector<std::string>& labels = task_.metadata.label_names;
  const auto [entry, is_new] =
      label_indices_.try_emplace(table_.predicted[row], narrow<std::uint32_t>(labels.size()));
  if (is_new) labels.push_back(table_.get_text(table_.predicted[row]));
  if (labels.size() > limits::kMaxLabels) {
    throw InputError(table_.get_location(row),
                     std::format("column \"predicted\" raises the label count above the limit of "
                                 "{}; check that it contains labels",
                                 limits::kMaxLabels));
  }
  if (entry->second >= instances_.label_names.size()) {
    notices_.count(
        "predictions that are none of the task's labels, and so count as wrong",
        std::format("{} ({})", to_string(table_.get_location(row)), labels[entry->second]));
  }
  return narrow<LabelId>(entry->second);
}

void SystemReader::check_fold(std::uint32_t row, std::uint32_t instance_index,
                              std::uint32_t repeat) const {
  if (table_.fold.empty()) return;
  const std::size_t fold = to_index(folds_.assignments[repeat][instance_index]);
  const auto match = fold_indices_.find(table_.fold[row]);
  if (match != fold_indices_.end() && match->second == fold) return;
  throw InputError(
      table_.get_location(row),
      std::format("id \"{}\" is in fold \"{}\" here, but the task has it in fold {} "
                  "(counting from 0); systems are comparable only on the same folds, which "
                  "`foldgrid features GRID` lists",
                  instances_.ids[instance_index], table_.strings[table_.fold[row]], fold));
}

// For an instance with several gold labels, a row may list one or all of them.
void SystemReader::check_gold(std::uint32_t row, std::uint32_t instance_index) {
  if (table_.gold.empty() || verified_gold_[instance_index] == table_.gold[row]) return;
  const std::string_view cell = table_.strings[table_.gold[row]];
  const auto matches_cell = [&](const std::string& text) {
    return cell == text || table_.get_text(table_.gold[row]) == text;
  };
  const auto match = label_indices_.find(table_.gold[row]);
  bool is_match = match != label_indices_.end() &&
                  is_correct(instances_.gold[instance_index], narrow<LabelId>(match->second));
  std::string joined_names;
  for (const LabelId label : instances_.gold[instance_index]) {
    const std::string& name = instances_.label_names[to_index(label)];
    is_match = is_match || matches_cell(name);
    (joined_names += name) += kGoldSeparator;
  }
  joined_names.pop_back();
  if (!is_match && !matches_cell(joined_names)) {
    throw InputError(
        table_.get_location(row),
        std::format("id \"{}\" has the gold label \"{}\" here, but \"{}\" in task "
                    "\"{}\"; systems are comparable only on the same data",
                    instances_.ids[instance_index], cell, joined_names, task_.record.name));
  }
  verified_gold_[instance_index] = table_.gold[row];
}

void SystemReader::check_label_overlap(const std::string& name,
                                       const SystemLabels& predictions) const {
  std::map<std::string, std::size_t> counts;
  for (const LabelId label : predictions | std::views::join) {
    ++counts[task_.metadata.label_names[to_index(label)]];
  }
  const std::set known_labels(instances_.label_names.begin(), instances_.label_names.end());
  const LabelMismatch mismatch = find_label_mismatch(counts, known_labels);
  // A constant baseline may predict a label that only its training data has.
  const bool has_foreign_labels = mismatch.is_almost_all_unknown() && counts.size() > 1;
  if (!has_foreign_labels && !mismatch.has_systematic_variants()) return;
  throw InputError(
      {table_.file},
      std::format(
          "{} of {} predictions of \"{}\" have a label ({}) that task \"{}\" lacks (it has "
          "{}); write the predictions with the task's labels",
          mismatch.unknown_count, mismatch.total_count, name,
          format_label_list(mismatch.counterparts | std::views::keys | std::ranges::to<std::set>()),
          task_.record.name, format_label_list(known_labels)));
}

void SystemReader::check_completeness(const std::string& name,
                                      const SystemLabels& predictions) const {
  for (std::size_t repeat = 0; repeat < predictions.size(); ++repeat) {
    std::size_t missing_count = 0;
    std::size_t first_missing_index = 0;
    for (std::size_t i = 0; i < instances_.size(); ++i) {
      if (predictions[repeat][i] != kNoLabel || folds_.assignments[0][i] == kNeverTested) continue;
      if (missing_count++ == 0) first_missing_index = i;
    }
    if (missing_count == 0) continue;
    throw InputError(
        {table_.file},
        std::format("\"{}\" is missing {} of the {} ids of task \"{}\"{}, first \"{}\"; give a "
                    "prediction for every tested instance",
                    name, missing_count, task_.metadata.tested_count, task_.record.name,
                    predictions.size() > 1 ? std::format(" in repeat {}", repeat) : "",
                    instances_.ids[first_missing_index]));
  }
}

SystemLabels SystemReader::read(const std::string& name, TableRows rows) {
  std::vector predictions(folds_.get_repeat_count(), std::vector(instances_.size(), kNoLabel));
  for (const std::uint32_t row : rows) {
    const std::uint32_t instance_index = parse_instance(row);
    const std::uint32_t repeat = parse_repeat(row);
    if (predictions[repeat][instance_index] != kNoLabel) {
      const std::uint32_t first_row = *std::ranges::find_if(rows, [&](std::uint32_t other_row) {
        return parse_instance(other_row) == instance_index && parse_repeat(other_row) == repeat;
      });
      throw InputError(table_.get_location(row),
                       std::format("id \"{}\" is repeated for \"{}\", first on line {}; give each "
                                   "id once per config and repeat",
                                   instances_.ids[instance_index], name, table_.lines[first_row]));
    }
    check_fold(row, instance_index, repeat);
    check_gold(row, instance_index);
    predictions[repeat][instance_index] = parse_label(row);
  }
  check_completeness(name, predictions);
  for (std::vector<LabelId>& labels : predictions) std::erase(labels, kNoLabel);
  check_label_overlap(name, predictions);
  return predictions;
}

}  // namespace foldgrid
