#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "core/serialization.hpp"
#include "learn/linear/solver.hpp"

namespace foldgrid::linear {

/// Matrices in the layout that a solver needs, and a cache of their views.
class Matrices {
 public:
  Matrices(const MatrixSource& source, const Solver& solver);
  /// Restores the result of `pack_with_views`.
  Matrices(const Dataset& dataset, const Solver& solver, Bytes packed_matrices);

  [[nodiscard]] const Dataset& get_dataset() const { return *dataset_; }
  [[nodiscard]] const Solver& get_solver() const { return *solver_; }
  [[nodiscard]] std::span<const Matrix> get_parts() const { return parts_; }
  [[nodiscard]] std::uint32_t get_evidence_count(TypeId type) const {
    return evidence_counts_[to_index(type)];
  }

  /// By part. Thread-safe.
  [[nodiscard]] std::shared_ptr<const std::vector<View>> get_views(
      const std::vector<TypeId>& types) const;

  /// Packs matrices that are not tables, with as many views of `type_sets` as the cache holds.
  [[nodiscard]] Bytes pack_with_views(std::span<const std::vector<TypeId>> type_sets) const;

 private:
  const Dataset* dataset_;
  const Solver* solver_;
  std::vector<std::uint32_t> evidence_counts_;
  std::vector<Matrix> parts_;
  mutable std::mutex mutex_;
  mutable std::map<std::vector<TypeId>, std::shared_ptr<const std::vector<View>>> views_;
};

/// The matrices for every setting that does not need those of its own sample (sample_matrices.hpp).
/// The folds are then lane masks.
std::unique_ptr<Matrices> make_shared_matrices(const Dataset& dataset, const Solver& solver);

}  // namespace foldgrid::linear
