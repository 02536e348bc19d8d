#include "feature/template.hpp"

#include <vector>

#include "tests/support/checks.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(template_test)

std::string to_canonical_text(std::string_view text) {
  return to_string(parse_template(text, "t", {"g.toml", 7}));
}

std::string get_rejection_message(std::string_view text) {
  return capture_input_error([&] { to_canonical_text(text); });
}

std::string repeat_text(std::string_view text, std::size_t count) {
  std::string repeated_text;
  for (; count > 0; --count) repeated_text += text;
  return repeated_text;
}

BOOST_AUTO_TEST_CASE(variants_of_one_template_share_a_text_that_parses_to_itself) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {" form ", "form"},
      {"form[0]", "form"},
      {"form [ 1 ]", "form[+1]"},
      {"form[ -2 .. +2 ]", "form[-2..2]"},
      {"a&(b&\nc)", "a & b & c"},
      {"suffix(lower(a & b[-1]),2)", "suffix(lower(a), 2) & suffix(lower(b[-1]), 2)"},
      {"`form`", "form"},
      {"bins(`Weight (kg)`,4)", "bins(`Weight (kg)`, 4)"},
      {"`a``b`", "`a``b`"},
      {"e1.head.pos & 品詞 & lower", "e1.head.pos & 品詞 & lower"}};
  for (const auto& [source_text, expected] : cases) {
    BOOST_TEST(to_canonical_text(source_text) == expected);
    BOOST_TEST(to_canonical_text(expected) == expected);
  }
}

BOOST_AUTO_TEST_CASE(a_bad_template_is_named_with_its_location_and_a_remedy) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "expected a field at the end"},
      {"a &", "expected a field at the end"},
      {"a && b", "expected a field before \"& b\""},
      {"a + b", "join fields with &"},
      {"a, b", "list several templates as"},
      {"first name", "`backticks`"},
      {"`name", "never closed"},
      {"lower(a", "expected \")\""},
      {"lowr(a)", "did you mean \"lower\"?"},
      {"lower(a)[-1]", "an offset goes on the field"},
      {"a[-2:2]", "form[-2..2]"},
      {"a[i]", "an integer"},
      {"a[2..-2]", "from its lower to its higher end"},
      {"a[0..0]", "is empty"},
      {"prefix(a)", "as in prefix(x, 3)"},
      {"suffix(a, 0)", "from 1 to"},
      {"bins(a, 1)", "from 2 to"},
      {"words(a & b)", "write words(a) & words(b)"},
      {"lower(number(a))", "a real value"}};
  for (const auto& [source_text, hint] : cases) {
    BOOST_TEST(contains_substrings(get_rejection_message(source_text),
                                   {"g.toml:7: template", "of type \"t\"", hint}));
  }
}

BOOST_AUTO_TEST_CASE(limits_admit_their_own_value_and_no_more) {
  const auto make_nested_template = [](std::size_t depth) {
    return repeat_text("lower(", depth) + "a" + repeat_text(")", depth);
  };
  BOOST_TEST(to_canonical_text(make_nested_template(32)) == make_nested_template(32));
  BOOST_TEST(contains_substrings(get_rejection_message(make_nested_template(33)), {"limit of 32"}));
  BOOST_TEST(
      contains_substrings(get_rejection_message(repeat_text("(", 1'000'000)), {"limit of 32"}));
  BOOST_TEST(to_canonical_text("a[-1000..1000]") == "a[-1000..1000]");
  BOOST_TEST(contains_substrings(get_rejection_message("a[1001]"), {"limit of 1000 tokens"}));
  BOOST_TEST(get_rejection_message(repeat_text("a & ", 999) + "a") == "(no error)");
  BOOST_TEST(contains_substrings(get_rejection_message(repeat_text("a & ", 1000) + "a"),
                                 {"limit of 1000 fields"}));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
