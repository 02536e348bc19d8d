#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "analysis/stats/p_value.hpp"
#include "analysis/stats/unit_sums.hpp"

namespace foldgrid::analysis {

inline constexpr std::size_t kResampleCount = 1000;

/// One fixed set of resamples of a task's units, on which any config can be scored.
class Bootstrap {
 public:
  /// `unit_sizes` counts each unit's instances.
  Bootstrap(std::vector<std::uint32_t> unit_sizes, std::uint64_t seed);

  /// The percentile interval for A's score minus B's.
  [[nodiscard]] Interval compute_interval(const UnitSums& a, const UnitSums& b) const;

  /// BBC-CV (Tsamardinos et al. 2018): the mean out-of-bag score of the config with the best in-bag
  /// score. The lowest index wins ties, so the order must not depend on the scores. Configs that
  /// are too much worse than `best_index` to win a draw are skipped. `get_unit_sums` must be
  /// thread-safe. NaN with a single unit.
  [[nodiscard]] double estimate_best_score(
      std::size_t config_count, std::size_t best_index,
      const std::function<UnitSums(std::size_t)>& get_unit_sums) const;

 private:
  /// kLaneCount draws: each unit's weight in them, and their numbers of instances.
  struct Draws {
    std::vector<DrawLanes> weights;
    DrawLanes instance_counts{};
  };

  [[nodiscard]] Draws make_draws(std::vector<DrawLanes> weights) const;
  [[nodiscard]] Draws make_out_of_bag_draws(const Draws& draws) const;
  [[nodiscard]] std::vector<double> compute_in_bag_scores(const UnitSums& unit_sums) const;
  static LaneScores compute_draw_scores(const UnitSums& unit_sums, const Draws& draws);

  std::vector<std::uint32_t> unit_sizes_;
  std::vector<Draws> draws_;
};

}  // namespace foldgrid::analysis
