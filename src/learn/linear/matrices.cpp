#include "learn/linear/matrices.hpp"

#include <algorithm>
#include <utility>

#include "core/parallel.hpp"
#include "feature/fold_transform.hpp"

namespace foldgrid::linear {
namespace {

constexpr std::size_t kMaxCachedViews = 64;

// The structured bindings stop compiling when a struct gains a member.

void transfer_matrix(auto& archive, auto& matrix) {
  auto& [instances, labels, trainable_count, rows, values, columns, shared_end, tested_end, owners,
         row_profiles, profiles, table] = matrix;
  transfer(archive, instances, labels, trainable_count, rows.offsets, rows.items, values, columns,
           shared_end, tested_end, owners, row_profiles, profiles.offsets, profiles.items);
}

/// Omits `has_type`, which follows from the view's types.
void transfer_view(auto& archive, auto& view) {
  auto& [has_type, has_column, column_count, equal_rows, mixed_sets, entry_count, pair_count] =
      view;
  transfer(archive, has_column, column_count, equal_rows.offsets, equal_rows.items, mixed_sets,
           entry_count, pair_count);
}

}  // namespace

Matrices::Matrices(const Dataset& dataset, const Solver& solver, Bytes packed_matrices)
    : dataset_(&dataset), solver_(&solver), parts_(dataset.part_count) {
  Unpacker unpacker(std::move(packed_matrices));
  transfer(unpacker, evidence_counts_);
  for (Matrix& part : parts_) transfer_matrix(unpacker, part);
  while (!unpacker.is_at_end()) {
    std::vector<TypeId> types;
    transfer(unpacker, types);
    auto views = std::make_shared<std::vector<View>>(parts_.size());
    for (View& view : *views) {
      view.has_type.resize(dataset.types.size());
      for (const TypeId type : types) view.has_type[to_index(type)] = true;
      transfer_view(unpacker, view);
    }
    views_.emplace(std::move(types), std::move(views));
  }
}

Bytes Matrices::pack_with_views(std::span<const std::vector<TypeId>> type_sets) const {
  std::vector<std::shared_ptr<const std::vector<View>>> views(
      std::min(type_sets.size(), kMaxCachedViews));
  parallel_for(views.size(), [&](std::size_t i) { views[i] = get_views(type_sets[i]); });
  Packer packer;
  transfer(packer, evidence_counts_);
  for (const Matrix& part : parts_) transfer_matrix(packer, part);
  for (std::size_t i = 0; i < views.size(); ++i) {
    transfer(packer, type_sets[i]);
    for (const View& view : *views[i]) transfer_view(packer, view);
  }
  return packer.take_bytes();
}

Matrices::Matrices(const MatrixSource& source, const Solver& solver)
    : dataset_(&source.dataset), solver_(&solver), parts_(build_matrices(source)) {
  for (const TypeEvidence* type : source.types) {
    evidence_counts_.push_back(type == nullptr ? 0 : type->evidence_count);
  }
}

std::shared_ptr<const std::vector<View>> Matrices::get_views(
    const std::vector<TypeId>& types) const {
  {
    const std::scoped_lock lock(mutex_);
    if (const auto entry = views_.find(types); entry != views_.end()) return entry->second;
  }
  auto views = std::make_shared<std::vector<View>>();
  for (const Matrix& part : parts_)
    views->push_back(make_view(part, types, dataset_->types.size()));
  const std::scoped_lock lock(mutex_);
  if (views_.size() < kMaxCachedViews) views_.emplace(types, views);
  return views;
}

std::unique_ptr<Matrices> make_shared_matrices(const Dataset& dataset, const Solver& solver) {
  MatrixSource source{.dataset = dataset, .is_folding_enabled = solver.unfold_weights != nullptr};
  const Folds& folds = dataset.folds;
  for (std::uint32_t i = 0; i < dataset.size(); ++i) {
    const bool is_trainable = folds.count > 1 || folds.assignments.front()[i] == kNeverTested;
    (is_trainable ? source.trainable_instances : source.test_only_instances).push_back(i);
  }
  for (std::size_t type = 0; type < dataset.types.size(); ++type) {
    const bool is_omitted = needs_refit(dataset, narrow<TypeId>(type), 1);
    source.types.push_back(is_omitted ? nullptr : &dataset.types[type]);
  }
  return std::make_unique<Matrices>(source, solver);
}

}  // namespace foldgrid::linear
