#include "corpus/xml.hpp"

#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(xml_test)

std::string get_read_error(const std::string& text) {
  return capture_input_error([&] { const XmlFile xml(decode_xml("a.xml", text, {})); });
}

BOOST_AUTO_TEST_CASE(nodes_have_line_numbers) {
  const XmlFile xml({"a.xml", "<a>&amp;\n\n<b/></a>\n<c> </c>"});
  BOOST_TEST(to_string(xml.get_location(xml.get_root().child("a").child("b"))) == "a.xml:3");
  BOOST_TEST(to_string(xml.get_location(xml.get_root().child("c"))) == "a.xml:4");
  BOOST_TEST(xml.get_root().child_value("c") == " ");
}

BOOST_AUTO_TEST_CASE(the_task_encoding_overrides_the_declaration) {
  const std::string bytes = "<?xml version='1.0' encoding='ISO-8859-1'?><a>\xa4</a>";
  BOOST_TEST(decode_xml("a.xml", bytes, "").text.ends_with("<a>¤</a>"));
  BOOST_TEST(decode_xml("a.xml", bytes, "ISO-8859-15").text.ends_with("<a>€</a>"));
}

BOOST_AUTO_TEST_CASE(entities_open_no_file) {
  const ScratchDirectory scratch;
  const std::string other_path = scratch.write_file("other.txt", "from another file").string();
  const XmlFile xml({"a.xml", "<!DOCTYPE a SYSTEM '" + other_path + "' [<!ENTITY x SYSTEM '" +
                                  other_path + "'>]><a>&x; & y</a>"});
  BOOST_TEST(xml.get_root().child_value("a") == "&x; & y");
}

BOOST_AUTO_TEST_CASE(character_references_are_normalised_to_nfc) {
  const XmlFile xml({"a.xml", "\n<a b='e&#x301;'>e&#769;</a>"});
  BOOST_TEST(xml.get_root().child_value("a") == "é");
  BOOST_TEST(xml.get_root().child("a").attribute("b").value() == "é");
  BOOST_TEST(xml.get_location(xml.get_root().child("a").first_child()).line == 2U);
}

BOOST_AUTO_TEST_CASE(malformed_files_report_the_line) {
  BOOST_TEST(contains_substrings(get_read_error("<a>\n<b>\n</a>"), {"a.xml:3", "malformed XML"}));
  BOOST_TEST(
      contains_substrings(get_read_error(std::string("<a/>\n\0<b/>", 10)), {"a.xml:2", "UTF-16"}));
  for (const std::string reference : {"&#0;", "&#xD800;", "&#x110000;", "&#99999999999;"}) {
    BOOST_TEST(contains_substrings(get_read_error("<a>\n" + reference + "</a>"),
                                   {"a.xml:2", "no Unicode"}));
  }
  std::string nested_xml;
  for (int i = 0; i < 100'000; ++i) nested_xml += "<a>";
  for (int i = 0; i < 100'000; ++i) nested_xml += "</a>";
  BOOST_TEST(contains_substrings(get_read_error(nested_xml), {"a.xml:1", "256 deep"}));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
