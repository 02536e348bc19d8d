#pragma once

#include <vector>

#include "learn/linear/lanes.hpp"
#include "learn/linear/primal/table.hpp"

namespace foldgrid::linear {

/// The problems in the lanes, at one point each.
struct TableLanes {
  const Table* table = nullptr;
  const LabelId* labels = nullptr;
  /// A result of `choose_lane_count`.
  std::size_t width = 1;
  /// [slot][lane]. A row's score is the offset plus the weights of its values and deviations.
  const float* slot_weights = nullptr;
  PerLane<std::int32_t> positive_label{};
  /// The class weights. They are zero in a lane without a problem.
  PerLane<float> positive_weight{};
  PerLane<float> negative_weight{};
};

/// Each row adds its coefficient to the offset's sum, and that times its entries to their sums.
struct SlotSums {
  /// [slot][lane]
  std::vector<double> sums;
  PerLane<double> loss{};
};

enum class Derivative : std::uint8_t { kFirst, kSecond };

/// One pass, in which a row's coefficient is a derivative of its loss by its score. Each sum runs
/// over the rows in their order, in float within fixed ranges of rows. So skipping a row whose
/// coefficient is zero in all lanes changes nothing.
void sum_derivatives(const TableLanes& lanes, Derivative derivative, SlotSums& result);

/// The value of `Table::scatter`.
std::vector<double> compute_scatter(const Table& table);

}  // namespace foldgrid::linear
