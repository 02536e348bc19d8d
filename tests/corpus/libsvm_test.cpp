#include "corpus/libsvm.hpp"

#include <array>
#include <format>

#include "core/random.hpp"
#include "core/text.hpp"
#include "tests/support/checks.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(libsvm_test)

std::string format_rows(const std::string& text) {
  const TextFile file{"a.svm", text};
  std::string output;
  LibsvmRow row;
  for (LineReader lines(file); read_libsvm_row(lines, row);) {
    output += std::format("[{}]{}", join_strings(row.labels, " "), row.query);
    for (const auto [index, value] : row.values) output += std::format(" {}={}", index, value);
  }
  return output;
}

BOOST_AUTO_TEST_CASE(row_syntax_variants_are_parsed) {
  BOOST_TEST(format_rows("# made by hand\n+1 0:1  7:-2.5e1 \n\n-1\t3:.5 # why\n") ==
             "[1] 0=1 7=-25[-1] 3=0.5");
  BOOST_TEST(format_rows("1.0,2 qid:9 5:1 2:1 3:0\n-0.0\n4:1\nspam 1:1") ==
             "[1 2]9 2=1 5=1[0][] 4=1[spam] 1=1");
}

BOOST_AUTO_TEST_CASE(errors_report_the_line) {
  for (const char* entry :
       {"3", "3:", ":1", "-1:1", "a:1", "3:nan", "3:1e99", "99999999999:1", "3:1,5"}) {
    const std::string message =
        capture_input_error([&] { format_rows(std::format("1 1:1\n1 {}\n", entry)); });
    BOOST_TEST(contains_substrings(message, {"a.svm:2", entry, "index:value"}));
  }
  BOOST_TEST(contains_substrings(capture_input_error([] { format_rows("1 2:1 1:1 2:0"); }),
                                 {"a.svm:1", "index 2"}));
}

BOOST_AUTO_TEST_CASE(the_fast_path_matches_the_general_path) {
  Random random{3};
  const auto draw_digits = [&](std::size_t max_size) {
    std::string text(random.draw_index(max_size + 1), 0);
    for (char& c : text) c = static_cast<char>('0' + random.draw_index(10));
    return text;
  };
  for (int trial = 0; trial < 5000; ++trial) {
    const std::string entry = std::format(
        "{}:{}{}{}{}", draw_digits(11), std::array{"", "-", "+"}[random.draw_index(3)],
        draw_digits(10), std::array{".", ".", "", "e-"}[random.draw_index(4)], draw_digits(12));
    // A row's first token always takes the general path.
    std::string general_result;
    std::string fast_result;
    const std::string expected_error =
        capture_input_error([&] { general_result = "[1]" + format_rows(entry).substr(2); });
    BOOST_TEST(capture_input_error([&] { fast_result = format_rows("1 " + entry); }) ==
               expected_error);
    BOOST_TEST(fast_result == general_result, entry);
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
