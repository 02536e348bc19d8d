#include <absl/strings/str_cat.h>

#include <algorithm>
#include <format>
#include <ranges>

#include "cli/export.hpp"
#include "cli/tsv.hpp"
#include "metric/scores.hpp"
#include "store/import/predictions_table.hpp"

namespace foldgrid {
namespace {

/// Prints the rows of `configs`, which all belong to one task.
void print_task_predictions(const Results& results, std::span<const ConfigRef> configs,
                            bool has_gold_count) {
  constexpr std::size_t kBufferBytes = 1U << 16U;
  const TaskRecord& task = results.get_tasks()[configs.front().task_index];
  const Instances& instances = results.get_instances(configs.front().task_index);
  const Folds& folds = results.get_folds(configs.front().task_index);
  const std::vector<std::uint32_t> test_indices = list_tested_instances(folds);
  // The cells that are equal for every config are escaped once.
  const std::vector labels(std::from_range,
                           std::views::transform(instances.label_names, escape_tsv));
  std::vector<std::string> instance_cells(instances.size(), "\t");
  for (const std::uint32_t i : test_indices) {
    append_id_cells(instance_cells[i], instances, i);
    append_gold_cell(instance_cells[i], instances, i);
  }

  std::string lines;
  for (const ConfigRef config : configs) {
    for (std::uint32_t repeat = 0; repeat < task.repeat_count; ++repeat) {
      const std::string prefix =
          std::format("{}\t{}\t{}\t", escape_tsv(task.name),
                      escape_tsv(task.configs.get_text(config.config_index)), repeat);
      const std::vector<LabelId> predicted_labels = results.read_predictions(config, repeat);
      for (const std::uint32_t i : test_indices) {
        if (predicted_labels[i] == kNoLabel) continue;
        absl::StrAppend(&lines, prefix, to_index(folds.assignments[repeat][i]), instance_cells[i],
                        "\t", labels[to_index(predicted_labels[i])]);
        if (has_gold_count) absl::StrAppend(&lines, "\t", instances.gold[i].size());
        lines += '\n';
        if (lines.size() < kBufferBytes) continue;
        write_stdout(lines);
        lines.clear();
      }
    }
  }
  write_stdout(lines);
}

}  // namespace

void export_predictions(const Results& results, std::span<const ConfigRef> configs) {
  // `gold_count` lets `import` distinguish a separator in `gold` from a character of a label.
  const bool has_gold_count = std::ranges::any_of(configs, [&](ConfigRef config) {
    const Instances& instances = results.get_instances(config.task_index);
    return instances.gold.items.size() > instances.size();
  });
  write_stdout(kPredictionsHeader);
  write_stdout(has_gold_count ? "\tgold_count\n" : "\n");
  const auto is_same_task = [](ConfigRef a, ConfigRef b) { return a.task_index == b.task_index; };
  for (const auto task_configs : std::views::chunk_by(configs, is_same_task)) {
    print_task_predictions(results, task_configs, has_gold_count);
  }
}

}  // namespace foldgrid
