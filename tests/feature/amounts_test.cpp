#include "feature/amounts.hpp"

#include <array>

#include "tests/support/checks.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(amounts_test)

BOOST_AUTO_TEST_CASE(each_decimal_mark_takes_its_own_notation_alone) {
  // The text; then its value with a decimal point, and with a decimal comma.
  const std::vector<std::array<std::string, 3>> cases{{"1,234", "1234", "1.234"},
                                                      {"1.234", "1.234", "1234"},
                                                      {"12,5", "", "12.5"},
                                                      {"0,125", "", "0.125"},
                                                      {"-$1,234.50", "-1234.50", ""},
                                                      {"$-3", "-3", "-3"},
                                                      {"1.234,5\u00A0€", "", "1234.5"},
                                                      {"1\u202F234\u202F567", "1234567", "1234567"},
                                                      {"1'234.5", "1234.5", ""},
                                                      {"12,34,567", "1234567", ""},
                                                      {"(£7)", "-7", "-7"},
                                                      {"\u221212 %", "-12", "-12"},
                                                      {"1,5e3", "", "1.5e3"},
                                                      {"31.01.2024", "", ""},
                                                      {"１２．５％", "12.5", ""},
                                                      {"1,2,3", "", ""},
                                                      {"5 kg", "", ""},
                                                      {"--5", "", ""},
                                                      {"$", "", ""},
                                                      {"()", "", ""}};
  for (const auto& [text, point_amount, comma_amount] : cases) {
    BOOST_TEST(normalize_amount(text, '.').value_or("") == point_amount, text);
    BOOST_TEST(normalize_amount(text, ',').value_or("") == comma_amount, text);
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
