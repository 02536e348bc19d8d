#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/hash.hpp"
#include "core/serialization.hpp"
#include "feature/dataset.hpp"
#include "learn/config.hpp"
#include "learn/model.hpp"

namespace foldgrid {

/// Per subproblem of a cell (see partial_result.hpp), 1 if it is in the set and otherwise 0.
using SubproblemSet = std::vector<std::uint8_t>;

/// One config on one fold of one repeat.
struct Cell {
  const Config* config = nullptr;
  Split split;
  /// The subproblems to compute. Null selects all of them, and disables partial results.
  const SubproblemSet* subproblems = nullptr;
};

/// Cells that share work, as indices into the cells that were planned.
struct Batch {
  std::vector<std::uint32_t> cell_indices;
  /// The estimated run time on one thread.
  double cost_seconds = 0;
  /// The number of consecutive subproblems that must stay together to be computed efficiently.
  std::uint32_t min_shard_size = 1;
};

enum class Outcome : std::uint8_t { kDone, kUnconverged, kFailed };

/// What merging needs to know about a result that covers only some subproblems.
struct PartialScores {
  SubproblemSet subproblems;
  /// Indexed like the predictions: the predicted label's score, and its rank for breaking ties.
  std::vector<float> max_scores;
  std::vector<std::uint16_t> ranks;
};

struct CellResult {
  Outcome outcome = Outcome::kDone;
  /// Set unless `outcome` is kDone.
  std::string reason;
  /// Indexed like `get_test_indices(folds, split)`; empty if the cell failed.
  std::vector<LabelId> predictions;
  /// The number of test instances that were predicted from evidence, not by a default.
  std::uint32_t covered_count = 0;
  /// Indexed like the config's types, for the orderings that rank types by a precision.
  std::vector<double> type_precisions;
  /// Empty if the result is final, as that of a failed cell always is.
  PartialScores partial;

  [[nodiscard]] bool is_partial() const { return !partial.subproblems.empty(); }
};

/// Receives a cell's index and result. It may be called from several threads at once, and must not
/// keep the reference. A cell with `subproblems` may get several results, one at a time, which
/// cover growing subsets of them. The last one covers them all, unless `run` throws.
using ResultSink = std::function<void(std::size_t, const CellResult&)>;

/// A learner with its precomputed state for a dataset, which must outlive it.
class Trainer {
 public:
  Trainer() = default;
  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;
  virtual ~Trainer() = default;

  /// Builds the state that all cells need on all threads, or takes it from `packed_state` unless
  /// that is empty. It may only be the first call; without it, the state is built on first use.
  virtual void precompute(Bytes&& /*packed_state*/) {}

  /// That state for configs with any of `type_sets`, where it is faster to broadcast than to build.
  [[nodiscard]] virtual Bytes pack_state(std::span<const std::vector<TypeId>> /*type_sets*/) const {
    return {};
  }

  /// Computes any set of its learner's cells; a result never depends on the other cells.
  /// Thread-safe, and parallelized by `parallel_for`. Throws Stopped soon after a stop is
  /// requested.
  virtual void run(std::span<const Cell> cells, const ResultSink& sink) const = 0;

  /// The model whose predictions `run` gives for this cell. Throws if the cell is not kDone. It has
  /// the evidence ids of features that are fitted on the cell's own training instances.
  [[nodiscard]] virtual Model fit(const Cell& cell) const = 0;
};

/// The parallelism that a plan should use.
struct Capacity {
  std::uint32_t rank_count = 1;
  std::uint32_t threads_per_rank = 1;
};

/// A large grid is planned in tiles, in config order but with work-sharing groups contiguous.
struct ConfigGrouping {
  /// Equal for configs that share most of their work. Null puts all configs in one group.
  Digest (*compute_key)(const Config&) = nullptr;
  /// Groups of more than `max_group_size` configs may be split across tiles.
  std::size_t max_group_size = SIZE_MAX;
};

struct Learner {
  std::string_view name;
  /// Part of every cell's key: raise it with any change that can alter a prediction.
  std::uint32_t version = 1;
  /// A baseline reads no evidence: it has no ablations, and no features in its name.
  bool needs_evidence = true;
  bool accepts_real_values = true;
  /// The registry appends `train_share` to these.
  std::vector<ParameterSpec> parameters;

  ConfigGrouping grouping;
  /// Puts each cell in exactly one batch.
  std::vector<Batch> (*plan_batches)(const Dataset&, std::span<const Cell>, Capacity) = nullptr;
  /// Each subproblem's fraction of a cell's cost. Null if cells have no subproblems.
  std::vector<double> (*estimate_subproblem_costs)(const Dataset&) = nullptr;
  std::unique_ptr<Trainer> (*make_trainer)(const Dataset&) = nullptr;
  /// Estimates the memory that a rank needs in addition to the dataset.
  std::size_t (*estimate_memory_bytes)(const Dataset&, Capacity) = nullptr;
  /// Estimates the non-zero weights of the model that `train` would save, for a learner with the
  /// parameter `c`. Returns nullopt if they cannot dominate the memory. May be null.
  std::optional<std::size_t> (*estimate_weight_count)(const Dataset&, const Config&) = nullptr;
};

std::span<const Learner> get_learners();

/// Null if there is none of that name.
const Learner* find_learner(std::string_view name);

}  // namespace foldgrid
