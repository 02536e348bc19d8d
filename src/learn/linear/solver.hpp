#pragma once

#include <functional>
#include <span>

#include "learn/config.hpp"
#include "learn/linear/lane_array.hpp"
#include "learn/linear/setting.hpp"
#include "learn/linear/view.hpp"

namespace foldgrid::linear {

/// A one-vs-rest problem on some rows of a matrix, for one or more values of C.
struct Problem {
  std::uint32_t setting_index = 0;
  /// The rank of `positive_label` among the labels of the part.
  std::uint32_t rank = 0;
  const View* view = nullptr;
  /// Per trainable row, whether this problem trains on it.
  std::span<const std::uint8_t> training_mask;
  LabelId positive_label{};
  LossId loss{};
  bool has_bias = true;
  /// The class weights, which multiply C.
  double positive_weight = 1;
  double negative_weight = 1;
  /// Ascending and distinct.
  std::span<const Target> targets;

  [[nodiscard]] double get_weight(LabelId label) const {
    return label == positive_label ? positive_weight : negative_weight;
  }

  /// Sums the squared lengths of a profile over the view's types. `shared_length` includes the
  /// bias.
  [[nodiscard]] TypeLength sum_lengths(std::span<const TypeLength> profile) const {
    TypeLength sum{.shared_length = has_bias ? 1.0F : 0.0F};
    for (const TypeLength& length : profile) {
      if (!view->has_type[to_index(length.type)]) continue;
      sum.shared_length += length.shared_length;
      sum.folded_length += length.folded_length;
    }
    return sum;
  }
};

struct Solution {
  const Problem* problem = nullptr;
  std::size_t lane = 0;
  bool is_converged = true;
};

/// The solutions of some problems for one target, interleaved in `width` lanes.
struct Solutions {
  Target target;
  std::span<const Solution> entries;
  std::size_t width = 1;
  /// [column][lane]
  std::span<const float> weights;
};

/// May be called from several threads at once.
using SolutionSink = std::function<void(const Solutions&)>;

/// The operations that distinguish one linear learner from another.
struct Solver {
  std::size_t max_block_size = 1;
  /// The `CellResult::reason` of a cell with an unconverged problem.
  const char* unconverged_reason = "";
  Setting (*make_setting)(const Config&, Split) = nullptr;
  Target (*make_target)(const Config&) = nullptr;
  /// Whether `solve_block` takes a matrix with a `table` for this loss.
  bool (*has_table_solver)(LossId) = nullptr;
  /// Emits the weights of the shared columns for each target of each problem. A block has at most
  /// `max_block_size` problems, of equal `path_tolerance`; no solution may depend on the others.
  void (*solve_block)(const Matrix&, std::span<const Problem>, const SolutionSink&) = nullptr;
  /// Sets scores[i][lane] to w.x of rows[i], summed in the order that LinearModel specifies.
  void (*score_rows)(const Matrix&, const Solutions&, std::span<const std::uint32_t> rows,
                     float* scores) = nullptr;
  /// Extends the weights to the folded columns before `end`. Null disables folding (see Matrix),
  /// which requires a dual with a diagonal term.
  LaneArray (*unfold_weights)(const Matrix&, const Solutions&, std::size_t end) = nullptr;
};

}  // namespace foldgrid::linear
