#include <atomic>

#include "core/error.hpp"
#include "core/hash.hpp"
#include "core/notices.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "core/suggest.hpp"
#include "core/text.hpp"
#include "core/vocabulary.hpp"
#include "tests/support/checks.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(basics_test)

BOOST_AUTO_TEST_CASE(random_matches_splitmix64) {
  Random unseeded_random(std::initializer_list<std::uint64_t>{});
  BOOST_TEST(unseeded_random.draw_bits() == 0xe220a8397b1dcdafU);
  BOOST_TEST((Random{1, 2}.draw_bits() != Random{2, 1}.draw_bits()));
}

BOOST_AUTO_TEST_CASE(hasher_distinguishes_value_boundaries) {
  BOOST_TEST(
      (Hasher().add("ab").add("c").get_digest() != Hasher().add("a").add("bc").get_digest()));
  BOOST_TEST((Hasher().add("ab").get_digest() == Hasher().add(std::string("ab")).get_digest()));
}

BOOST_AUTO_TEST_CASE(narrowing_is_checked) {
  BOOST_TEST(to_index(narrow<LabelId>(65'535)) == 65'535U);
  BOOST_CHECK_EXCEPTION(narrow<LabelId>(65'536), std::overflow_error, [](const auto& error) {
    return std::string_view(error.what()) == "integer 65536 is outside the range 0..65535";
  });
  BOOST_CHECK_THROW(narrow<std::size_t>(-1), std::overflow_error);
}

BOOST_AUTO_TEST_CASE(vocabulary_interns_each_string_once) {
  Vocabulary strings;
  const Symbol symbol = strings.intern("川");
  for (int i = 0; i < 1000; ++i) strings.intern(std::to_string(i));
  BOOST_TEST((strings.intern("川") == symbol));
  BOOST_TEST(strings[symbol] == "川");
  BOOST_TEST((strings.intern("") == kEmpty));
  BOOST_TEST(!strings.find("海").has_value());
}

BOOST_AUTO_TEST_CASE(parse_number_requires_the_entire_text) {
  BOOST_TEST(parse_number("+1.5e1").value_or(0) == 15);
  for (const char* invalid_text : {"", "1,5", "nan", "inf", "+-1", "1 "})
    BOOST_TEST(!parse_number(invalid_text));
}

BOOST_AUTO_TEST_CASE(text_converts_to_nfc_and_lowercase) {
  BOOST_TEST(to_nfc("e\u0301") == "\u00e9");
  BOOST_TEST(to_lower("ÉCOLE") == "école");
}

BOOST_AUTO_TEST_CASE(a_similar_name_is_suggested) {
  const std::vector<std::string> valid_names{"alpha", "ordering"};
  BOOST_TEST(suggest_name("alhpa", valid_names) ==
             "did you mean \"alpha\"? valid: alpha, ordering");
  BOOST_TEST(suggest_name("zzz", valid_names) == "valid: alpha, ordering");
}

BOOST_AUTO_TEST_CASE(notices_count_all_cases_and_list_three_examples) {
  Notices notices;
  for (const char* example : {"a", "b", "c", "d"}) notices.count("rows skipped", example);
  BOOST_TEST(notices.format_lines().at(0) == "rows skipped: 4 (a; b; c; ...)");
}

BOOST_AUTO_TEST_CASE(nested_parallel_for_runs_every_index_and_rethrows_the_first_error) {
  std::atomic<std::size_t> sum{0};
  parallel_for(10, [&](std::size_t i) { parallel_for(10, [&](auto j) { sum += 10 * i + j; }); });
  BOOST_TEST(sum.load() == 4950U);
  const auto throw_from_index_three = [](std::size_t i) {
    if (i >= 3) throw InputError(std::to_string(i));
  };
  BOOST_TEST(capture_input_error([&] { parallel_for(100, throw_from_index_three); }) == "3");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
