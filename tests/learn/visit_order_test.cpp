#include "learn/linear/svm/visit_order.hpp"

#include <algorithm>
#include <array>
#include <boost/test/unit_test.hpp>

namespace foldgrid::test {

BOOST_AUTO_TEST_SUITE(visit_order_test)

using linear::LaneMask;
using linear::svm::Visit;
using linear::svm::VisitOrder;

std::vector<std::uint32_t> select_lane_rows(std::span<const Visit> visits, LaneMask lanes) {
  std::vector<std::uint32_t> rows;
  for (const Visit& visit : visits) {
    if ((visit.lanes & lanes) != 0) rows.push_back(visit.row);
  }
  return rows;
}

BOOST_AUTO_TEST_CASE(each_pass_permutes_the_rows_of_a_lane_independently_of_other_lanes) {
  for (const std::uint32_t row_count : {100U, 1024U, 5001U, 70'000U}) {
    BOOST_TEST_INFO_SCOPE(row_count << " rows");
    Random random{row_count};
    std::vector<Visit> visits;
    for (std::uint32_t row = 0; row < row_count; ++row) {
      visits.push_back({.row = row, .lanes = static_cast<LaneMask>(random.draw_index(4))});
    }
    const std::vector<std::uint32_t> ascending_rows = select_lane_rows(visits, 0b01);
    VisitOrder shared_order(row_count);
    shared_order.assign(visits);
    std::erase_if(visits, [](const Visit& visit) { return (visit.lanes & 0b01) == 0; });
    VisitOrder single_order(row_count);
    single_order.assign(visits);

    Random single_random = random;
    std::vector<std::uint32_t> previous_rows = ascending_rows;
    for (const LaneMask running_lanes : std::array<LaneMask, 3>{0b11, 0b11, 0b01}) {
      const std::span<const Visit> shuffled = shared_order.shuffle(running_lanes, random);
      BOOST_TEST(select_lane_rows(shuffled, running_lanes).size() == shuffled.size());
      std::vector<std::uint32_t> rows = select_lane_rows(shuffled, 0b01);
      BOOST_TEST((rows == select_lane_rows(single_order.shuffle(0b01, single_random), 0b01)));
      BOOST_TEST((rows != previous_rows));
      previous_rows = rows;
      std::ranges::sort(rows);
      BOOST_TEST((rows == ascending_rows));
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace foldgrid::test
