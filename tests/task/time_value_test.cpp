#include "task/temporal/time_value.hpp"

#include <format>

#include "tests/support/checks.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(time_value_test)

std::string format_time(std::chrono::sys_seconds time) {
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(day);
  const auto minute_of_day = (time - day).count() / 60;
  return std::format(
      "{}-{}-{}{}", static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
      static_cast<unsigned>(date.day()),
      minute_of_day == 0 ? "" : std::format(" {}:{:02}", minute_of_day / 60, minute_of_day % 60));
}

std::string format_interval(std::string_view value) {
  const auto interval = parse_time_interval(value);
  return interval ? format_time(interval->begin) + " to " + format_time(interval->end) : "none";
}

BOOST_AUTO_TEST_CASE(values_are_intervals) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"2000-02-29", "2000-2-29 to 2000-3-1"},
      {"19980108", "1998-1-8 to 1998-1-9"},
      {"2001-12", "2001-12-1 to 2002-1-1"},
      {"2001-12-XX", "2001-12-1 to 2002-1-1"},
      {"2001", "2001-1-1 to 2002-1-1"},
      {"2001-XX-XX", "2001-1-1 to 2002-1-1"},
      {"199", "1990-1-1 to 2000-1-1"},
      {"199X", "1990-1-1 to 2000-1-1"},
      {"19XX-XX-XX", "1900-1-1 to 2000-1-1"},
      {"19", "1900-1-1 to 2000-1-1"},
      {"BC0044", "-43-1-1 to -42-1-1"},
      {"2009-W01", "2008-12-29 to 2009-1-5"},
      {"2010-W01", "2010-1-4 to 2010-1-11"},
      {"2010-W01-WE", "2010-1-9 to 2010-1-11"},
      {"2010-W01-3", "2010-1-6 to 2010-1-7"},
      {"2010-WXX", "2010-1-1 to 2011-1-1"},
      {"2006-Q4", "2006-10-1 to 2007-1-1"},
      {"2006-H1", "2006-1-1 to 2006-7-1"},
      {"2006-SP", "2006-3-1 to 2006-6-1"},
      {"2006-WI", "2006-12-1 to 2007-3-1"},
      {"FY2006", "2006-4-1 to 2007-4-1"},
      {"FY2006-Q4", "2007-1-1 to 2007-4-1"},
      {"2005-04-27T08:30Z", "2005-4-27 8:30 to 2005-4-27 8:31"},
      {"2005-04-27T08", "2005-4-27 8:00 to 2005-4-27 9:00"},
      {"2005-04-27TAF", "2005-4-27 12:00 to 2005-4-27 18:00"},
      {"2005-04-27TXX:XX", "2005-4-27 to 2005-4-28"}};
  for (const auto& [value, expected] : cases) BOOST_TEST(format_interval(value) == expected);
  for (const char* value : {"", "P1Y", "PT5M", "XXXX-SP", "XXXX-02-11", "03-02-2009", "2001-13",
                            "2001-02-30", "2001-W54", "2001-W01-9", "today"}) {
    BOOST_TEST(format_interval(value) == "none", value);
  }
}

BOOST_AUTO_TEST_CASE(times_are_ordered_against_the_creation_time) {
  BOOST_TEST(compute_dct_order("2001-02-11", "2001-02-12") == "BEFORE");
  BOOST_TEST(compute_dct_order("2001-W07", "2001-02-12") == "OVERLAP");
  BOOST_TEST(compute_dct_order("2001-W06", "2001-02-12") == "BEFORE");
  BOOST_TEST(compute_dct_order("2001-SP", "2001-02-12") == "AFTER");
  BOOST_TEST(compute_dct_order("2001-02-12", "2001-02-12T09:00") == "OVERLAP");
  BOOST_TEST(compute_dct_order("2001-02-12TEV", "2001-02-12T09:00") == "AFTER");
  BOOST_TEST(compute_dct_order("PAST_REF", "") == "BEFORE");
  BOOST_TEST(compute_dct_order("PRESENT_REF", "2001") == "OVERLAP");
  BOOST_TEST(compute_dct_order("FUTURE_REF", "2001") == "AFTER");
  BOOST_TEST(compute_dct_order("P1Y", "2001").empty());
  BOOST_TEST(compute_dct_order("2001", "").empty());
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
