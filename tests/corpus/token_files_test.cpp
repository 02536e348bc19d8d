#include <algorithm>

#include "corpus/token_field.hpp"
#include "corpus/treebank.hpp"
#include "tests/support/checks.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(token_files_test)

/// Spaces in `tokens` are converted to tabs.
Corpus parse_conllu(const std::string& comments, std::string tokens) {
  std::ranges::replace(tokens, ' ', '\t');
  Corpus corpus;
  Notices notices;
  read_conllu({"a.conllu", comments + tokens}, corpus, notices);
  return corpus;
}

Corpus parse_columns(const std::string& text, std::string_view optional_name = {}) {
  Corpus corpus;
  read_columns({"a.txt", text}, std::vector<std::string>{"form", "tag"}, optional_name, corpus);
  return corpus;
}

std::string format_values(const Corpus& corpus, std::string_view field) {
  const std::vector<Symbol> symbols = compute_token_field(corpus, field).value();
  std::string output;
  for (const Symbol symbol : symbols) output.append(corpus.strings[symbol]) += "|";
  return output;
}

std::string format_documents(const Corpus& corpus) {
  std::string output;
  for (const Sentence& sentence : corpus.sentences)
    output += corpus.documents[sentence.document].id + "|";
  return output;
}

BOOST_AUTO_TEST_CASE(conllu_tokens_have_their_fields_and_heads) {
  const Corpus corpus = parse_conllu("# sent_id = s1\n",
                                     "1-2 Don't _ _ _ _ _ _ _ _\n"
                                     "1 Do do AUX VB Mood=Imp 3 aux _ _\n"
                                     "2 n't not PART _ _ 3 advmod _ _\n"
                                     "3 eat eat VERB VB _ 0 root _ Reading=iit|Inf=weak,base\n"
                                     "3.1 x _ _ _ _ _ _ _ _\n"
                                     "4 _ _ NOUN NN _ 3 obj _ _\n");
  BOOST_TEST(corpus.sentences.at(0).id == "s1");
  BOOST_TEST(format_values(corpus, "form") == "Do|n't|eat|_|");
  BOOST_TEST(format_values(corpus, "lemma") == "do|not|eat||");
  BOOST_TEST(format_values(corpus, "reading") == "||iit||");
  BOOST_TEST(format_values(corpus, "inflection_form") == "||base||");
  BOOST_TEST(format_values(corpus, "head.pos") == "VERB|VERB||VERB|");
  BOOST_TEST(format_values(corpus, "head.head.pos") == "||||");
  BOOST_TEST(format_values(corpus, "verb") == "|||eat|");
  BOOST_TEST(!compute_token_field(corpus, "head.colour"));
}

BOOST_AUTO_TEST_CASE(conllu_documents_start_at_newdoc_or_else_at_each_sentence) {
  const std::string token = "1\ta\t_\tX\t_\t_\t0\troot\t_\t_\n";
  BOOST_TEST(format_documents(parse_conllu("", token + "\n\n" + token + token)) ==
             "sentence:1|sentence:2|sentence:3|");
  BOOST_TEST(format_documents(parse_conllu(
                 token + "\n# newdoc id = d\n" + token + "\n" + token + "\n#newdoc\n", token)) ==
             "document:1|d|d|document:3|");
}

BOOST_AUTO_TEST_CASE(conllu_errors_report_the_line) {
  const auto get_error = [](const std::string& second_line) {
    return capture_input_error([&] { parse_conllu("", "1 a _ X _ _ 2 x _ _\n" + second_line); });
  };
  BOOST_TEST(
      contains_substrings(get_error("2 b _ X _ _ 0 x _\n"), {"a.conllu:2", "10 fields", "has 9"}));
  BOOST_TEST(
      contains_substrings(get_error("3 b _ X _ _ 0 x _ _\n"), {"a.conllu:2", "should be 2"}));
  BOOST_TEST(contains_substrings(get_error("2 b _ X _ _ 7 x _ _\n"), {"a.conllu:2", "head 7"}));
  BOOST_TEST(contains_substrings(get_error("2 b _ X _ _ one x _ _\n"), {"a.conllu:2", "\"one\""}));
  BOOST_TEST(
      contains_substrings(get_error("2 b _ X _ _ 1 x _ _\n"), {"a.conllu:", "form a cycle"}));
}

BOOST_AUTO_TEST_CASE(columns_split_on_tabs_or_whitespace) {
  const Corpus corpus = parse_columns("# S\n\"  P \nNew York\tN\t\n \n\nx\t\n");
  BOOST_TEST(format_values(corpus, "form") == "#|\"|New York|x|");
  BOOST_TEST(format_values(corpus, "tag") == "S|P|N||");
  BOOST_TEST(format_documents(corpus) == "sentence:1|sentence:2|");
  BOOST_TEST(!has_token_field(corpus, "head.form"));
  BOOST_TEST(format_documents(parse_columns("-DOCSTART- O\n\na X\n\nb X\n-DOCSTART- O\nc X\n")) ==
             "document:1|document:1|document:2|");
}

BOOST_AUTO_TEST_CASE(only_the_optional_column_may_be_absent) {
  BOOST_TEST(format_values(parse_columns("a\nb\n", "tag"), "form") == "a|b|");
  BOOST_TEST(format_values(parse_columns("a X\n", "tag"), "tag") == "X|");
  BOOST_TEST(contains_substrings(capture_input_error([] { parse_columns("a X\nb\n"); }),
                                 {"a.txt:2", "form, tag"}));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
