#include "learn/partial_result.hpp"

#include <functional>

namespace foldgrid {
namespace {

void merge_maxima(CellResult& target, const CellResult& source) {
  float* max_scores = target.partial.max_scores.data();
  std::uint16_t* ranks = target.partial.ranks.data();
  LabelId* predictions = target.predictions.data();
  const float* source_scores = source.partial.max_scores.data();
  const std::uint16_t* source_ranks = source.partial.ranks.data();
  const LabelId* source_predictions = source.predictions.data();
  const std::size_t count = target.predictions.size();
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) {
    const float score = source_scores[i];
    const std::uint16_t rank = source_ranks[i];
    const LabelId label = source_predictions[i];
    const bool is_better = exceeds_maximum(score, rank, max_scores[i], ranks[i]);
    max_scores[i] = is_better ? score : max_scores[i];
    ranks[i] = is_better ? rank : ranks[i];
    predictions[i] = is_better ? label : predictions[i];
  }
}

}  // namespace

void unite_subproblems(SubproblemSet& target, const SubproblemSet& source) {
  target.resize(source.size());
  std::ranges::transform(target, source, target.begin(), std::bit_or());
}

void merge_results(CellResult& target, const CellResult& source) {
  if (!target.is_partial()) return;
  if (!source.is_partial()) {
    target = source;
    return;
  }
  if (source.outcome > target.outcome) {
    target.outcome = source.outcome;
    target.reason = source.reason;
  }
  merge_maxima(target, source);
  unite_subproblems(target.partial.subproblems, source.partial.subproblems);
  if (is_full(target.partial.subproblems)) target.partial = {};
}

bool CheckpointTimer::is_due(std::size_t byte_count, Clock::time_point now) const {
  using Seconds = std::chrono::duration<double>;
  constexpr Seconds kMinInterval{0.2};
  constexpr Seconds kMaxInterval{15};
  constexpr double kMaxBytesPerSecond = 5e6;
  const Seconds interval =
      std::max(std::clamp(Seconds(now - start_time_) / 16, kMinInterval, kMaxInterval),
               Seconds(static_cast<double>(byte_count) / kMaxBytesPerSecond));
  return now - interval_start_ >= interval;
}

}  // namespace foldgrid
