#include <map>

#include "core/random.hpp"
#include "core/text.hpp"
#include "core/vocabulary.hpp"
#include "tests/support/checks.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(strings_test)

/// Draws bytes that word-wide arithmetic might mistake for a comma or for zero padding.
std::string draw_bytes(Random& random, std::size_t max_size) {
  std::string text(random.draw_index(max_size + 1), 0);
  for (char& c : text) c = ",-\xAC\0"[random.draw_index(4)];
  return text;
}

BOOST_AUTO_TEST_CASE(split_matches_a_reference_implementation) {
  Random random{1};
  for (int trial = 0; trial < 2000; ++trial) {
    const std::string text = draw_bytes(random, 200);
    std::vector<std::string> expected(1);
    for (const char c : text) {
      if (c == ',') expected.emplace_back();
      if (c != ',') expected.back() += c;
    }
    BOOST_TEST(std::ranges::equal(split(text, ','), expected));
  }
}

BOOST_AUTO_TEST_CASE(interning_in_batches_gives_the_same_symbols) {
  Random random{3};
  Vocabulary strings;
  Vocabulary reference;
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<std::string> texts(random.draw_index(100));
    std::vector<Symbol> expected;
    expected.reserve(texts.size());
    for (std::string& text : texts)
      expected.push_back(reference.intern(text = draw_bytes(random, 10)));
    std::vector<Symbol> symbols(texts.size());
    strings.intern_all(std::vector<std::string_view>(texts.begin(), texts.end()), symbols);
    BOOST_TEST((symbols == expected));
  }
}

BOOST_AUTO_TEST_CASE(vocabulary_matches_a_reference_map) {
  Random random{2};
  Vocabulary strings;
  std::map<std::string, std::size_t> reference{{"", 0}};
  for (int trial = 0; trial < 20'000; ++trial) {
    const std::string text = draw_bytes(random, 10);
    BOOST_TEST(strings.find(text).has_value() == reference.contains(text));
    const Symbol symbol = strings.intern(text);
    BOOST_TEST(to_index(symbol) == reference.emplace(text, reference.size()).first->second);
    BOOST_TEST(strings[symbol] == text);
  }
}

BOOST_AUTO_TEST_CASE(numbers_have_the_format_of_stored_names) {
  for (const char* text :
       {"0", "-0", "1", "-2.5", "0.1", "0.0001", "0.00012", "1e-05", "1.5e-09", "100000", "1234.5",
        "1000000000000000", "1e+16", "0.30000000000000004"}) {
    BOOST_TEST(format_number(std::stod(text)) == text);
  }
  BOOST_TEST(format_number(0.1F) == "0.1");
  BOOST_TEST(format_number(123456792.0F) == "123456790");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
