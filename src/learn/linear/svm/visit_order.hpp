#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/random.hpp"
#include "learn/linear/svm/lane_kernels.hpp"

namespace foldgrid::linear::svm {

/// The active rows in the order of one pass.
///
/// The matrix's rows are already shuffled, so permuting short runs of them is random enough. Memory
/// is read in runs, and the relative order of two rows does not depend on which others are active.
class VisitOrder {
 public:
  explicit VisitOrder(std::uint32_t row_count);

  /// `visits` must ascend by row.
  void assign(std::span<const Visit> visits);

  /// Drops the rows that are active in none of the `running_lanes`, and reorders the others. The
  /// result is valid until the next call.
  std::span<Visit> shuffle(LaneMask running_lanes, Random& random);

 private:
  /// A range of `visits_`.
  struct Run {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
  };

  /// A row's run is `row >> run_bits_`.
  unsigned run_bits_;
  std::vector<Run> runs_;
  std::vector<Visit> visits_;
  std::vector<Visit> previous_visits_;
};

}  // namespace foldgrid::linear::svm
