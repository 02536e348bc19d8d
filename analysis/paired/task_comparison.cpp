#include "analysis/paired/task_comparison.hpp"

#include <map>
#include <numeric>
#include <ranges>

#include "analysis/stats/sign_flip.hpp"
#include "analysis/stats/student_t.hpp"

namespace foldgrid::analysis {
namespace {

void add_task_ranks(std::span<CommonConfig> configs, std::size_t task_index) {
  std::vector<double> losses;
  for (const CommonConfig& config : configs) losses.push_back(config.entries[task_index]->loss);
  std::ranges::sort(losses);
  for (CommonConfig& config : configs) {
    const auto tied_range = std::ranges::equal_range(losses, config.entries[task_index]->loss);
    const auto doubled_rank =
        2 * (tied_range.begin() - losses.begin()) + std::ssize(tied_range) + 1;
    // Halves sum exactly, so equal rank sums stay equal.
    config.mean_rank += static_cast<double>(doubled_rank) / 2;
  }
}

Comparison test_task_differences(const Metric& metric, std::span<const double> differences) {
  const std::vector<std::int64_t> ranks = get_signed_ranks(differences);
  const TTestResult t = run_student_t_test(differences);
  const PValue p = run_sign_flip_test(ranks).p;
  return {.metric = &metric,
          .difference = t.mean,
          .is_a_better = metric.to_loss(std::reduce(ranks.begin(), ranks.end(), 0.0)) < 0,
          .result = {"wilcoxon", p, {}, "", differences.size(), get_min_p(differences.size())},
          .wilcoxon_p = p,
          .interval = {std::max(t.interval.low, -1.0), std::min(t.interval.high, 1.0)}};
}

}  // namespace

std::vector<CommonConfig> rank_common_configs(std::span<const TaskView* const> tasks) {
  std::map<std::string, CommonConfig> configs_by_name;
  double instance_count = 0;
  for (const TaskView* task : tasks) {
    const auto tested_count = static_cast<double>(task->get_test_set().test_indices.size());
    instance_count += tested_count;
    for (const Entry* entry : task->get_ranking()) {
      CommonConfig& config = configs_by_name[entry->get_name()];
      config.entries.push_back(entry);
      config.mean_score += entry->score / static_cast<double>(tasks.size());
      config.pooled_accuracy += entry->accuracy * tested_count;
    }
  }
  std::vector<CommonConfig> configs;
  for (CommonConfig& config : configs_by_name | std::views::values) {
    config.pooled_accuracy /= instance_count;
    if (config.entries.size() == tasks.size()) configs.push_back(std::move(config));
  }
  for (std::size_t i = 0; i < tasks.size(); ++i) add_task_ranks(configs, i);
  for (CommonConfig& config : configs) config.mean_rank /= static_cast<double>(tasks.size());
  std::ranges::stable_sort(configs, {}, [&](const CommonConfig& config) {
    const double mean_loss = tasks.front()->get_metric().to_loss(config.mean_score);
    return std::tuple(config.mean_rank, mean_loss, config.entries.front()->is_ablation());
  });
  return configs;
}

Comparison compare_across_tasks(std::span<const TaskView* const> tasks, const CommonConfig& a,
                                const CommonConfig& b, const FamilyOptions& options) {
  std::vector<double> differences;
  std::vector<double> raw_differences;
  std::vector<std::int64_t> unit_differences;
  Agreement total;
  std::uint32_t max_fold_count = 0;
  for (const auto [task, entry_a, entry_b] : std::views::zip(tasks, a.entries, b.entries)) {
    const TestedSide side_a = task->get_tested_side(*entry_a, *entry_b);
    const TestedSide side_b = task->get_tested_side(*entry_b, *entry_a);
    differences.push_back(side_a.score - side_b.score);
    raw_differences.push_back(entry_a->score - entry_b->score);
    unit_differences.append_range(side_a.outcomes->compute_differences(*side_b.outcomes));
    const Agreement table = side_a.outcomes->count_agreement(*side_b.outcomes);
    total = {total.both_correct + table.both_correct, total.a_only + table.a_only,
             total.b_only + table.b_only, total.both_incorrect + table.both_incorrect};
    max_fold_count = std::max(max_fold_count, task->get_record().fold_count);
  }
  const Metric& metric = tasks.front()->get_metric();
  Comparison result = test_task_differences(metric, differences);
  auto& [win_count, loss_count, pooled_p] = result.task_totals;
  for (const std::int64_t rank : get_signed_ranks(differences)) {
    ++((rank > 0) == metric.is_higher_better() ? win_count : loss_count);
  }
  if (differences != raw_differences) {
    const bool is_a_constant = a.entries.front()->is_majority();
    result.constant_score =
        is_a_constant ? b.mean_score + result.difference : a.mean_score - result.difference;
    confirm_constant_advantage(result, is_a_constant,
                               [&] { return test_task_differences(metric, raw_differences); });
  }
  result.agreement = total;
  result.mcnemar_p = options.mcnemar.run(total);
  if (metric.is_accuracy()) {
    pooled_p = inflate_p_value(run_sign_flip_test(unit_differences).p,
                               get_variance_factor(max_fold_count, options.cv_correction));
  }
  return result;
}

}  // namespace foldgrid::analysis
