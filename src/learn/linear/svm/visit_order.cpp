#include "learn/linear/svm/visit_order.hpp"

#include <algorithm>
#include <bit>

namespace foldgrid::linear::svm {

VisitOrder::VisitOrder(std::uint32_t row_count)
    : run_bits_(std::min<unsigned>(std::bit_width(row_count / 512), 6)),
      runs_((row_count >> run_bits_) + 1) {}

void VisitOrder::assign(std::span<const Visit> visits) {
  if (visits_.size() < visits.size()) {
    visits_.resize(visits.size());
    previous_visits_.resize(visits.size());
  }
  std::ranges::copy(visits, visits_.begin());
  std::uint32_t index = 0;
  for (std::uint32_t run = 0; run < runs_.size(); ++run) {
    runs_[run].begin = index;
    while (index < visits.size() && visits[index].row >> run_bits_ == run) ++index;
    runs_[run].end = index;
  }
}

std::span<Visit> VisitOrder::shuffle(LaneMask running_lanes, Random& random) {
  visits_.swap(previous_visits_);
  const Visit* const source = previous_visits_.data();
  Visit* const destination = visits_.data();
  std::uint32_t count = 0;
  for (const std::uint32_t index : random.draw_permutation(runs_.size())) {
    const Run run = runs_[index];
    runs_[index].begin = count;
    for (std::uint32_t i = run.begin; i < run.end; ++i) {
      destination[count] = source[i];
      count += (source[i].lanes & running_lanes) != 0 ? 1 : 0;
    }
    runs_[index].end = count;
  }
  return {destination, count};
}

}  // namespace foldgrid::linear::svm
