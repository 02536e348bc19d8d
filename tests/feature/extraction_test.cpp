#include <format>

#include "feature/features.hpp"
#include "tests/task/loading.hpp"

namespace foldgrid::test {

struct ExtractionFixture : TaskFixture {
  Task task;
  FeatureOptions options;

  /// A table whose column x holds these cells.
  static std::string make_csv(std::initializer_list<std::string_view> cells) {
    std::string csv = "x,label\n";
    for (const std::string_view cell : cells) csv += std::format("\"{}\",L\n", cell);
    return csv;
  }

  void load_sentences() {
    spec.train = write_file("a.conllu",
                            "1\tThe\tthe\tDET\t_\t_\t2\tdet\t_\t_\n"
                            "2\tcat\t_\tNOUN\t_\t_\t3\tnsubj\t_\t_\n"
                            "3\tsaw\tsee\tVERB\t_\t_\t0\troot\t_\t_\n"
                            "4\tthe\tthe\tDET\t_\t_\t3\tobj\t_\t_\n\n"
                            "1\t<s>\tx\tX\t_\t_\t0\troot\t_\t_\n"
                            "2\tOh\toh\tX\t_\t_\t1\tdep\t_\t_\n\n");
    spec.label = "pos";
    task = load();
  }

  Features extract_type(std::vector<std::string> templates) {
    const TypeSpec type{"t", std::move(templates), {"grid.toml", 9}};
    return extract_features(task, {&type, 1}, options, notices);
  }

  /// Each instance's values, with "/" between instances.
  std::string format_values(std::vector<std::string> templates) {
    const Features features = extract_type(std::move(templates));
    const TypeEvidence& type = features.dataset.types.front();
    std::string text;
    for (std::size_t i = 0; i < type.rows.size(); ++i) {
      if (i > 0) text += '/';
      for (std::size_t item = type.rows.offsets[i]; item < type.rows.offsets[i + 1]; ++item) {
        if (item > type.rows.offsets[i]) text += ' ';
        text += features.names->get_name(TypeId{0}, type.rows.items[item]).value;
        if (!type.values.empty()) text += std::format(":{}", type.values[item]);
      }
    }
    return text;
  }

  std::string get_rejection_message(const std::string& text) {
    return capture_input_error([&] { extract_type({text}); });
  }
};

BOOST_FIXTURE_TEST_SUITE(extraction_test, ExtractionFixture)

BOOST_AUTO_TEST_CASE(offsets_stay_in_the_sentence) {
  load_sentences();
  BOOST_TEST(format_values({"form[-1]"}) == "<s>/The/cat/saw/<s>/`<s>`");
  BOOST_TEST(format_values({"prefix(form[+2], 1)"}) == "s/t/</s>/</s>/</s>/</s>");
  BOOST_TEST(format_values({"lemma[+1]"}) == "/see/the/</s>/oh/</s>");
  BOOST_TEST(format_values({"lower(form[-2..2])"}) == "cat saw/the saw/the cat/cat saw/oh/`<s>`");
  BOOST_TEST(format_values({"lemma & form[1..2]"}) == "the & cat the & saw//see & the//x & Oh/");
}

BOOST_AUTO_TEST_CASE(each_template_of_a_type_has_evidence_of_its_own) {
  task = load("a,b,label\nx,x,L\nx,,L\n");
  BOOST_TEST(extract_type({"a", "b"}).dataset.types[0].evidence_count == 2);
  BOOST_TEST(format_values({"a", " a", "`a`"}) == "x/x");
  BOOST_TEST((extract_type({"a", "b"}).dataset.types[0].digest ==
              extract_type({"b", "a"}).dataset.types[0].digest));
}

BOOST_AUTO_TEST_CASE(values_are_exact_strings_after_nfc) {
  task = load(make_csv({"NA", "null", "2.1", "2.10", "", "\u00e9", "e\u0301"}));
  BOOST_TEST(format_values({"x"}) == "NA/null/2.1/2.10//é/é");
  BOOST_TEST(extract_type({"x"}).dataset.types[0].evidence_count == 5);
}

BOOST_AUTO_TEST_CASE(pairs_with_equal_text_stay_distinct) {
  task = load("a,b,label\nx & y,z,L\nx,y & z,L\n");
  BOOST_TEST(format_values({"a & b"}) == "`x & y` & z/x & `y & z`");
}

BOOST_AUTO_TEST_CASE(text_functions_work_on_code_points) {
  task = load(make_csv({"ÉTÉ-42", "食べるラーメン", "a"}));
  BOOST_TEST(format_values({"lower(x)"}) == "été-42/食べるラーメン/a");
  BOOST_TEST(format_values({"prefix(x, 2)"}) == "ÉT/食べ/a");
  BOOST_TEST(format_values({"suffix(x, 4)"}) == "É-42/ラーメン/a");
  BOOST_TEST(format_values({"shape(x)"}) == "X-d/漢あア/x");
  task = load(make_csv({"Don't stop, don't (3.5 km)!", "...", "私は猫"}));
  BOOST_TEST(format_values({"words(lower(x))"}) == "don't stop 3.5 km//私 は 猫");
}

BOOST_AUTO_TEST_CASE(scales_are_fitted_on_the_train_files_alone) {
  spec.extra_train = write_file("extra.csv", make_csv({"-50"}));
  spec.test = write_file("test.csv", make_csv({"2", "99"}));
  task = load(make_csv({"1", "2", "3", "5", "NA", ""}));
  BOOST_TEST(format_values({"bins(x, 2)"}) == "<3/<3/>=3/>=3/NA//<3/<3/>=3");
  BOOST_TEST(format_values({"number(x)"}) ==
             "value:-1/value:-0.5/value:0/value:1/NA:1//value:-1/value:-0.5/value:1");
  BOOST_TEST(
      contains_substrings(format_warnings(), {"missing numbers", "\"NA\" at ", "train.csv:6"}));

  const Scales saved_scales{{"number(x)", {0, 4}}};
  options.scales = &saved_scales;
  BOOST_TEST(format_values({"number(x)"}).starts_with("value:-0.5/value:0/value:0.5/value:1/"));
}

BOOST_AUTO_TEST_CASE(a_common_value_does_not_merge_all_bins) {
  task = load(make_csv({"0", "0", "0", "0", "0", "0", "0", "9"}));
  BOOST_TEST(format_values({"bins(x, 4)"}) == "<9/<9/<9/<9/<9/<9/<9/>=9");
  task = load(make_csv({"3", "3.0"}));
  BOOST_TEST(format_values({"bins(x, 4)"}) == "any/any");
  BOOST_TEST(format_values({"number(x)"}) == "value:0/value:0");
}

BOOST_AUTO_TEST_CASE(numbers_from_spreadsheets_need_amount) {
  task = load(make_csv({"$1,200", "(7)", "#DIV/0!"}));
  BOOST_TEST(contains_substrings(
      get_rejection_message("bins(x, 2)"),
      {"grid.toml:9: type \"t\"", "\"$1,200\" at ", "train.csv:2", "amount(x)"}));
  BOOST_TEST(format_values({"bins(amount(x), 2)"}) == ">=1200/<1200/#DIV/0!");
  task = load(make_csv({"1.234,5", "2,5 €"}));
  BOOST_TEST(format_values({"amount_comma(x)"}) == "1234.5/2.5");
}

BOOST_AUTO_TEST_CASE(no_template_reads_the_label) {
  load_sentences();
  for (const char* text :
       {"pos", "POS", "pos[-1]", "lower(pos[-2..2])", "form & pos[+1]", "head.pos", "verb"}) {
    BOOST_TEST(contains_substrings(get_rejection_message(text),
                                   {"grid.toml:9", "leak", "allow_gold_context = true"}));
  }
  options.allow_gold_context = true;
  BOOST_TEST(format_values({"pos[-1]"}) == "<s>/DET/NOUN/VERB/<s>/X");
  BOOST_TEST(!contains_substrings(format_warnings(), {"own label"}));
  extract_type({"pos"});
  BOOST_TEST(contains_substrings(format_warnings(), {"own label"}));
}

BOOST_AUTO_TEST_CASE(a_field_that_the_data_lacks_is_an_error) {
  load_sentences();
  BOOST_TEST(contains_substrings(get_rejection_message("lema"),
                                 {"unknown field \"lema\"", "did you mean \"lemma\"?"}));
  BOOST_TEST(contains_substrings(get_rejection_message("xpos"), {"\"xpos\" is empty throughout"}));
  BOOST_TEST(contains_substrings(capture_input_error([&] { extract_type({}); }),
                                 {"add a [features] table"}));
  const Scales saved_scales;
  options.scales = &saved_scales;
  BOOST_TEST(format_values({"xpos"}) == "/////");
  BOOST_TEST(contains_substrings(format_warnings(), {"no instance has a value for", "xpos"}));
  spec.label.clear();
  task = load(make_csv({"1", "2"}));
  BOOST_TEST(contains_substrings(get_rejection_message("x[-1]"), {"remove the offset"}));
}

BOOST_AUTO_TEST_CASE(too_much_evidence_is_rejected_before_it_is_made) {
  std::string words;
  for (int word = 0; word < 1000; ++word) words += std::format("w{} ", word);
  task = load(make_csv({words + "more", "few"}));
  BOOST_TEST(contains_substrings(get_rejection_message("words(x) & words(x)"),
                                 {"grid.toml:9", "1000000 pieces of evidence for one instance"}));

  spec.group_duplicates = false;
  std::string csv = "x,label\n";
  for (int row = 0; row < 1001; ++row) csv += words + ",L\n";
  task = load(csv);
  BOOST_TEST(contains_substrings(get_rejection_message("words(x) & words(x)"),
                                 {"1000000000 pieces of evidence in all"}));
}

BOOST_AUTO_TEST_CASE(types_of_libsvm_data_are_ranges_of_indices) {
  spec.train = write_file("a.svm", "1 0:1 2:1 7:0.5\n-1 3:1 2000000000:1\n1\n");
  task = load();
  BOOST_TEST(format_values({}) == "0:1 2:1 7:0.5/3:1 2000000000:1/");
  BOOST_TEST(!contains_substrings(format_warnings(), {"in no feature type"}));
  BOOST_TEST(format_values({"2..3", "8..", "3"}) == "2/3 2000000000/");
  BOOST_TEST(contains_substrings(format_warnings(), {"in no feature type: 2 (0 at ", "a.svm:1"}));
  BOOST_TEST(format_values({"..0", "7"}) == "0:1 7:0.5//");
  BOOST_TEST(contains_substrings(get_rejection_message("1-5"), {"grid.toml:9", "\"1..5000\""}));
  BOOST_TEST(contains_substrings(get_rejection_message("5..1"), {"no range of indices"}));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
