#pragma once

#include <cstdint>
#include <mutex>
#include <vector>

#include "learn/linear/problem_set.hpp"
#include "learn/linear/subproblems.hpp"
#include "learn/partial_result.hpp"

namespace foldgrid::linear {

/// What the cells of one `predict_cells` call have in common.
struct PredictionContext {
  const Solver& solver;
  const SubproblemIndex& subproblem_index;
  const ResultSink& sink;
  /// The size of the partial results of all those cells.
  std::size_t checkpoint_bytes = 0;
};

/// The running argmax over labels for each test row of one cell, for problems in any order. It
/// emits the cell's result after the last problem, and partial results periodically. Thread-safe.
class ScoreMaximizer {
 public:
  /// Emits the result at once if `cell` requests no problem that `sample` has.
  ScoreMaximizer(const PredictionContext& context, const Sample& sample, const Cell& cell,
                 std::size_t cell_index);

  /// `scores[i * stride]` is the score of the part's test row i. Ignores an unrequested problem.
  void add_scores(std::size_t part, const Solution& solution, const float* scores,
                  std::size_t stride);
  /// Emits a partial result if any score was added since the last result.
  void flush();

 private:
  [[nodiscard]] CellResult make_result() const;
  void emit_result();

  const PredictionContext& context_;
  const Sample& sample_;
  const SubproblemSet* requested_subproblems_;
  std::size_t cell_index_;

  std::mutex mutex_;
  std::vector<float> scores_;
  std::vector<std::uint16_t> ranks_;
  bool is_converged_ = true;
  /// Empty if the cell has no `subproblems`.
  SubproblemSet finished_subproblems_;
  std::size_t pending_count_ = 0;
  bool has_new_scores_ = false;
  CheckpointTimer timer_;
};

}  // namespace foldgrid::linear
