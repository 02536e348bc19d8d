#include "core/text.hpp"
#include "tests/support/paths.hpp"
#include "tests/task/loading.hpp"

namespace foldgrid::test {
BOOST_FIXTURE_TEST_SUITE(task_test, TaskFixture)

std::string format_ids(const Task& task) { return join_strings(task.instances.ids, " "); }

std::string format_gold(const Task& task) {
  std::string text;
  for (const LabelId label : task.instances.gold.items)
    text += task.instances.label_names[to_index(label)];
  return text;
}

std::string format_values(const Task& task, std::string_view field) {
  const RaggedArray<Symbol> rows = task.fields.get_values(field);
  std::string text;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (const Symbol value : rows[i]) text += task.fields.corpus.strings[value];
    text += "|";
  }
  return text;
}

constexpr std::string_view kTwoSentences =
    "# sent_id = "
    "s1\n1\tI\tI\tPRON\t_\t_\t2\tnsubj\t_\t_\n2\tsaw\tsee\tVERB\t_\t_\t0\troot\t_\t_\n\n"
    "# sent_id = s2\n1\tsaw\tsaw\tNOUN\t_\t_\t0\troot\t_\t_\n";

BOOST_AUTO_TEST_CASE(roles_come_in_order_and_columns_match_by_name) {
  spec.test = write_file("test.csv", "LABEL,X\nb,4\n");
  spec.extra_train = write_file("extra.csv", "label\na\n");
  const Task task = load("x,Label\n1,b\n2,\n3,a\n");
  BOOST_TEST(format_ids(task) == "train:1 train:3 extra_train:1 test:1");
  BOOST_TEST(format_gold(task) == "baab");
  BOOST_TEST(format_values(task, "x") == "1|3||4|");
  BOOST_TEST(task.label_field == "Label");
  BOOST_TEST(task.train_count == 2U);
  BOOST_TEST(task.inputs.size() == 3U);
  BOOST_TEST(get_test_indices(task.folds, {}) == std::vector<std::uint32_t>{3});
  BOOST_TEST(contains_substrings(format_warnings(), {"no label: 1", "train.csv:3"}));
}

BOOST_AUTO_TEST_CASE(missing_columns_are_reported) {
  spec.train = {write_file("a.csv", "x,label\n1,a\n")[0], write_file("b.csv", "y,label\n2,b\n")[0]};
  BOOST_TEST(format_values(load(), "y") == "|2|");
  BOOST_TEST(contains_substrings(format_warnings(),
                                 {"\"x\" in " + spec.train[1], "\"y\" in " + spec.train[0]}));
}

BOOST_AUTO_TEST_CASE(exact_names_resolve_and_ambiguous_names_do_not) {
  const Task task = load("Ab,aB,label\n1,2,a\n3,4,b\n");
  BOOST_TEST(task.fields.resolve_name("aB").value() == "aB");
  BOOST_TEST(!task.fields.resolve_name("ab"));
}

BOOST_AUTO_TEST_CASE(ids_are_unique) {
  BOOST_TEST(format_ids(load("id,label\n7,a\n7,b\n7#2,a\n,b\n")) == "7 7#2 7#2#2 train:4");
  spec.id = "id";
  BOOST_TEST(contains_substrings(get_load_error("id,label\n7,a\n7,b\n"),
                                 {"train.csv:3", "\"7\"", "train.csv:2"}));
  BOOST_TEST(contains_substrings(get_load_error("id,label\n7,a\n,b\n"), {"train.csv:3", "empty"}));
  spec.test = write_file("test.csv", "id,label\n1,a\n");
  BOOST_TEST(format_ids(load("id,label\n1,a\n2,b\n")) == "train:1 train:2 1");
  BOOST_TEST(contains_substrings(format_warnings(), {"both `train` and `test`"}));
}

BOOST_AUTO_TEST_CASE(labels_are_mapped_once) {
  spec.label_map = {{"a", "b"}, {"b", "c"}, {"d", ""}, {"typo", "a"}};
  BOOST_TEST(format_gold(load("x,label\n1,a\n2,b\n3,c\n4,d\n")) == "bcc");
  BOOST_TEST(
      contains_substrings(format_warnings(), {"`label_map` that no instance has: 1 (typo)"}));
  spec.label_map = {{"+1", "y"}, {"-1", "n"}};
  spec.train = write_file("a.libsvm", "1 1:1\n-1 2:1\n+1.0\n");
  BOOST_TEST(format_gold(load()) == "yny");
}

BOOST_AUTO_TEST_CASE(only_training_data_is_deduplicated) {
  spec.deduplicate = true;
  spec.test = write_file("test.csv", "id,document,x,label\n8,f,1,a\n9,f,1,a\n");
  const Task task = load("id,document,x,label\n1,d,1,a\n2,e,1,a\n3,e,1,b\n4,e,2,a\n");
  BOOST_TEST(format_ids(task) == "1 3 4 8 9");
  BOOST_TEST(format_values(task, "x") == "1|1|2|1|1|");
  BOOST_TEST(notices.get_count("duplicates dropped") == 1U);

  spec.test.clear();
  spec.train = write_file("a.svm", "1 1:1\n1 1:2\n1 1:1 2:0\n2 1:1\n");
  BOOST_TEST(load().fields.sparse_rows.size() == 3U);
  spec.label = "pos";
  spec.train = write_file("a.conllu", std::format("{0}\n{0}", kTwoSentences));
  BOOST_TEST(format_ids(load()) == "s1:1 s1:2 s2:1");
}

BOOST_AUTO_TEST_CASE(tokens_are_filtered_labelled_and_split_by_their_fields) {
  spec.train = write_file("a.conllu", kTwoSentences);
  BOOST_TEST(contains_substrings(get_load_error(), {"label = \"pos\"", "lemma"}));
  spec.label = "POS";
  spec.split_by = "lemma";
  spec.where = {{"form", {"saw", "Saw"}}};
  const Task task = load();
  BOOST_TEST(format_ids(task) == "s1:2 s2:1");
  BOOST_TEST(format_gold(task) == "VERBNOUN");
  BOOST_TEST(task.instances.part_names == (std::vector<std::string>{"saw", "see"}));
  BOOST_TEST(to_index(task.instances.parts[0]) == 1U);
  BOOST_TEST(task.instances.group_names.size() == 2U);
  BOOST_TEST(contains_substrings(format_warnings(), {"form = Saw", "no training instances"}));
  spec.where = {{"form", {"none"}}};
  BOOST_TEST(contains_substrings(get_load_error(), {"`where` selects no instance"}));
}

BOOST_AUTO_TEST_CASE(keys_that_leak_the_label_are_rejected) {
  for (std::string* key : {&spec.group, &spec.fold, &spec.split_by}) {
    *key = "LABEL";
    BOOST_TEST(contains_substrings(get_load_error("x,label\n1,a\n2,b\n"), {"reads the label"}));
    key->clear();
  }
  spec.train = write_file("a.conllu", kTwoSentences);
  spec.label = "pos";
  spec.split_by = "head.pos";
  BOOST_TEST(contains_substrings(get_load_error(), {"reads the label"}));
  spec.allow_gold_context = true;
  BOOST_TEST(load().instances.part_names.size() == 2U);
}

BOOST_AUTO_TEST_CASE(one_file_cannot_have_two_roles) {
  constexpr std::string_view kRows = "x,label\n1,a\n2,b\n";
  spec.train = {write_file("a.csv", kRows)[0], scratch.get_path() / "./a.csv"};
  BOOST_TEST(load().instances.size() == 2U);
  spec.test = {scratch.get_path() / "*.csv"};
  BOOST_TEST(contains_substrings(get_load_error(), {"a.csv is in both `train` and `test`"}));
  spec.test = write_file("copy.csv", kRows);
  load();
  BOOST_TEST(contains_substrings(format_warnings(), {"copies of another", "copy.csv"}));
}

BOOST_AUTO_TEST_CASE(keys_must_apply_to_the_format) {
  spec.train = write_file("a.csv", "x,label\n1,a\n2,b\n");
  const TaskSpec base_spec = spec;
  const auto get_key_error = [&](std::string TaskSpec::* key, const char* value) {
    spec = base_spec;
    spec.*key = value;
    return get_load_error();
  };
  BOOST_TEST(contains_substrings(get_key_error(&TaskSpec::format, "conll"),
                                 {"grid.toml:1", "\"conllu\"?"}));
  BOOST_TEST(contains_substrings(get_key_error(&TaskSpec::format, "columns"), {"columns = ["}));
  BOOST_TEST(contains_substrings(get_key_error(&TaskSpec::instances, "tokens"),
                                 {"table files", "\"rows\""}));
  BOOST_TEST(contains_substrings(get_key_error(&TaskSpec::subtask, "DCT"),
                                 {"`subtask` applies to", "tlinks"}));
  BOOST_TEST(
      contains_substrings(get_key_error(&TaskSpec::delimiter, "::"), {"one ASCII character"}));
  BOOST_TEST(
      contains_substrings(get_key_error(&TaskSpec::label, "lable"), {"a.csv", "\"label\"?"}));
  BOOST_TEST(contains_substrings(get_key_error(&TaskSpec::group, "doc"),
                                 {"unknown column \"doc\"", "label, x"}));
  spec = base_spec;
  spec.test = write_file("b.svm", "1 1:1\n");
  BOOST_TEST(contains_substrings(get_load_error(), {"one format"}));
  spec.test = write_file("b.xml", "<a/>");
  BOOST_TEST(contains_substrings(get_load_error(), {"b.xml", "set `format`"}));
}

BOOST_AUTO_TEST_CASE(empty_data_is_an_error) {
  BOOST_TEST(contains_substrings(get_load_error(""), {"train.csv", "empty"}));
  BOOST_TEST(contains_substrings(get_load_error("x,label\n"), {"train.csv", "no instances"}));
  BOOST_TEST(contains_substrings(get_load_error("x,label\n1,\n"),
                                 {"train.csv", "no instance with a value"}));
  spec.train = write_file("a.conllu", "# nothing\n");
  BOOST_TEST(contains_substrings(get_load_error(), {"a.conllu", "no instances"}));
}

BOOST_AUTO_TEST_CASE(label_variants_and_continuous_labels_cause_warnings) {
  load("x,label\n1,1\n2,1.0\n3,no\n4,No\u00A0\n");
  BOOST_TEST(contains_substrings(format_warnings(), {R"("1" and "1.0")", R"( and "no")"}));
  std::string price_csv = "x,label\n";
  for (int i = 0; i < 30; ++i) price_csv += std::format("1,{}.5\n", i % 25);
  load(price_csv);
  BOOST_TEST(contains_substrings(format_warnings(), {"30 instances have 25 different labels"}));
}

BOOST_AUTO_TEST_CASE(too_many_labels_are_rejected) {
  std::string csv = "x,label\n";
  for (int i = 0; i <= 65'000; ++i) csv += std::format("1,{}\n", i);
  BOOST_TEST(contains_substrings(get_load_error(csv), {"65001", "limit"}));
}

BOOST_AUTO_TEST_CASE(too_many_repeats_are_rejected) {
  folds.repeat_count = 600'000'000;
  BOOST_TEST(
      contains_substrings(get_load_error("x,label\n1,a\n2,b\n"), {"limit", "lower `repeats`"}));
}

BOOST_AUTO_TEST_CASE(training_and_new_data_are_one_fold) {
  spec.train = write_file("a.csv", "n,g,x,label\n1,g,1,a\n2,g,2,b\n");
  spec.test = {"missing.csv"};
  spec.id = "n";
  spec.group = "g";
  spec.deduplicate = true;
  BOOST_TEST(get_training_indices(load_training_data(spec, 1, notices).folds, {}).size() == 2U);

  const Task new_data_task = load_new_data(spec, write_file("new.csv", "x\n5\n5\n"), notices);
  BOOST_TEST(format_ids(new_data_task) == "test:1 test:2");
  BOOST_TEST(new_data_task.instances.gold[1].empty());
  BOOST_TEST(get_test_indices(new_data_task.folds, {}).size() == 2U);
}

BOOST_AUTO_TEST_CASE(the_english_web_treebank_is_read_completely, *needs_data("ewt")) {
  spec.train = {get_data_directory() / "ewt/en_ewt-ud-train.conllu"};
  spec.label = "pos";
  folds.k = 10;
  const Task task = load();
  BOOST_TEST(task.instances.size() == 204'577U);
  BOOST_TEST(task.instances.group_names.size() == 540U);
  BOOST_TEST(task.instances.label_names.size() == 17U);
  for (std::uint32_t fold = 0; fold < 10; ++fold) {
    const auto size = static_cast<double>(get_test_indices(task.folds, {0, FoldId{fold}}).size());
    BOOST_TEST(size == 20'457.7, boost::test_tools::tolerance(0.01));
  }
}

BOOST_AUTO_TEST_CASE(sentence_deduplication_ignores_the_group_column) {
  spec.train = write_file("a.txt", "a d1 X\nb d1 Y\n\na d2 X\nb d2 Y\n\nc d3 X\n");
  spec.format = "columns";
  spec.columns = {"form", "doc", "label"};
  spec.group = "doc";
  spec.deduplicate = true;
  BOOST_TEST(format_ids(load()) == "train:1 train:2 train:5");
}

BOOST_AUTO_TEST_CASE(unnamed_sentences_of_two_roles_are_different_groups) {
  const std::string phrase =
      "1\t水\t水\tNOUN\t_\t_\t3\tnmod\t_\t_\n2\tの\tの\tADP\t_\t_\t1\tcase\t_\t_\n"
      "3\t青い\t青い\tADJ\t_\t_\t4\tacl\t_\t_\n4\t川\t川\tNOUN\t_\t_\t0\troot\t_\t_\n\n";
  spec.instances = "adjective";
  spec.train = write_file("a.conllu", phrase + phrase);
  spec.extra_train = write_file("b.conllu", phrase);
  BOOST_TEST(load().instances.group_names.size() == 3U);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
