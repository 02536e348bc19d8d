#include "analysis/stats/bootstrap.hpp"

#include <map>
#include <mutex>

#include "core/parallel.hpp"
#include "core/random.hpp"

namespace foldgrid::analysis {
namespace {

static_assert(kResampleCount % kLaneCount == 0);

/// Whether `scores` are so many standard deviations worse than `best_scores` that they win no draw.
bool is_dominated(const Metric& metric, const LaneScores& scores, const LaneScores& best_scores) {
  constexpr double kMinDeviations = 7;
  double mean = 0;
  double sum_of_squares = 0;
  for (std::size_t lane = 0; lane < kLaneCount; ++lane) {
    const double difference = metric.to_loss(scores[lane] - best_scores[lane]);
    mean += difference / kLaneCount;
    sum_of_squares += difference * difference / kLaneCount;
  }
  return mean > kMinDeviations * std::sqrt(std::max(sum_of_squares - mean * mean, 0.0));
}

}  // namespace

Bootstrap::Bootstrap(std::vector<std::uint32_t> unit_sizes, std::uint64_t seed)
    : unit_sizes_(std::move(unit_sizes)) {
  const std::size_t unit_count = unit_sizes_.size();
  Random random{seed, unit_count};
  while (draws_.size() < kResampleCount / kLaneCount) {
    std::vector<DrawLanes> weights(unit_count);
    for (std::size_t i = 0; i < unit_count; ++i) {
      for (std::size_t lane = 0; lane < kLaneCount; ++lane)
        weights[random.draw_index(unit_count)][lane] += 1;
    }
    draws_.push_back(make_draws(std::move(weights)));
  }
}

Bootstrap::Draws Bootstrap::make_draws(std::vector<DrawLanes> weights) const {
  Draws draws{std::move(weights)};
  for (std::size_t unit = 0; unit < unit_sizes_.size(); ++unit) {
    const SlotValue size{0, static_cast<float>(unit_sizes_[unit])};
    add_weighted_unit({&size, 1}, draws.weights[unit], {&draws.instance_counts, 1});
  }
  return draws;
}

Bootstrap::Draws Bootstrap::make_out_of_bag_draws(const Draws& draws) const {
  std::vector<DrawLanes> weights = draws.weights;
  for (DrawLanes& unit : weights) {
    for (float& weight : unit) weight = weight == 0 ? 1 : 0;
  }
  return make_draws(std::move(weights));
}

LaneScores Bootstrap::compute_draw_scores(const UnitSums& unit_sums, const Draws& draws) {
  std::vector<DrawLanes> sums(unit_sums.slot_count);
  for (std::size_t unit = 0; unit < draws.weights.size(); ++unit) {
    add_weighted_unit(unit_sums.rows[unit], draws.weights[unit], sums);
  }
  return compute_lane_scores(*unit_sums.metric, sums, draws.instance_counts);
}

std::vector<double> Bootstrap::compute_in_bag_scores(const UnitSums& unit_sums) const {
  std::vector<double> scores;
  for (const Draws& draws : draws_) scores.append_range(compute_draw_scores(unit_sums, draws));
  return scores;
}

Interval Bootstrap::compute_interval(const UnitSums& a, const UnitSums& b) const {
  // The variance between units cannot be estimated from one unit.
  if (unit_sizes_.size() < 2) return {-1, 1};
  std::vector<double> differences = compute_in_bag_scores(a);
  const std::vector<double> scores_b = compute_in_bag_scores(b);
  for (std::size_t draw = 0; draw < kResampleCount; ++draw) differences[draw] -= scores_b[draw];
  std::ranges::sort(differences);
  constexpr auto kTailCount = static_cast<std::size_t>(kResampleCount * kAlpha / 2);
  return {differences[kTailCount - 1], differences[kResampleCount - kTailCount]};
}

double Bootstrap::estimate_best_score(
    std::size_t config_count, std::size_t best_index,
    const std::function<UnitSums(std::size_t)>& get_unit_sums) const {
  // Per draw, the minimum (loss, config), which is independent of the order of the threads.
  std::vector<std::pair<double, std::size_t>> winners(kResampleCount, {HUGE_VAL, 0});
  std::mutex winners_mutex;
  const LaneScores best_scores = compute_draw_scores(get_unit_sums(best_index), draws_.front());
  parallel_for(config_count, [&](std::size_t config) {
    const UnitSums unit_sums = get_unit_sums(config);
    const Metric& metric = *unit_sums.metric;
    if (is_dominated(metric, compute_draw_scores(unit_sums, draws_.front()), best_scores)) return;
    const std::vector<double> scores = compute_in_bag_scores(unit_sums);
    const std::scoped_lock lock(winners_mutex);
    for (std::size_t draw = 0; draw < kResampleCount; ++draw) {
      winners[draw] = std::min(winners[draw], {metric.to_loss(scores[draw]), config});
    }
  });

  std::map<std::size_t, std::vector<std::size_t>> draws_by_winner;
  for (std::size_t draw = 0; draw < kResampleCount; ++draw) {
    draws_by_winner[winners[draw].second].push_back(draw);
  }
  std::vector<Draws> out_of_bag_draws;
  out_of_bag_draws.reserve(draws_.size());
  for (const Draws& draws : draws_) out_of_bag_draws.push_back(make_out_of_bag_draws(draws));

  double sum = 0;
  double score_count = 0;
  for (const auto& [config, draw_indices] : draws_by_winner) {
    const UnitSums unit_sums = get_unit_sums(config);
    for (const std::size_t draw : draw_indices) {
      const double score =
          compute_draw_scores(unit_sums, out_of_bag_draws[draw / kLaneCount])[draw % kLaneCount];
      if (std::isnan(score)) continue;
      sum += score;
      score_count += 1;
    }
  }
  return score_count == 0 ? std::nan("") : sum / score_count;
}

}  // namespace foldgrid::analysis
