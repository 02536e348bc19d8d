#include <format>

#include "tests/e2e/small_sweep.hpp"
#include "tests/support/checks.hpp"

namespace foldgrid::test {

struct FixedSplit : ScratchDirectory {
  FixedSplit() {
    write_file("train.csv", "id,text,size,label\nr1,b a b,1,yes\nr2,\"a\tc\",5,no\n");
    write_file("test.csv", "id,text,size,label\nr3,,4,no\n");
    write_file("g.toml",
               "[[task]]\ntrain = 'train.csv'\ntest = 'test.csv'\n"
               "[features]\nfold = 'number(size)'\nw = ['words(text)', 'text']\n");
  }
};

BOOST_FIXTURE_TEST_SUITE(features_test, FixedSplit)

BOOST_AUTO_TEST_CASE(tsv_has_a_column_per_type) {
  BOOST_TEST(capture_output("foldgrid features g.toml") ==
             "task\tid\tgroup\tfold\tgold\ttype=fold\tw\n"
             "g\tr1\t\ttrain\tyes\tvalue:-1\ttext=b a b | words(text)=b | words(text)=a\n"
             "g\tr2\t\ttrain\tno\tvalue:1\ttext=a\\tc | words(text)=a | words(text)=c\n"
             "g\tr3\t\t0\tno\tvalue:0.5\t\n");
}

BOOST_AUTO_TEST_CASE(libsvm_numbers_train_and_test_alike) {
  BOOST_TEST(capture_output("foldgrid features g.toml --format libsvm --role train") ==
             "2 1:-1 2:1 3:1 4:1\n1 1:1 4:1 5:1 6:1\n");
  BOOST_TEST(
      capture_output("foldgrid features g.toml --format libsvm --role test --rows rows.tsv") ==
      "1 1:0.5\n");
  BOOST_TEST(read_text("rows.tsv") == "task\tid\tgroup\tfold\tgold\tlabel\ng\tr3\t\t0\tno\t1\n");
}

BOOST_AUTO_TEST_CASE(many_lines_keep_their_order_and_their_numeric_labels) {
  std::string rows;
  for (int row = 1; row <= 20'000; ++row) rows += std::format("{} {}:1\n", row % 3 - 1, row);
  write_file("rows.svm", rows);
  write_file("g.toml", "[[task]]\ntrain = 'rows.svm'\n");
  BOOST_TEST(
      (capture_output("OMP_NUM_THREADS=3 foldgrid features g.toml --format libsvm") == rows));
}

BOOST_AUTO_TEST_CASE(the_folds_are_those_of_the_run) {
  SmallSweep sweep;
  sweep.tasks += SmallSweep::make_task_block("u");
  sweep.folds = "repeats = 2\n";
  sweep.run_grid();
  const std::string stored_folds = sweep.scratch.capture_output(
      R"(foldgrid export r.h5 predictions --select majority | awk '$3 == 1 { print $1, $5, $6, $4, $7 }' | sort)");
  BOOST_TEST(std::ranges::count(stored_folds, '\n') == 180);
  BOOST_TEST(stored_folds ==
             sweep.scratch.capture_output("foldgrid features g.toml --repeat 1 | awk 'NR > 1 { "
                                          "print $1, $2, $3, $4, $5 }' | sort"));

  const std::string folds_command =
      "foldgrid features g.toml --task u --fold 1 --role $role | cut -f4 | sort -u | xargs";
  BOOST_TEST(sweep.scratch.capture_output("for role in train test; do " + folds_command +
                                          "; done") == "0 2 fold\n1 fold\n");
  for (const std::string options : {"--format libsvm", "--task v", "--fold 1", "--role test",
                                    "--repeat 2", "--fold 3 --role test", "--rows r.tsv"}) {
    const CommandResult command_result =
        sweep.scratch.run_script("foldgrid features g.toml " + options);
    BOOST_TEST(command_result.status == 2, options);
    BOOST_TEST(command_result.out.empty());
  }
}

BOOST_AUTO_TEST_CASE(a_full_disk_is_a_failure) {
  BOOST_TEST(run_script("foldgrid features g.toml > /dev/full").status == 1);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
