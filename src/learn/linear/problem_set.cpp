#include "learn/linear/problem_set.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "core/parallel.hpp"

namespace foldgrid::linear {
namespace {

Sample draw_sample(const Matrices& matrices, const Setting& setting) {
  const Dataset& dataset = matrices.get_dataset();
  const auto training_indices = get_training_instances(dataset, setting.split, setting.train_share);
  std::vector<std::uint8_t> is_training(dataset.size());
  for (const std::uint32_t i : training_indices) is_training[i] = 1;
  const auto test_indices = get_test_indices(dataset.folds, setting.split);
  // By instance: its index in `test_indices` plus 1, or 0.
  std::vector<std::uint32_t> test_numbers(dataset.size());
  for (std::uint32_t i = 0; i < test_indices.size(); ++i) test_numbers[test_indices[i]] = i + 1;

  Sample sample{.labels = rank_labels(dataset, training_indices)};
  for (const Matrix& matrix : matrices.get_parts()) {
    for (std::uint32_t row = 0; row < matrix.instances.size(); ++row) {
      const std::uint32_t instance = matrix.instances[row];
      if (row < matrix.trainable_count) sample.training_mask.items.push_back(is_training[instance]);
      if (test_numbers[instance] == 0) continue;
      sample.test_rows.items.push_back(row);
      sample.test_indices.items.push_back(test_numbers[instance] - 1);
    }
    sample.training_mask.end_row();
    sample.test_rows.end_row();
    sample.test_indices.end_row();
  }
  return sample;
}

/// As in LIBLINEAR: with two labels both are weighted, with more only the positive one.
void balance_weights(Problem& problem, std::span<const LabelCount> labels) {
  double row_count = 0;
  for (const LabelCount& label : labels) row_count += label.count;
  const double mean = row_count / static_cast<double>(labels.size());
  problem.positive_weight = mean / labels[problem.rank].count;
  if (labels.size() == 2) problem.negative_weight = mean / labels[1].count;
}

}  // namespace

ProblemSet::ProblemSet(const Matrices& matrices, std::span<const SettingCells> settings,
                       const ProblemFilter& filter)
    : matrices_(&matrices) {
  for (const auto& [setting, targets, cell_indices] : settings) {
    const auto [entry, is_new] =
        distinct_samples_.try_emplace({setting.split, setting.train_share});
    if (is_new) entry->second = draw_sample(matrices, setting);
    samples_.push_back(&entry->second);
    distinct_views_.try_emplace(setting.types);
  }
  parallel_for(distinct_views_.size(), [&](std::size_t i) {
    auto& [types, views] = *std::next(distinct_views_.begin(), static_cast<std::ptrdiff_t>(i));
    views = matrices.get_views(types);
  });
  for (const SettingCells& group : settings) {
    views_.push_back(distinct_views_[group.setting.types].get());
  }

  const auto parts = matrices.get_parts();
  for (std::size_t part = 0; part < parts.size(); ++part) add_blocks(part, settings, filter);
  std::ranges::stable_sort(blocks_, std::greater(),
                           [&](const Block& block) { return parts[block.part].trainable_count; });
}

/// Packs the problems of one label together, as they have the same rows near the margin.
void ProblemSet::add_blocks(std::size_t part, std::span<const SettingCells> settings,
                            const ProblemFilter& filter) {
  std::vector<Problem> problems;
  for (std::uint32_t i = 0; i < settings.size(); ++i) {
    const Setting& setting = settings[i].setting;
    const auto labels = samples_[i]->labels.by_part[part];
    for (std::uint32_t rank = 0; rank < count_problems(labels.size()); ++rank) {
      if (filter && !filter(i, part, labels[rank].label)) continue;
      problems.push_back({.setting_index = i,
                          .rank = rank,
                          .view = &(*views_[i])[part],
                          .training_mask = samples_[i]->training_mask[part],
                          .positive_label = labels[rank].label,
                          .loss = setting.loss,
                          .has_bias = setting.has_bias,
                          .targets = settings[i].targets});
      if (setting.is_balanced) balance_weights(problems.back(), labels);
    }
  }
  absl::flat_hash_map<LabelId, std::uint32_t> label_counts;
  for (const auto& [label, count] : samples_[0]->labels.by_part[part]) label_counts[label] = count;
  const auto get_tolerance = [&](const Problem& problem) {
    return settings[problem.setting_index].setting.path_tolerance;
  };
  std::ranges::stable_sort(problems, std::greater(), [&](const Problem& problem) {
    return std::tuple(get_tolerance(problem), label_counts[problem.positive_label],
                      problem.positive_label);
  });

  const std::size_t max_size = matrices_->get_solver().max_block_size;
  const auto can_append = [&](std::span<const Problem> block, const Problem& next_problem) {
    // Two half-width blocks of one label each are faster than a full one that has both.
    const LabelId label = block.back().positive_label;
    const bool is_half_full = block.size() == max_size / 2 && block.front().positive_label == label;
    return block.size() < max_size && (!is_half_full || next_problem.positive_label == label) &&
           get_tolerance(next_problem) == get_tolerance(block.back());
  };
  for (std::size_t i = 0; i < problems.size(); ++i) {
    if (i == 0 || !can_append(blocks_.back().problems, problems[i])) blocks_.emplace_back(part);
    blocks_.back().problems.push_back(problems[i]);
  }
}

void ProblemSet::solve(ColumnScope scope,
                       const std::function<void(std::size_t, const Solutions&)>& sink) const {
  const Solver& solver = matrices_->get_solver();
  parallel_for(blocks_.size(), [&](std::size_t i) {
    const Matrix& matrix = matrices_->get_parts()[blocks_[i].part];
    const std::size_t end = scope == ColumnScope::kAll ? matrix.columns.size() : matrix.tested_end;
    solver.solve_block(matrix, blocks_[i].problems, [&](Solutions solutions) {
      LaneArray unfolded_weights;
      if (end > matrix.shared_end) {
        unfolded_weights = solver.unfold_weights(matrix, solutions, end);
        solutions.weights = unfolded_weights;
      }
      sink(blocks_[i].part, solutions);
    });
  });
}

}  // namespace foldgrid::linear
