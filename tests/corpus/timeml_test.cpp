#include "corpus/timeml.hpp"

#include "core/text.hpp"
#include "tests/support/checks.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(timeml_test)

TimemlDocument read_single_document(const std::string& text) {
  Notices notices;
  std::vector<TimemlDocument> documents = read_timeml({"dir/news.tml", text}, notices);
  BOOST_TEST_REQUIRE(documents.size() == 1U);
  return std::move(documents.front());
}

std::string format_marks(const TimemlDocument& document, std::size_t mention) {
  std::string text;
  const Range marks = document.mentions.at(mention).marks;
  for (std::uint32_t i = marks.begin; i < marks.end; ++i) {
    const Range bytes = document.raw.marks[i];
    text += "[" + document.raw.text.substr(bytes.begin, bytes.size()) + "]";
  }
  return text;
}

BOOST_AUTO_TEST_CASE(headers_are_text_only_if_they_contain_a_mention) {
  const TimemlDocument document = read_single_document(
      "<TimeML><DOCID> a1 </DOCID><DCT><TIMEX3 tid='t3' value='2001'>2001</TIMEX3></DCT>"
      "<TITLE>Dam <EVENT eid='e1'>opens</EVENT></TITLE><EXTRAINFO>wire</EXTRAINFO>"
      "<TEXT>\nIt <EVENT eid='e2'> filled</EVENT>.</TEXT></TimeML>");
  BOOST_TEST(document.raw.id == "a1");
  BOOST_TEST(trim(document.raw.text) == "Dam opens\n\nIt  filled.");
  BOOST_TEST(document.creation_time == 0U);
  BOOST_TEST(format_marks(document, 0).empty());
  BOOST_TEST(format_marks(document, 2) == "[filled]");
  BOOST_TEST(document.raw.sentence_starts.empty());
}

BOOST_AUTO_TEST_CASE(wrapped_lines_are_joined) {
  const TimemlDocument document = read_single_document(
      "<TimeML><TIMEX3 functionInDocument='PUBLICATION_TIME'>May</TIMEX3>\n\n"
      "The dam that\nopened in\nApril is\nfull.</TimeML>");
  BOOST_TEST(document.raw.id == "news");
  BOOST_TEST(document.creation_time == 0U);
  BOOST_TEST(trim(document.raw.text) == "May\n\nThe dam that opened in April is full.");
}

BOOST_AUTO_TEST_CASE(sentences_and_mentions_may_nest) {
  const TimemlDocument document = read_single_document(
      "<TimeML><s>A <quote><s>b</s><s>c</s></quote> d</s><s> </s>"
      "<s><TIMEX3>the <EVENT>election</EVENT> day</TIMEX3></s></TimeML>");
  BOOST_TEST(document.raw.sentence_starts == std::vector({0U, 8U}),
             boost::test_tools::per_element());
  BOOST_TEST(format_marks(document, 0) == "[the][election][day]");
  BOOST_TEST(format_marks(document, 1) == "[election]");
}

BOOST_AUTO_TEST_CASE(each_instance_of_an_event_has_its_own_attributes) {
  const TimemlDocument document = read_single_document(
      "<TimeML><EVENT eid='e1'>ran</EVENT>\n"
      "<TLINK eventInstanceID='b' relatedToEventInstance='c' relType='BEFORE'/>"
      "<MAKEINSTANCE eiid='a' eventID='e1' tense='PAST'/>"
      "<MAKEINSTANCE eiid='b' eventID='e1' tense='NONE'/>"
      "<MAKEINSTANCE eiid='c' eventID='e2'/></TimeML>");
  const TimemlLink& link = document.links.at(0);
  BOOST_TEST(link.line == 2U);
  BOOST_TEST(link.from.mention == 0U);
  BOOST_TEST(link.from.attributes.back().value == "NONE");
  BOOST_TEST(link.to.mention == kNoIndex);
}

BOOST_AUTO_TEST_CASE(a_file_may_contain_several_documents) {
  Notices notices;
  const auto documents =
      read_timeml({"all.xml",
                   "<all><TimeML><EVENT eid='e1'>a</EVENT></TimeML>"
                   "<TimeML><EVENT eid='e1'>b</EVENT><EVENT eid='e1'>c</EVENT></TimeML></all>"},
                  notices);
  BOOST_TEST(documents.at(1).raw.id == "all-2");
  BOOST_TEST(notices.get_count("duplicate ids, of which the first is used") == 1U);
}

BOOST_AUTO_TEST_CASE(other_formats_are_rejected) {
  for (const char* text : {"", "plain text", "<corpus><instance/></corpus>"}) {
    BOOST_TEST(contains_substrings(capture_input_error([&] { read_single_document(text); }),
                                   {"news.tml", "not TimeML"}));
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
