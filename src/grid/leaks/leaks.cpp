#include "grid/leaks/leaks.hpp"

#include <algorithm>
#include <functional>
#include <ranges>
#include <set>
#include <tuple>

#include "grid/leaks/column_names.hpp"
#include "grid/leaks/detectors.hpp"

namespace foldgrid {
namespace {

/// The columns that can name a subject or period: all of a table, and the token fields that are
/// constant within each sentence.
std::set<std::string> find_subject_candidates(const Task& task) {
  const Fields& fields = task.fields;
  if (fields.anchors.empty()) return {std::from_range, std::views::keys(fields.columns)};
  std::set<std::string> names;
  const Corpus& corpus = fields.corpus;
  for (const auto& [name, column] : corpus.columns) {
    const auto is_constant_in_sentence = [&](const Sentence& sentence) {
      const auto values = std::span(column).subspan(sentence.tokens.begin, sentence.tokens.size());
      return std::ranges::adjacent_find(values, std::not_equal_to()) == values.end();
    };
    if (column.size() == corpus.get_token_count() && corpus.sentences.size() < column.size() &&
        std::ranges::all_of(corpus.sentences, is_constant_in_sentence)) {
      names.insert(name);
    }
  }
  return names;
}

}  // namespace

std::vector<Leak> find_leaks(const Task& task, const TaskSpec& spec,
                             std::span<const std::string> feature_fields) {
  const Fields& fields = task.fields;
  const std::set<std::string> features(feature_fields.begin(), feature_fields.end());
  const std::set<std::string> subject_candidates = find_subject_candidates(task);
  std::set<std::string> names = subject_candidates;
  for (const std::string& name : features) {
    // The words of a text are the input of its task, however well they predict the label.
    if (fields.anchors.empty() || !is_word_field_name(name)) names.insert(name);
  }
  names.erase(task.label_field);
  for (const std::string& key : {spec.fold, spec.split_by}) {
    if (!key.empty()) names.erase(fields.resolve_name(key).value_or(key));
  }
  if (names.empty() || task.instances.label_names.size() < 2) return {};

  const LabelSample sample = make_label_sample(task, names.size());
  std::vector<ColumnSummary> columns;
  for (EncodedColumn& column : encode_fields(fields, names, sample.instances)) {
    columns.emplace_back(std::move(column), sample);
  }
  SubjectDetector subject_detector(columns);
  SubjectDetector part_detector(columns);
  const std::string group = spec.group.empty() ? "" : fields.resolve_name(spec.group).value_or("");
  // If one measurement identifies the subjects, the others repeat for the same reason.
  const bool is_grouped_by_measurement = std::ranges::any_of(
      columns,
      [&](const ColumnSummary& column) { return column.name == group && column.is_real_valued(); });
  std::vector<const ColumnSummary*> pair_candidates;
  std::vector<Leak> leaks;
  for (const ColumnSummary& column : columns) {
    const auto make_label_leak = [&](std::string reason) {
      return Leak{column.name, LeakKind::kLabel, std::move(reason)};
    };
    std::optional<Leak> leak = detect_label_copy(column).transform(make_label_leak);
    if (!leak) leak = detect_missing_value_leak(column).transform(make_label_leak);
    const bool is_candidate =
        subject_candidates.contains(column.name) &&
        (!is_grouped_by_measurement || column.name == group || !column.is_real_valued());
    if (!leak && is_candidate) {
      leak = detect_period(column, columns);
      if (!leak) leak = subject_detector.detect_subject(column);
    }
    if (leak && leak->kind == LeakKind::kSubject && column.name == group) {
      leak->kind = LeakKind::kUngroupableSubject;
      leak->hint = "give equal values of that column the same spelling, as `group` compares text";
    }
    if (!leak && is_row_index(column, columns))
      leak = {column.name, LeakKind::kRowIndex, "looks like a row index"};
    // Values that stay within one group never reach a test fold, but their order does.
    const bool is_group_local = !column.is_numeric() && column.is_nested_in_groups();
    if ((!leak || leak->kind == LeakKind::kPossibleSubject) && !is_group_local) {
      if (auto reason = detect_value_leak(column)) leak = make_label_leak(std::move(*reason));
    }
    if (!leak && is_candidate) leak = detect_embedded_subject(column, part_detector);
    if (is_candidate && (!leak || !leak->needs_exclusion())) pair_candidates.push_back(&column);
    if (leak) leaks.push_back(std::move(*leak));
  }
  if (find_best_group(leaks) == nullptr) {
    if (auto leak = detect_subject_pair(pair_candidates, columns)) {
      std::erase_if(leaks, [&](const Leak& other) { return other.column == leak->column; });
      leaks.insert(std::ranges::lower_bound(leaks, leak->column, {}, &Leak::column), *leak);
    }
  }
  std::erase_if(leaks, [&](const Leak& leak) {
    return !leak.needs_group() && leak.kind != LeakKind::kUngroupableSubject &&
           !features.contains(leak.column);
  });
  return leaks;
}

const Leak* find_best_group(std::span<const Leak> leaks) {
  const auto best_leak = std::ranges::max_element(leaks, {}, [](const Leak& leak) {
    return std::tuple(leak.needs_group(), is_subject_name(leak.column), is_id_name(leak.column),
                      leak.log_evidence);
  });
  return best_leak != leaks.end() && best_leak->needs_group() ? &*best_leak : nullptr;
}

}  // namespace foldgrid
