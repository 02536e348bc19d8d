#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <cmath>

#include "learn/linear/memory_estimate.hpp"
#include "learn/linear/problem_set.hpp"
#include "learn/linear/subproblems.hpp"
#include "learn/linear/svm/lane_kernels.hpp"
#include "learn/linear/svm/loss.hpp"
#include "learn/linear/svm/svm_solver.hpp"
#include "learn/linear/trainer.hpp"

namespace foldgrid::linear::svm {
namespace {

std::vector<ParameterSpec> make_parameter_specs() {
  using enum ParameterKind;
  return {{"c", kNumber, 1.0, {}, 1e-9, 1e6, /*is_always_named=*/true},
          {"loss", kChoice, std::string("squared-hinge"), {"squared-hinge", "hinge"}},
          {"bias", kFlag, true},
          {"class_weight", kChoice, std::string("none"), {"none", "balanced"}},
          {"tolerance", kNumber, kDefaultTolerance, {}, 1e-9, 0.1}};
}

/// Equal for configs whose cells lie on the same regularization paths.
Digest compute_path_digest(const Config& config) {
  const Setting setting = get_solver().make_setting(config, {});
  Hasher hasher;
  hasher.add(setting.path_tolerance).add(setting.loss).add(setting.is_balanced);
  return hasher.add(setting.has_bias).add(setting.train_share).add(setting.types).get_digest();
}

/// The mean, rounded up.
std::size_t count_labels_per_part(const Dataset& dataset) {
  absl::flat_hash_set<std::pair<PartId, LabelId>> pairs;
  for (auto i = 0UZ; i < dataset.size(); ++i) pairs.emplace(dataset.parts[i], dataset.get_label(i));
  return (pairs.size() + dataset.part_count - 1) / dataset.part_count;
}

double estimate_path_seconds(const SettingCells& group, double step_seconds) {
  const double step_count = std::max(0.0, std::log10(group.targets.back().c) + 3);
  return step_seconds * group.setting.train_share *
         (step_count + static_cast<double>(group.targets.size())) / 2;
}

/// A batch has one setting per lane, which gives one block per label, and threads and ranks share
/// those blocks. A last round of blocks that would leave threads idle uses half of the lanes.
std::vector<Batch> plan_batches(const Dataset& dataset, std::span<const Cell> cells,
                                Capacity capacity) {
  constexpr double kSecondsPerEntryAndStep = 1e-8;
  // The fixed cost of visiting a row.
  constexpr std::size_t kEntriesPerVisit = 10;
  const std::size_t problem_count = std::max(1UZ, count_problems(count_labels_per_part(dataset)));
  const double step_seconds =
      kSecondsPerEntryAndStep / kMaxLanes *
      static_cast<double>((count_entries(dataset) + kEntriesPerVisit * dataset.size()) *
                          problem_count);
  const std::size_t thread_count = std::size_t{capacity.rank_count} * capacity.threads_per_rank;
  const std::size_t batches_per_round = (thread_count + problem_count - 1) / problem_count;

  const auto groups = group_by_matrices(dataset, get_solver(), cells);
  std::size_t remaining_count = 0;
  for (const auto& [sample, settings] : groups) remaining_count += settings.size();
  std::size_t batch_size = 0;
  std::vector<Batch> batches;
  for (const auto& [sample, settings] : groups) {
    for (std::span pending_settings = settings; !pending_settings.empty();) {
      if (batches.size() % batches_per_round == 0) {
        const bool has_idle_threads =
            remaining_count * problem_count <= thread_count * kMaxLanes / 2;
        batch_size = has_idle_threads ? kMaxLanes / 2 : kMaxLanes;
      }
      const std::size_t size = std::min(batch_size, pending_settings.size());
      // Each shard builds a sample's matrices again, which takes about as long as one block.
      const std::size_t min_problem_count = sample ? 2 * kMaxLanes : kMaxLanes / 2;
      Batch& batch = batches.emplace_back();
      batch.min_shard_size = narrow<std::uint32_t>(std::max(1UZ, min_problem_count / size));
      for (const SettingCells& group : pending_settings.first(size)) {
        batch.cell_indices.append_range(group.cell_indices.items);
        batch.cost_seconds += estimate_path_seconds(group, step_seconds);
      }
      pending_settings = pending_settings.subspan(size);
      remaining_count -= size;
    }
  }
  return batches;
}

}  // namespace
}  // namespace foldgrid::linear::svm

namespace foldgrid {

Learner make_svm_learner() {
  namespace svm = linear::svm;
  return {
      .name = "svm",
      .version = 2,
      .parameters = svm::make_parameter_specs(),
      // With a long axis of C, a tile must still have enough paths to fill the lanes.
      .grouping = {.compute_key = svm::compute_path_digest, .max_group_size = 64},
      .plan_batches = svm::plan_batches,
      .estimate_subproblem_costs = linear::estimate_subproblem_costs,
      .make_trainer =
          [](const Dataset& dataset) { return linear::make_trainer(dataset, svm::get_solver()); },
      .estimate_memory_bytes =
          [](const Dataset& dataset, Capacity capacity) {
            return linear::estimate_memory_bytes(dataset, svm::get_solver(), capacity);
          },
      .estimate_weight_count =
          [](const Dataset& dataset, const Config& config) {
            return linear::estimate_weight_count(dataset, config, svm::get_solver());
          }};
}

}  // namespace foldgrid
