#include "corpus/text_file.hpp"

#include "core/limits.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(text_file_test)

std::string decode_bytes(std::string bytes, std::string_view encoding = {}) {
  return decode_text("a.txt", std::move(bytes), encoding).text;
}

std::string list_matches(const ScratchDirectory& scratch, const std::string& pattern) {
  std::string names;
  for (const auto& path : expand_glob(scratch.get_path() / pattern, {"grid.toml", 3})) {
    names += path.lexically_relative(scratch.get_path()).string() + ";";
  }
  return names;
}

BOOST_AUTO_TEST_CASE(line_endings_boms_and_accents_are_normalised) {
  BOOST_TEST(decode_bytes("\xEF\xBB\xBFx\r\ny\rz\n\r") == "x\ny\nz\n\n");
  BOOST_TEST(decode_bytes("\uFEFFx\r\n\uFEFFy\uFEFF\r\r\n") == "x\ny\uFEFF\n");
  BOOST_TEST(decode_bytes("a\r\r\n\r\r\nb\r\rc\r\r") == "a\n\nb\n\nc\n\n");
  BOOST_TEST(decode_bytes("cafe\u0301") == "caf\u00e9");
  BOOST_TEST(decode_bytes("").empty());
}

BOOST_AUTO_TEST_CASE(the_ascii_fast_path_matches_full_normalisation) {
  const std::vector<std::string> non_ascii_texts{"\u0301", "é", "か", "\u3099", "\u212b"};
  Random random{5};
  for (int trial = 0; trial < 300; ++trial) {
    std::string text;
    while (text.size() < 3000) {
      text += random.draw_index(1500) == 0 ? non_ascii_texts[random.draw_index(5)]
                                           : std::string(1, "ea\n"[random.draw_index(3)]);
    }
    BOOST_TEST((decode_bytes(text) == to_nfc(text)));
  }
}

BOOST_AUTO_TEST_CASE(a_named_encoding_is_converted) {
  BOOST_TEST(decode_bytes("caf\xE9", "latin1") == "café");
  BOOST_TEST(decode_bytes("\uFEFFcafé", "latin1") == "café");
  BOOST_TEST(decode_bytes("\xB4\xD6", "EUC-JP") == "間");
  BOOST_TEST(decode_bytes(std::string("\xFF\xFEx\0\r\0\n\0", 8), "UTF-16") == "x\n");
  BOOST_TEST(decode_bytes(std::string(100'000, '\xE9'), "latin1").size() == 200'000U);
}

BOOST_AUTO_TEST_CASE(decoding_errors_report_the_line) {
  const auto get_error = [](std::string bytes, std::string_view encoding) {
    return capture_input_error([&] { decode_bytes(bytes, encoding); });
  };
  BOOST_TEST(contains_substrings(get_error("a long first line\r\ncaf\xE9\n", ""),
                                 {"a.txt:2", "encoding"}));
  BOOST_TEST(contains_substrings(get_error("a\nb\n\xB4", "EUC-JP"), {"a.txt:3", "not EUC-JP"}));
  BOOST_TEST(contains_substrings(get_error("\xED\xA0\x80", ""), {"a.txt:1"}));
  BOOST_TEST(contains_substrings(get_error(std::string("a\0b\0", 4), ""), {"UTF-16"}));
  BOOST_TEST(
      contains_substrings(get_error("PK\3\4\24", "latin1"), {"workbook", "save the sheet as CSV"}));
  BOOST_TEST(contains_substrings(get_error("a", "klingon"), {"unknown encoding"}));
}

BOOST_AUTO_TEST_CASE(a_line_longer_than_the_limit_is_rejected) {
  const std::string longest_line(limits::kMaxLineBytes, 'x');
  BOOST_TEST(decode_bytes("a\n" + longest_line + "\nb").size() == longest_line.size() + 4);
  BOOST_TEST(
      contains_substrings(capture_input_error([&] { decode_bytes("a\n" + longest_line + "x"); }),
                          {"a.txt:2", "limit"}));
}

BOOST_AUTO_TEST_CASE(a_special_byte_is_found_at_every_offset_of_ascii_text) {
  for (std::size_t offset = 0; offset < 600; ++offset) {
    const auto make_text = [&](char byte) { return std::string(599, 'x').insert(offset, 1, byte); };
    BOOST_TEST(decode_text("a", make_text('\r'), {}).text == make_text('\n'));
    BOOST_CHECK_THROW(decode_text("a", make_text('\0'), {}), InputError);
    BOOST_CHECK_THROW(decode_text("a", make_text('\xE9'), {}), InputError);
  }
}

BOOST_AUTO_TEST_CASE(globs_match_files_in_byte_order) {
  const ScratchDirectory scratch;
  for (const char* name :
       {"b.csv", "B.csv", ".hidden.csv", "run [1]/a.csv", "x.csv/y/z.csv", "e\u0301.tsv"}) {
    std::filesystem::create_directories((scratch.get_path() / name).parent_path());
    scratch.write_file(name, "x");
  }
  BOOST_TEST(list_matches(scratch, "*.csv") == "B.csv;b.csv;");
  BOOST_TEST(list_matches(scratch, "run [1]/*") == "run [1]/a.csv;");
  BOOST_TEST(list_matches(scratch, R"(run \[1\]/a.csv)") == "run [1]/a.csv;");
  BOOST_TEST(list_matches(scratch, "**/[bz].csv") == "b.csv;x.csv/y/z.csv;");
  BOOST_TEST(list_matches(scratch, "\u00e9.tsv") == "e\u0301.tsv;");
  BOOST_TEST(contains_substrings(capture_input_error([&] { list_matches(scratch, "*.knp"); }),
                                 {"grid.toml:3", "no file matches"}));
  BOOST_TEST(contains_substrings(capture_input_error([&] { list_matches(scratch, "x.csv"); }),
                                 {"is a directory"}));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
