#include "task/calendar.hpp"

#include <map>

#include "tests/support/checks.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(calendar_test)

using namespace std::chrono_literals;
using Dates = std::vector<std::chrono::sys_days>;

Dates parse_texts(const std::vector<std::string_view>& texts) {
  return parse_dates(texts).value_or(Dates());
}

BOOST_AUTO_TEST_CASE(common_formats_parse_to_the_same_date) {
  for (const std::string_view text :
       {"2024-01-31", "2024/1/31", "31.01.2024", "1/31/2024", "01/31/24", "20240131", "31-Jan-2024",
        "31 January 2024", "January 31st, 2024", "Wed, 31 Jan 2024 10:00:00 GMT",
        "Wed Jan 31 10:00:00 2024", "2024-01-31T23:59:59.5+09:00", "2024-01-31 10:00",
        "1/31/2024 9:05 PM", "20240131T101500", "20240131101500", "1706695200", "1706695200123",
        "2024年1月31日"}) {
    BOOST_TEST((parse_texts({text}) == Dates{2024y / 1 / 31}), text);
  }
  for (const std::string_view text :
       {"2024-04", "04/2024", "Apr 2024", "202404", "2024-Q2", "Q2 2024", "2024-W14"}) {
    BOOST_TEST((parse_texts({text}) == Dates{2024y / 4 / 1}), text);
  }
}

BOOST_AUTO_TEST_CASE(other_text_is_not_a_date) {
  for (const std::string_view text : {"", "2024", "2024.5", "10-12", "2023-02-29", "2024-13-01",
                                      "May", "P12", "Q5 2024", "1.2.3.4", "10:00", "99999999"}) {
    BOOST_TEST(parse_texts({"2024-01-31", text}).empty(), text);
  }
}

BOOST_AUTO_TEST_CASE(day_and_month_order_is_inferred_from_all_values) {
  BOOST_TEST((parse_texts({"02/03/2024", "13/03/2024"})[0] == 2024y / 3 / 2));
  BOOST_TEST((parse_texts({"02/03/2024", "03/13/2024"})[0] == 2024y / 2 / 3));
  BOOST_TEST((parse_texts({"02/03/2024", "02/04/2024"})[0] == 2024y / 2 / 3));
  BOOST_TEST((parse_texts({"02/03/24", "03/03/24"})[0] == 2024y / 3 / 2));
}

BOOST_AUTO_TEST_CASE(each_period_starts_on_its_first_day) {
  std::map<std::string_view, std::chrono::sys_days> starts;
  for (const Period& period : get_periods()) starts[period.name] = period.get_start(2024y / 5 / 15);
  BOOST_TEST((starts.at("day") == 2024y / 5 / 15));
  BOOST_TEST((starts.at("week") == 2024y / 5 / 13));
  BOOST_TEST((starts.at("week-thursday") == 2024y / 5 / 9));
  BOOST_TEST((starts.at("month") == 2024y / 5 / 1));
  BOOST_TEST((starts.at("quarter") == 2024y / 4 / 1));
  BOOST_TEST((starts.at("year") == 2024y / 1 / 1));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
