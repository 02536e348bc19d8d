#include <format>

#include "core/random.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace foldgrid::test {
BOOST_FIXTURE_TEST_SUITE(predict_test, ScratchDirectory)

/// The loose tolerance makes the SVM's predictions depend on every step that its solver takes.
const std::string kBothLearners = R"(
[[model]]
learner = "decision-list"
ordering = ["likelihood", "type"]
[[model]]
learner = "svm"
tolerance = 0.1
)";

/// Runs g.toml, and requires of each config of a task that its saved model gives `data` the ids and
/// labels that are stored for the test set. It leaves the last model as m.
void check_predict_equals_run(const ScratchDirectory& scratch, const std::string& data,
                              const std::string& task = "t") {
  scratch.capture_output("rm -f r.h5; foldgrid run g.toml -o r.h5");
  std::map<std::string, std::string> stored_predictions;
  for (const TsvRow& row : parse_tsv(scratch.capture_output("foldgrid export r.h5 predictions"))) {
    if (row.at("task") != task) continue;
    stored_predictions[row.at("config")] += row.at("id") + '\t' + row.at("predicted") + '\n';
  }
  BOOST_REQUIRE(stored_predictions.size() > 1);
  for (const auto& [config, expected] : stored_predictions) {
    const std::string actual = scratch.capture_output(std::format(
        "foldgrid train g.toml '{}' --task {} -o m && foldgrid predict m {} | cut -f 1,3", config,
        task, data));
    BOOST_CHECK_MESSAGE((actual == "id\tpredicted\n" + expected), config << " on " << data);
  }
}

/// Rows whose label leans on their other cells. A larger `value_count` brings in further labels,
/// shops, words and amounts.
std::string generate_sales_table(std::uint64_t seed, int row_count, std::uint64_t value_count) {
  Random random{seed};
  std::string table = "shop,note,amount,label\n";
  for (int row = 0; row < row_count; ++row) {
    const std::uint64_t label = random.draw_index(3 + value_count);
    table += std::format("s{},", random.draw_index(3 + value_count));
    for (std::uint64_t word_count = random.draw_index(5); word_count > 0; --word_count) {
      table += std::format("W{} ", 5 * label + random.draw_index(60 + 20 * value_count));
    }
    table += std::format(",{},l{}\n", 10 * label + random.draw_index(50 + 50 * value_count), label);
  }
  return table;
}

void write_sales_task(const ScratchDirectory& scratch, const std::string& extra_text) {
  scratch.write_file("train.csv", generate_sales_table(1, 300, 0));
  scratch.write_file("extra.csv", generate_sales_table(2, 40, 0));
  scratch.write_file("test.csv", generate_sales_table(3, 300, 1));
  scratch.write_file("g.toml", R"toml([features]
words = "words(lower(note))"
band = ["bins(amount, 5)", "bins(amount, 3) & shop"]
[[task]]
name = "t"
train = "train.csv"
test = "test.csv"
)toml" + extra_text);
}

BOOST_AUTO_TEST_CASE(every_learner_and_ordering_on_a_table) {
  write_sales_task(*this, R"(extra_train = "extra.csv"
deduplicate = true
[[model]]
learner = "decision-list"
ordering = ["probability", "fixed", "weighted", "bayes", "type-loo"]
type_order = { x = "band > words" }
type_weights = { x = { words = 2 } }
min_count = 2
train_share = 0.5
[[model]]
learner = "constant"
label = "l1"
)" + kBothLearners);
  check_predict_equals_run(*this, "test.csv");
}

BOOST_AUTO_TEST_CASE(parts_ablations_and_mapped_labels) {
  write_sales_task(*this, "split_by = 'shop'\nlabel_map = { l2 = 'l0' }\n" + kBothLearners +
                              "[ablation]\nsets = { text = ['words'] }\n");
  check_predict_equals_run(*this, "test.csv");
  const CommandResult command_result = run_script("foldgrid predict m test.csv");
  BOOST_TEST(
      contains_substrings(command_result.err, {"never saw", "s3", "of 300 labelled instances"}));
  BOOST_TEST(!contains_substrings(command_result.out, {"l2"}));
}

BOOST_AUTO_TEST_CASE(real_values_keep_the_scale_of_training) {
  write_sales_task(*this, R"toml([task.features]
amount = "number(amount)"
[[model]]
learner = "svm"
loss = ["hinge", "squared-hinge"]
class_weight = "balanced"
bias = [true, false]
)toml");
  check_predict_equals_run(*this, "test.csv");
}

BOOST_AUTO_TEST_CASE(a_label_depends_on_its_own_row_alone) {
  write_sales_task(*this, kBothLearners);
  for (const char* config : {"svm", "ordering=type"}) {
    const std::string expected = capture_output(std::format(
        "foldgrid train g.toml {} -o m; foldgrid predict m test.csv | tail -n 5 | cut -f 3",
        config));
    const CommandResult command_result = run_script(
        "(echo 'AMOUNT;Note;more;shop'; tail -n 5 test.csv | awk -F, -v OFS=';' '{print "
        "$3,$2,0,$1}')"
        " > new.txt; foldgrid predict m new.txt");
    std::string actual;
    for (const TsvRow& row : parse_tsv(command_result.out)) {
      BOOST_TEST(row.at("gold") == "");
      actual += row.at("predicted") + '\n';
    }
    BOOST_TEST(actual == expected);
    BOOST_TEST(contains_substrings(command_result.out, {"\tnew.txt\t6\n"}));
    BOOST_TEST(command_result.err == "");
  }
}

BOOST_AUTO_TEST_CASE(data_without_a_needed_column_is_rejected) {
  write_sales_task(*this, "split_by = 'shop'\n" + kBothLearners);
  capture_output("foldgrid train g.toml svm -o m");
  for (const auto& [kept_fields, missing_column] : {std::pair{"1,2,4", "amount"}, {"2-", "shop"}}) {
    const CommandResult command_result = run_script(
        std::format("cut -d, -f {} test.csv > new.csv; foldgrid predict m new.csv", kept_fields));
    BOOST_TEST(command_result.status == 2);
    BOOST_TEST(contains_substrings(command_result.err, {"new.csv", missing_column}));
    BOOST_TEST(command_result.out == "");
  }
}

BOOST_AUTO_TEST_CASE(a_field_that_is_empty_throughout_gets_a_warning) {
  write_sales_task(*this, kBothLearners);
  write_file("new.csv", "shop,note,amount\ns1,,20\n");
  BOOST_TEST(contains_substrings(
      run_script("foldgrid train g.toml svm -o m; foldgrid predict m new.csv").err,
      {"no instance has a value", "note"}));
}

BOOST_AUTO_TEST_CASE(a_row_of_empty_fields_gets_its_own_prediction) {
  write_sales_task(*this, kBothLearners);
  write_file("new.csv", "shop,note,amount\ns1,W1,20\n,,\ns2,W2,30\n");
  BOOST_TEST(
      capture_output("foldgrid train g.toml svm -o m; foldgrid predict m new.csv | cut -f 1,5") ==
      "id\tline\ntest:1\t2\ntest:2\t3\ntest:3\t4\n");
}

/// A task on train.csv and test.csv whose labels follow from `smoker` and `code`.
void write_coded_task(const ScratchDirectory& scratch) {
  std::string table = "smoker,code,label\n";
  for (int i = 0; i < 6; ++i) table += "1,,1\n0,,0\n,1.1,1\n,1.10,0\n";
  scratch.write_file("train.csv", table);
  scratch.write_file("test.csv", "smoker,code,label\n1.0,,1.0\n0.0,,0.0\n,1.1,1.0\n,1.10,0.0\n");
  scratch.write_file(
      "g.toml",
      "[features]\nall = ['smoker', 'code']\n[[task]]\nname = 't'\ntrain = 'train.csv'\n"
      "test = 'test.csv'\n" +
          kBothLearners);
}

BOOST_AUTO_TEST_CASE(numbers_take_the_format_of_training) {
  write_coded_task(*this);
  check_predict_equals_run(*this, "test.csv");
  BOOST_TEST(
      capture_output("foldgrid train g.toml svm -o m; foldgrid predict m test.csv | cut -f 2,3") ==
      "gold\tpredicted\n1\t1\n0\t0\n1\t1\n0\t0\n");
}

BOOST_AUTO_TEST_CASE(values_and_labels_that_the_model_lacks_get_warnings) {
  write_coded_task(*this);
  write_file("new.csv", "smoker,code,label\nyes,1.1,T\nno,1.10,F\n");
  const CommandResult command_result =
      run_script("foldgrid train g.toml svm -o m; foldgrid predict m new.csv");
  BOOST_TEST(contains_substrings(command_result.err,
                                 {"no value of column \"smoker\"", "2 of 2 gold labels"}));
  BOOST_TEST(!contains_substrings(command_result.err, {"\"code\""}));
  write_file("new.csv", "smoker,code,label\n1,,1.0\n0,,0.0\n");
  BOOST_TEST(contains_substrings(run_script("foldgrid predict m new.csv").err,
                                 {"2 of 2 labelled instances"}));
}

BOOST_AUTO_TEST_CASE(libsvm_rows_with_and_without_labels) {
  Random random{1};
  for (const auto& [file, index_limit] : {std::pair{"train.svm", 30U}, {"test.svm", 40U}}) {
    std::string rows;
    for (int row = 0; row < 200; ++row) {
      const std::uint64_t label = random.draw_index(2);
      rows += std::format("{} 1:1", label == 0 ? "-1" : "+1");
      for (std::uint64_t index = 2; index < index_limit; ++index) {
        if (random.draw_index(6 + 3 * ((index + label) % 2)) == 0)
          rows += std::format(" {}:1", index);
      }
      rows += '\n';
    }
    write_file(file, rows);
  }
  write_file("g.toml",
             "[[task]]\nname = 't'\ntrain = 'train.svm'\ntest = 'test.svm'\n" + kBothLearners);
  check_predict_equals_run(*this, "test.svm");
  capture_output("cut -d ' ' -f 2- test.svm > bare");
  check_predict_equals_run(*this, "bare");
}

BOOST_AUTO_TEST_CASE(columns_with_and_without_labels) {
  write_file("train.txt", "Owls N B\nhunt V O\nmice N B\n\nThe D B\nmice N I\nhide V O\n");
  write_file("test.txt", "The D B\nowls N I\nsleep V O\n\nCats N B\nhunt V O\n");
  write_file("g.toml", R"toml([[task]]
name = "t"
format = "columns"
columns = ["form", "tag", "chunk"]
label = "chunk"
train = "train.txt"
test = "test.txt"
[features]
word = "lower(form)"
tags = ["tag", "tag[-1] & tag"]
)toml" + kBothLearners);
  capture_output("cut -d ' ' -f 1,2 test.txt > bare.txt");
  check_predict_equals_run(*this, "bare.txt");
}

BOOST_AUTO_TEST_CASE(tokens_of_each_treebank_format) {
  capture_output(
      R"(cp "$SOURCE"/tests/data/{senseval2-japanese/*.knp,temporal/*/*.{cabocha,conllu}} .)");
  for (const char* test_file : {"parses.knp", "shop.cabocha", "mill.conllu"}) {
    write_file("g.toml", std::format(R"toml([[task]]
name = "t"
train = "[b-r]*.cabocha"
test = "{}"
label = "pos"
label_map = {{ NOUN = "名詞", VERB = "動詞", ADP = "助詞", PUNCT = "記号" }}
[features]
word = ["form", "suffix(form, 1)", "shape(form)"]
near = "form[-2..2]"
head = "head.form"
{})toml",
                                     test_file, kBothLearners));
    check_predict_equals_run(*this, test_file);
  }
}

BOOST_AUTO_TEST_CASE(senses_by_word_and_with_the_default_split_turned_off) {
  const auto make_instance = [](std::string_view id, std::string_view sense,
                                std::string_view context_word) {
    return std::format(
        "<instance id='{}'><answer senseid='{}'/><context>They {} the <head>it</head>"
        "</context></instance>\n",
        id, sense, context_word);
  };
  for (const std::string file : {"train", "test"}) {
    std::string xml;
    for (const std::string word : {"bass", "pike"}) {
      xml += std::format("<lexelt item='{}'>{}{}{}</lexelt>\n", word,
                         make_instance(file + word + "1", "fish", "ate"),
                         make_instance(file + word + "2", "thing", "sold"),
                         make_instance(file + word + "3", "thing", word));
    }
    write_file(file + ".xml", xml);
  }
  for (const char* split : {"", "split_by = ''\nid = ''"}) {
    write_file("g.toml", std::format(R"([features]
near = "form[-2]"
[[task]]
name = "t"
format = "senseval"
train = "train.xml"
test = "test.xml"
{}{})",
                                     split, kBothLearners));
    check_predict_equals_run(*this, "test.xml");
  }
  BOOST_TEST(contains_substrings(run_script("foldgrid predict m test.xml --parses p.conllu").err,
                                 {"omit --parses"}));
}

BOOST_AUTO_TEST_CASE(the_dictionary_task_with_its_parses) {
  capture_output(R"(cp "$SOURCE"/tests/data/senseval2-japanese/* .
            sed 's|${FOLDGRID_DATA}/senseval2-japanese/||' "$SOURCE/grids/paper-senses.toml" > g.toml
            printf '[[model]]\nlearner = "svm"\n' >> g.toml)");
  check_predict_equals_run(*this, "test.xml --parses parses.knp", "s2j");
  const CommandResult command_result = run_script("foldgrid predict m test.xml");
  BOOST_TEST(command_result.status == 2);
  BOOST_TEST(contains_substrings(command_result.err, {"with --parses"}));
}

BOOST_AUTO_TEST_CASE(temporal_links_with_and_without_labels) {
  capture_output(R"(cp -r "$SOURCE/tests/data/temporal/tempeval/"{train,test} .
            sed -E 's/ relType="[^"]*"//g' test/taskAB/ferry.tml > ferry.tml)");
  write_file("g.toml", R"([[task]]
name = "t"
subtask = "DCT"
train = "train/taskAB/*.tml"
test = "test/taskAB/*.tml"
[features]
tense = "e.tense"
form = "e.form"
)" + kBothLearners);
  check_predict_equals_run(*this, "'test/taskAB/*.tml'");
  check_predict_equals_run(*this, "ferry.tml");
}

BOOST_AUTO_TEST_CASE(tagging_real_text, *needs_data("ewt")) {
  write_file("g.toml", R"toml([[task]]
name = "t"
train = "${FOLDGRID_DATA}/ewt/en_ewt-ud-dev.conllu"
test = "${FOLDGRID_DATA}/ewt/en_ewt-ud-test.conllu"
label = "pos"
[features]
word = ["lower(form)", "suffix(form, 2)"]
window = "lower(form[-3..3])"
)toml" + kBothLearners);
  check_predict_equals_run(*this, "\"$FOLDGRID_DATA/ewt/en_ewt-ud-test.conllu\"");
}

BOOST_AUTO_TEST_CASE(phrases_of_a_real_treebank, *needs_data("gsd")) {
  write_file("g.toml", R"([[task]]
name = "t"
instances = "adjectival-noun"
train = "${FOLDGRID_DATA}/gsd/ja_gsd-ud-dev.conllu"
test = "${FOLDGRID_DATA}/gsd/ja_gsd-ud-test.conllu"
[features]
words = ["n1", "adj", "n2"]
)" + kBothLearners);
  check_predict_equals_run(*this, "\"$FOLDGRID_DATA/gsd/ja_gsd-ud-test.conllu\"");
}

BOOST_FIXTURE_TEST_CASE(data_in_another_encoding_gets_a_hint_at_the_option, ScratchDirectory) {
  write_file("new.csv", "word\ncaf\xe9\n");
  const CommandResult command_result =
      run_script("foldgrid predict \"$SOURCE/tests/data/models-v1/list.model\" new.csv");
  BOOST_TEST(command_result.status == 2);
  BOOST_TEST(contains_substrings(command_result.err, {"new.csv:2", "--encoding"}));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
