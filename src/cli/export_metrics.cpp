#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <set>

#include "cli/export.hpp"
#include "cli/tsv.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "metric/scores.hpp"
#include "store/records.hpp"

namespace foldgrid {
namespace {

std::string_view format_status_cell(const CellStateCounts& cells) {
  if (cells.failed_count > 0) return "failed";
  if (cells.missing_count > 0) return "incomplete";
  return cells.unconverged_count > 0 ? "unconverged" : "complete";
}

void append_metric_cell(std::string& line, std::string_view text) {
  line += '\t';
  append_tsv_cell(line, text);
}

class MetricsTable {
 public:
  MetricsTable(const Results& results, std::span<const ConfigRef> configs, bool is_by_fold)
      : results_(results), is_by_fold_(is_by_fold), test_indices_(results.get_tasks().size()) {
    for (const auto [task, config] : configs) {
      parameter_names_.insert_range(results.get_tasks()[task].configs.get_parameter_names(config));
      if (test_indices_[task].empty()) add_task(task);
    }
  }

  [[nodiscard]] std::string format_header() const {
    std::string line = "task\tconfig\tn\tcorrect\taccuracy\tcoverage\tmacro_f1";
    for (const std::string& name : parameter_names_) append_metric_cell(line, name);
    if (is_by_fold_) line += "\trepeat\tfold";
    for (const std::string& name : scoring_names_) append_metric_cell(line, name);
    return line + "\tlearner\tfeatures\torigin\tstatus" + (is_by_fold_ ? "\treason\n" : "\n");
  }

  [[nodiscard]] std::string format_rows(ConfigRef config) const {
    const TaskRecord& task = results_.get_tasks()[config.task_index];
    const Instances& instances = results_.get_instances(config.task_index);
    const std::span<const CellRecord> cells = results_.get_cells(config);
    const auto& test_indices = test_indices_[config.task_index];
    Scores pooled_scores(instances);
    std::string lines;
    for (std::uint32_t repeat = 0; repeat < task.repeat_count; ++repeat) {
      const std::vector<LabelId> predicted_labels = results_.read_predictions(config, repeat);
      if (!is_by_fold_) {
        pooled_scores.add(predicted_labels, test_indices[0]);
        continue;
      }
      for (std::uint32_t fold = 0; fold < task.fold_count; ++fold) {
        const std::size_t cell = std::size_t{repeat} * task.fold_count + fold;
        append_row(lines, config, Scores(instances).add(predicted_labels, test_indices[cell]),
                   cells.subspan(cell, 1), {repeat, FoldId{fold}});
      }
    }
    if (!is_by_fold_) append_row(lines, config, pooled_scores, cells, {});
    return lines;
  }

 private:
  void add_task(std::uint32_t task) {
    for (const Scoring& scoring : results_.get_instances(task).scorings)
      scoring_names_.insert(scoring.name);
    const Folds& folds = results_.get_folds(task);
    const std::vector<std::uint32_t> test_indices = list_tested_instances(folds);
    auto& cells = test_indices_[task];
    if (!is_by_fold_) return cells.push_back(test_indices);
    cells.resize(std::size_t{folds.get_repeat_count()} * folds.count);
    for (std::size_t repeat = 0; repeat < folds.get_repeat_count(); ++repeat) {
      for (const std::uint32_t i : test_indices) {
        cells[repeat * folds.count + to_index(folds.assignments[repeat][i])].push_back(i);
      }
    }
  }

  void append_row(std::string& line, ConfigRef config, const Scores& scores,
                  std::span<const CellRecord> cells, Split split) const {
    const ConfigRecords& configs = results_.get_tasks()[config.task_index].configs;
    const ConfigName config_name = configs.get_name(config.config_index);
    const ConfigOrigin origin = configs.get_origin(config.config_index);
    const CellStateCounts cell_counts = CellStateCounts().add(cells);
    // A ratio over only some folds is NaN, as it is not comparable with ratios over all folds.
    const bool is_complete = cell_counts.missing_count + cell_counts.failed_count == 0;
    const auto append_ratio = [&](double ratio) {
      append_metric_cell(line, is_complete && !std::isnan(ratio) ? format_number(ratio) : "NaN");
    };
    std::uint64_t covered_count = 0;
    for (const CellRecord& cell : cells) covered_count += cell.covered_count;

    append_tsv_cell(line, results_.get_tasks()[config.task_index].name);
    append_metric_cell(line, config_name.text);
    line += std::format("\t{}\t{}", scores.get_count(), scores.get_correct_count());
    append_ratio(scores.get_accuracy());
    append_ratio(
        compute_ratio(covered_count, origin == ConfigOrigin::kImported ? 0 : scores.get_count()));
    append_ratio(scores.get_macro_f1());
    const std::vector<NamedParameter>& parameters = config_name.parameters;
    for (const std::string& name : parameter_names_) {
      const auto match = std::ranges::find(parameters, name, &NamedParameter::name);
      append_metric_cell(line, match == parameters.end() ? "" : match->value);
    }
    if (is_by_fold_) line += std::format("\t{}\t{}", split.repeat, to_index(split.fold));
    const std::vector<Scoring>& scorings = results_.get_instances(config.task_index).scorings;
    for (const std::string& name : scoring_names_) {
      const auto match = std::ranges::find(scorings, name, &Scoring::name);
      append_ratio(match == scorings.end() ? NAN
                                           : scores.get_partial_credit(match - scorings.begin()));
    }
    append_metric_cell(line, config_name.learner);
    append_metric_cell(line, config_name.features);
    append_metric_cell(line, std::array{"grid", "earlier-grid", "imported"}[to_index(origin)]);
    append_metric_cell(line, format_status_cell(cell_counts));
    if (is_by_fold_) append_metric_cell(line, results_.get_reason(config, split));
    line += '\n';
  }

  const Results& results_;
  bool is_by_fold_;
  std::set<std::string> parameter_names_;
  std::set<std::string> scoring_names_;
  /// Per task: the instances of each cell or, without `is_by_fold_`, all tested ones as one list.
  std::vector<std::vector<std::vector<std::uint32_t>>> test_indices_;
};

}  // namespace

void export_metrics(const Results& results, std::span<const ConfigRef> configs, bool is_by_fold) {
  const MetricsTable table(results, configs, is_by_fold);
  // All rows are formatted before any is printed, so corrupt data causes no partial output.
  std::vector<std::string> rows(configs.size());
  parallel_for(configs.size(), [&](std::size_t i) { rows[i] = table.format_rows(configs[i]); });
  write_stdout(table.format_header());
  for (const std::string& lines : rows) write_stdout(lines);
}

}  // namespace foldgrid
