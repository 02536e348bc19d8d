#pragma once

#include <span>
#include <vector>

#include "analysis/paired/family.hpp"

/// Comparisons across tasks, in which each task counts once.
namespace foldgrid::analysis {

/// A config that is ranked in every task.
struct CommonConfig {
  /// Indexed like the tasks.
  Entries entries;
  /// Among the common configs; tied configs get the mean of their ranks.
  double mean_rank = 0;
  double mean_score = 0;
  double pooled_accuracy = 0;
};

/// In ascending order of `mean_rank`.
std::vector<CommonConfig> rank_common_configs(std::span<const TaskView* const> tasks);

/// Wilcoxon's test on the tasks' differences. It needs no cross-validation correction, as their
/// variance already includes that caused by overlapping training data. `tasks` must be the two or
/// more tasks on which `a` and `b` were ranked.
Comparison compare_across_tasks(std::span<const TaskView* const> tasks, const CommonConfig& a,
                                const CommonConfig& b, const FamilyOptions& options);

}  // namespace foldgrid::analysis
