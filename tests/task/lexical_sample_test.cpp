#include <format>

#include "task/kinds.hpp"
#include "task/task.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/scratch.hpp"

namespace foldgrid::test {

BOOST_AUTO_TEST_SUITE(lexical_sample_test)

struct LoadedSample {
  Notices notices;
  Task task;

  explicit LoadedSample(const TaskSpec& spec) : task(load_task(spec, {.k = 2}, notices)) {}

  [[nodiscard]] std::size_t find_index(const std::string& id) const {
    const auto& ids = task.instances.ids;
    const auto iterator = std::ranges::find(ids, id);
    BOOST_REQUIRE_MESSAGE(iterator != ids.end(), id);
    return iterator - ids.begin();
  }

  /// "part: gold labels"
  [[nodiscard]] std::string format_answer(const std::string& id) const {
    const Instances& instances = task.instances;
    std::string text = instances.part_names[to_index(instances.parts[find_index(id)])] + ":";
    for (const LabelId label : instances.gold[find_index(id)])
      text += " " + instances.label_names[to_index(label)];
    return text;
  }

  [[nodiscard]] std::string_view get_value(const std::string& id, const std::string& field) const {
    const auto values = task.fields.columns.at(field)[find_index(id)];
    return values.empty() ? "" : task.fields.corpus.strings[values.front()];
  }

  [[nodiscard]] std::string format_warnings() const {
    std::string text;
    for (const std::string& line : notices.format_lines()) text += line + "\n";
    return text;
  }
};

TaskSpec make_dictionary_spec() {
  const std::string directory = get_source_directory() / "tests/data/senseval2-japanese/";
  return {.train = {directory + "train.xml"},
          .test = {directory + "test.xml"},
          .extra_train = {directory + "examples.xml"},
          .parses = {directory + "parses.knp"},
          .key = {directory + "key"},
          .sensemap = directory + "sensemap",
          .format = "senseval"};
}

std::string format_sample(std::string_view id, std::string_view sense) {
  return std::format(
      "<lexelt item=\"art.n\"><instance id=\"{}\">{}<context>fine <head>art</head></context>"
      "</instance></lexelt>\n",
      id, sense.empty() ? "" : std::format("<answer senseid=\"{}\"/>", sense));
}

BOOST_AUTO_TEST_CASE(article_targets_get_the_lexelts_of_the_test_set) {
  const LoadedSample sample(make_dictionary_spec());
  BOOST_TEST(sample.task.instances.size() == 11U + 2U + 5U);
  BOOST_TEST(sample.format_answer("00101:5") == "aida: 105-0-0-1-0");
  BOOST_TEST(sample.format_answer("00102:18") == "aida: 105-0-0-2-0 105-0-0-2-1");
  BOOST_TEST(sample.format_answer("00103:16") == "aida: UNASSIGNABLE");
  BOOST_TEST(sample.format_answer("akeru.example1") == "akeru: 730-0-0-1-0");
  BOOST_TEST(sample.format_answer("aida.003") == "aida: 105-0-0-1-0 105-0-0-2-1");
  BOOST_TEST(contains_substrings(sample.format_warnings(), {"the test set lacks them: 1"}));
}

BOOST_AUTO_TEST_CASE(without_a_test_set_lexelts_are_word_numbers) {
  TaskSpec spec = make_dictionary_spec();
  spec.test = spec.key = spec.extra_train = {};
  const LoadedSample sample(spec);
  BOOST_TEST(sample.task.instances.part_names == std::vector<std::string>({"105", "412", "730"}));
  BOOST_TEST(sample.task.instances.group_names.size() == 3U);
}

BOOST_AUTO_TEST_CASE(tokens_come_from_the_corpus_and_arguments_from_the_parse) {
  const LoadedSample sample(make_dictionary_spec());
  BOOST_TEST(sample.get_value("aida.001", "verb") == "走る");
  BOOST_TEST(sample.get_value("aida.001", "obj") == "");
  BOOST_TEST(sample.get_value("akeru.001", "obj") == "窓");
  BOOST_TEST(sample.get_value("aida.002", "udc") == "796");

  const Corpus& corpus = sample.task.fields.corpus;
  const std::uint32_t token = sample.task.fields.anchors[sample.find_index("akeru.001")].begin;
  BOOST_TEST(corpus.get_text("form", token) == "開け");
  BOOST_TEST(corpus.get_text("lemma", token) == "開ける");
  BOOST_TEST(corpus.get_text("lemma", token - 1) == "を");
  BOOST_TEST(corpus.get_text("pos", token) == "200");
  BOOST_TEST(corpus.documents.front().sentences.size() == 3U);
}

BOOST_AUTO_TEST_CASE(only_the_label_field_contains_senses) {
  const LoadedSample sample(make_dictionary_spec());
  const Fields& fields = sample.task.fields;
  const auto is_sense = [&](Symbol value) {
    return fields.corpus.strings[value].contains("-0-0-");
  };
  for (const auto& [name, values] : fields.corpus.columns) {
    BOOST_TEST(std::ranges::none_of(values, is_sense), name);
  }
  for (const auto& [name, values] : fields.columns) {
    BOOST_TEST(std::ranges::any_of(values.items, is_sense) == (name == "label"), name);
  }
}

BOOST_AUTO_TEST_CASE(a_key_may_omit_pos_suffixes_and_instances) {
  const ScratchDirectory scratch;
  const TaskSpec spec{
      .train = {scratch.write_file("train.xml", format_sample("1", "a") + format_sample("2", "b"))},
      .test = {scratch.write_file(
          "test.xml", format_sample("3", "") + format_sample("4", "") + format_sample("5", ""))},
      .key = {scratch.write_file("key", "art 3 P b a !! sure\r\n\r\nbar 4 a\r\nart.n 5 U\r\n")},
      .format = "senseval"};
  const LoadedSample sample(spec);
  BOOST_TEST(sample.format_answer("3") == "art.n: b a");
  BOOST_TEST(sample.format_answer("5") == "art.n: U");
  BOOST_TEST(contains_substrings(sample.format_warnings(),
                                 {"without an instance: 1", "key:3", "no sense: 1", "test.xml:2"}));

  const auto get_key_error = [&](std::string_view key) {
    scratch.write_file("key", key);
    return capture_input_error([&] { return LoadedSample(spec); });
  };
  BOOST_TEST(contains_substrings(get_key_error("art 3\n"), {"key:1", "senses"}));
  BOOST_TEST(contains_substrings(get_key_error("art 3 a\nart 3 b\n"), {"key:2", "other answers"}));
  BOOST_TEST(contains_substrings(get_key_error("art 9 a\n"), {"test.xml", "`key`"}));
}

BOOST_AUTO_TEST_CASE(latin_1_is_read_by_its_declaration) {
  const ScratchDirectory scratch;
  const std::string text =
      "<?xml version=\"1.0\" encoding=\"iso-8859-1\"?>\n"
      "<!DOCTYPE corpus SYSTEM \"none.dtd\">\n" +
      format_sample("1", "caf\xe9") + format_sample("2", "b");
  BOOST_TEST(LoadedSample({.train = {scratch.write_file("a.xml", text)}, .format = "senseval"})
                 .format_answer("1") == "art.n: café");
}

/// "gold>predicted=credit" for each credit of the mixed score, then of the coarse.
std::vector<std::string> format_credits(std::string_view map,
                                        const std::vector<std::string>& labels) {
  const ScratchDirectory scratch;
  const TaskSpec spec{.sensemap = scratch.write_file("map", map)};
  Notices notices;
  Source source(spec, notices);
  std::vector<std::string> texts;
  for (const Scoring& scoring : read_sense_scorings(source, labels)) {
    std::string& text = texts.emplace_back(scoring.name);
    for (const Credit& credit : scoring.credits) {
      text += std::format(" {}>{}={}", labels[to_index(credit.gold)],
                          labels[to_index(credit.predicted)], credit.value);
    }
  }
  return texts;
}

BOOST_AUTO_TEST_CASE(a_sense_map_gives_partial_credit) {
  // c descends from a through m, which is not a label.
  const auto scores = format_credits("a\nb 2 a\nc 4 m 2 a\nd\n", {"U", "a", "b", "c", "d"});
  BOOST_TEST(scores.at(0) == "mixed a>b=1 a>c=1 b>a=0.5 c>a=0.125");
  BOOST_TEST(scores.at(1) == "coarse a>b=1 a>c=1 b>a=1 b>c=1 c>a=1 c>b=1");
}

BOOST_AUTO_TEST_CASE(a_malformed_sense_map_is_rejected) {
  const auto get_map_error = [](std::string_view map) {
    return capture_input_error([&] { format_credits(map, {"a"}); });
  };
  BOOST_TEST(contains_substrings(get_map_error("a 1 b\nb 1 a\n"), {"map:", "cycle"}));
  BOOST_TEST(contains_substrings(get_map_error("a\nb a\n"), {"map:2", "number"}));
  BOOST_TEST(contains_substrings(get_map_error("a 0 b\n"), {"map:1", "number"}));
  BOOST_TEST(contains_substrings(get_map_error("a 2 b\na 2 c\n"), {"map:2", "another parent"}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace foldgrid::test
