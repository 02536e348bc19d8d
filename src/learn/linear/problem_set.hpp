#pragma once

#include "learn/label_ranks.hpp"
#include "learn/linear/matrices.hpp"

namespace foldgrid::linear {

/// The training and test rows of a split at one `train_share`.
struct Sample {
  LabelRanks labels;
  /// [part][trainable row]
  RaggedArray<std::uint8_t> training_mask;
  /// By part: the test rows, ascending, and the index of each in `get_test_indices`.
  RaggedArray<std::uint32_t> test_rows;
  RaggedArray<std::uint32_t> test_indices;
};

/// The columns for which solutions must have weights.
enum class ColumnScope : std::uint8_t { kTested, kAll };

/// Whether to solve the problem of a setting index, a part and a positive label.
using ProblemFilter = std::function<bool(std::size_t, std::size_t, LabelId)>;

/// The problems of some settings, packed into blocks for the solver.
class ProblemSet {
 public:
  /// An empty `filter` selects every problem.
  ProblemSet(const Matrices& matrices, std::span<const SettingCells> settings,
             const ProblemFilter& filter = {});

  [[nodiscard]] const Sample& get_sample(std::size_t setting) const { return *samples_[setting]; }

  /// Solves the blocks in parallel, and calls `sink(part, solutions)` from any thread.
  void solve(ColumnScope scope,
             const std::function<void(std::size_t, const Solutions&)>& sink) const;

 private:
  struct Block {
    std::size_t part = 0;
    std::vector<Problem> problems;
  };

  void add_blocks(std::size_t part, std::span<const SettingCells> settings,
                  const ProblemFilter& filter);

  const Matrices* matrices_;
  std::map<std::pair<Split, double>, Sample> distinct_samples_;
  std::map<std::vector<TypeId>, std::shared_ptr<const std::vector<View>>> distinct_views_;
  // Indexed like the settings.
  std::vector<const Sample*> samples_;
  std::vector<const std::vector<View>*> views_;
  std::vector<Block> blocks_;
};

/// One label needs no problem, and two need one.
constexpr std::size_t count_problems(std::size_t label_count) {
  return label_count > 2 ? label_count : label_count / 2;
}

}  // namespace foldgrid::linear
