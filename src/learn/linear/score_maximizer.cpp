#include "learn/linear/score_maximizer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace foldgrid::linear {

ScoreMaximizer::ScoreMaximizer(const PredictionContext& context, const Sample& sample,
                               const Cell& cell, std::size_t cell_index)
    : context_(context),
      sample_(sample),
      requested_subproblems_(cell.subproblems),
      cell_index_(cell_index),
      scores_(sample.test_rows.items.size(), -HUGE_VALF),
      ranks_(scores_.size()) {
  if (cell.subproblems != nullptr) finished_subproblems_ = *cell.subproblems;
  for (std::size_t part = 0; part < sample.test_rows.size(); ++part) {
    const auto labels = sample.labels.by_part[part];
    for (const LabelCount& entry : labels.first(count_problems(labels.size()))) {
      if (cell.subproblems == nullptr) {
        ++pending_count_;
        continue;
      }
      const std::uint32_t subproblem = context.subproblem_index.find(part, entry.label);
      pending_count_ += std::exchange(finished_subproblems_[subproblem], 0);
    }
    // The second of two labels has no problem, and scores zero.
    if (labels.size() != 2) continue;
    const std::size_t row_offset = sample.test_rows.offsets[part];
    std::fill_n(scores_.data() + row_offset, sample.test_rows[part].size(), 0);
    std::fill_n(ranks_.data() + row_offset, sample.test_rows[part].size(), 1);
  }
  if (pending_count_ == 0) emit_result();
}

void ScoreMaximizer::add_scores(std::size_t part, const Solution& solution, const float* scores,
                                std::size_t stride) {
  const std::scoped_lock lock(mutex_);
  if (requested_subproblems_ != nullptr) {
    const std::uint32_t subproblem =
        context_.subproblem_index.find(part, solution.problem->positive_label);
    if ((*requested_subproblems_)[subproblem] == 0) return;
    finished_subproblems_[subproblem] = 1;
    has_new_scores_ = true;
  }
  is_converged_ = is_converged_ && solution.is_converged;
  const auto rank = static_cast<std::uint16_t>(solution.problem->rank);
  float* max_scores = scores_.data() + sample_.test_rows.offsets[part];
  std::uint16_t* ranks = ranks_.data() + sample_.test_rows.offsets[part];
  for (std::size_t i = 0, count = sample_.test_rows[part].size(); i < count; ++i) {
    const float score = scores[i * stride];
    if (!exceeds_maximum(score, rank, max_scores[i], ranks[i])) continue;
    max_scores[i] = score;
    ranks[i] = rank;
  }
  if (--pending_count_ == 0 || (has_new_scores_ && timer_.is_due(context_.checkpoint_bytes))) {
    emit_result();
  }
}

void ScoreMaximizer::flush() {
  const std::scoped_lock lock(mutex_);
  if (has_new_scores_) emit_result();
}

void ScoreMaximizer::emit_result() {
  context_.sink(cell_index_, make_result());
  has_new_scores_ = false;
  timer_.restart();
}

CellResult ScoreMaximizer::make_result() const {
  CellResult result{.predictions = std::vector<LabelId>(scores_.size())};
  const RaggedArray<std::uint32_t>& indices = sample_.test_indices;
  for (std::size_t part = 0; part < indices.size(); ++part) {
    const auto labels = sample_.labels.by_part[part];
    for (std::size_t i = indices.offsets[part]; i < indices.offsets[part + 1]; ++i) {
      result.predictions[indices.items[i]] =
          labels.empty() ? sample_.labels.task_majority : labels[ranks_[i]].label;
    }
    if (labels.size() > 1) result.covered_count += narrow<std::uint32_t>(indices[part].size());
  }
  if (!is_converged_) {
    result.outcome = Outcome::kUnconverged;
    result.reason = context_.solver.unconverged_reason;
  }
  if (is_full(finished_subproblems_)) return result;

  PartialScores& partial = result.partial;
  partial.subproblems = finished_subproblems_;
  partial.max_scores.resize(scores_.size());
  partial.ranks.resize(scores_.size());
  for (std::size_t i = 0; i < scores_.size(); ++i) {
    partial.max_scores[indices.items[i]] = scores_[i];
    partial.ranks[indices.items[i]] = ranks_[i];
  }
  return result;
}

}  // namespace foldgrid::linear
