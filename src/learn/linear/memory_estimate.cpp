#include "learn/linear/memory_estimate.hpp"

#include <atomic>
#include <set>
#include <utility>

#include "learn/linear/lanes.hpp"
#include "learn/linear/problem_set.hpp"
#include "learn/linear/sample_matrices.hpp"
#include "learn/linear/trainer.hpp"

namespace foldgrid::linear {
namespace {

std::size_t count_evidence(const Dataset& dataset) {
  std::size_t evidence_count = 0;
  for (const TypeEvidence& type : dataset.types) evidence_count += type.evidence_count;
  return evidence_count;
}

std::size_t count_nonzero_weights(const Matrices& matrices, const ProblemSet& problem_set) {
  std::atomic<std::size_t> weight_count = 0;
  problem_set.solve(ColumnScope::kAll, [&](std::size_t part, const Solutions& solutions) {
    std::size_t count = 0;
    for (std::size_t column = 0; column < matrices.get_parts()[part].columns.size(); ++column) {
      for (const Solution& solution : solutions.entries) {
        count += solutions.weights[column * solutions.width + solution.lane] != 0 ? 1 : 0;
      }
    }
    weight_count += count;
  });
  return weight_count;
}

}  // namespace

std::size_t count_entries(const Dataset& dataset) {
  std::size_t entry_count = dataset.size();
  for (const TypeEvidence& type : dataset.types) entry_count += type.rows.items.size();
  return entry_count;
}

std::size_t estimate_memory_bytes(const Dataset& dataset, const Solver& solver, Capacity capacity) {
  const std::size_t column_count = count_evidence(dataset);
  const std::size_t matrix_bytes =
      8 * count_entries(dataset) + 16 * (column_count + dataset.size());
  // Three copies each of the duals and of the weights, of which about a third are shared.
  const std::size_t block_bytes =
      3 * kMaxLanes * sizeof(float) * (dataset.size() + column_count / 3);
  // A batch has one block of problems per label.
  const std::size_t problem_bytes = dataset.label_names.size() * kMaxLanes * sizeof(Problem);
  // Each thread may hold a sample's matrix, with its refitted evidence and its table.
  const std::size_t matrix_count =
      prefers_sample_matrices(dataset, solver) ? 2UZ * capacity.threads_per_rank : 1;
  return matrix_count * matrix_bytes + problem_bytes +
         capacity.threads_per_rank * block_bytes / dataset.part_count;
}

std::optional<std::size_t> estimate_weight_count(const Dataset& dataset, const Config& config,
                                                 const Solver& solver) {
  // Below either limit, even dense weights take little more memory than the solver or the process.
  constexpr std::size_t kMinLabelCount = 2 * kMaxLanes;
  constexpr std::size_t kMinDenseCount = 2'000'000;
  // No instance is in the fold after the last, so it trains on all, as `train` does.
  const Split split{.fold = FoldId{dataset.folds.count > 1 ? dataset.folds.count : 0}};
  const auto labels = rank_labels(dataset, get_training_instances(dataset, split)).by_part;
  const std::size_t labels_per_part = labels.items.size() / dataset.part_count;
  if (labels_per_part < kMinLabelCount ||
      labels_per_part * count_evidence(dataset) < kMinDenseCount) {
    return std::nullopt;
  }

  const std::size_t stride = (labels.items.size() + kMaxLanes - 1) / kMaxLanes;
  std::set<std::pair<std::size_t, LabelId>> sampled_labels;
  for (std::size_t i = stride / 2, part = 0; i < labels.items.size(); i += stride) {
    while (labels.offsets[part + 1] <= i) ++part;
    sampled_labels.emplace(part, labels.items[i].label);
  }
  const Cell cell{&config, split};
  const std::vector<SettingCells> settings = group_by_setting({&cell, 1}, solver);
  const auto is_sampled = [&](std::size_t, std::size_t part, LabelId label) {
    return sampled_labels.contains({part, label});
  };
  std::size_t weight_count = 0;
  visit_sample_matrices(dataset, solver, settings, [&](const Matrices& matrices, auto) {
    weight_count = count_nonzero_weights(matrices, ProblemSet(matrices, settings, is_sampled));
  });
  return weight_count * labels.items.size() / sampled_labels.size();
}

}  // namespace foldgrid::linear
