
#include <cstring>

#include "core/checksum.hpp"
#include "core/random.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace foldgrid::test {

struct Version1Models : ScratchDirectory {
  Version1Models() { capture_output("cp \"$SOURCE\"/tests/data/models-v1/* ."); }

  void check_rejected(const std::string& command,
                      std::initializer_list<std::string_view> expected_message) const {
    const CommandResult command_result = run_script(command);
    BOOST_TEST(command_result.status == 2, command);
    BOOST_TEST(contains_substrings(command_result.err, expected_message));
    BOOST_TEST(command_result.out == "");
  }
};

BOOST_FIXTURE_TEST_SUITE(model_file_test, Version1Models)

BOOST_AUTO_TEST_CASE(models_of_the_first_format_give_their_labels) {
  capture_output("rm train.csv *.toml");
  for (const std::string name : {"list", "linear", "majority"}) {
    BOOST_TEST(capture_output("foldgrid predict " + name + ".model new.csv | cut -f 1,3") ==
               read_text(name + ".tsv"));
  }
  BOOST_TEST(capture_output("foldgrid predict tokens.model new-tokens.txt | cut -f 1,3") ==
             read_text("tokens.tsv"));
}

BOOST_AUTO_TEST_CASE(a_model_of_the_second_format_gives_its_labels) {
  capture_output("cp \"$SOURCE\"/tests/data/models-v2/* .; rm train.csv *.toml");
  BOOST_TEST(read_text("sparse.model").starts_with("foldgrid model 2\n"));
  BOOST_TEST(capture_output("foldgrid predict sparse.model new.csv | cut -f 1,3") ==
             read_text("sparse.tsv"));
}

BOOST_AUTO_TEST_CASE(invalid_problem_indices_are_rejected_despite_a_valid_checksum) {
  write_file("three.csv", "word,label\na,x\nb,y\nc,z\n");
  write_file("three.toml",
             "[[task]]\ntrain = 'three.csv'\n[features]\nw = 'word'\n"
             "[[model]]\nlearner = 'svm'\n");
  capture_output("foldgrid train three.toml svm -o three.model");
  // The file ends with the problems 0, 1 and 2 of three rows, a count, 9 weights and the checksum.
  std::string bytes = read_text("three.model");
  const std::size_t checksum_offset = bytes.size() - sizeof(std::uint64_t);
  char& last_problem = bytes[checksum_offset - 9 * sizeof(float) - sizeof(std::uint64_t) - 2];
  BOOST_REQUIRE(last_problem == 2);
  for (const char problem : {'\0', '\1', '\3'}) {
    last_problem = problem;
    const auto checksum = compute_checksum(std::as_bytes(std::span(bytes).first(checksum_offset)));
    std::memcpy(&bytes[checksum_offset], &checksum, sizeof checksum);
    write_file("bad", bytes);
    check_rejected("foldgrid predict bad three.csv",
                   {"bad is corrupt", "inconsistent sizes or ids"});
  }
}

BOOST_AUTO_TEST_CASE(a_model_depends_on_neither_threads_nor_paths) {
  capture_output(R"(OMP_NUM_THREADS=1 foldgrid train linear.toml svm -o a
            OMP_NUM_THREADS=3 foldgrid train "$PWD/linear.toml" svm -o new/directory/b
            cmp a new/directory/b)");
  BOOST_TEST(!contains_substrings(read_text("a"), {"train.csv"}));
}

BOOST_AUTO_TEST_CASE(a_truncated_or_changed_model_is_rejected) {
  capture_output("cp \"$SOURCE\"/tests/data/models-v2/sparse.model .");
  Random random{1};
  for (const std::string name : {"list.model", "linear.model", "sparse.model"}) {
    const std::string original_bytes = read_text(name);
    for (int trial = 0; trial < 10; ++trial) {
      const std::size_t index = 16 + random.draw_index(original_bytes.size() - 16);
      write_file("bad", original_bytes.substr(0, index));
      check_rejected("foldgrid predict bad new.csv", {"bad is corrupt"});
      std::string corrupt_bytes = original_bytes;
      corrupt_bytes[index] ^= 1;
      write_file("bad", corrupt_bytes);
      check_rejected("foldgrid predict bad new.csv", {"bad is corrupt"});
    }
  }
}

BOOST_AUTO_TEST_CASE(foreign_missing_and_newer_files_are_rejected) {
  check_rejected("foldgrid predict new.csv list.model", {"new.csv is not a foldgrid model"});
  check_rejected("touch empty; foldgrid predict empty new.csv", {"empty is not a foldgrid model"});
  check_rejected("foldgrid predict gone new.csv", {"cannot read gone"});
  check_rejected("mkdir directory; foldgrid predict directory new.csv", {"directory"});
  check_rejected("foldgrid predict list.model gone.csv", {"gone.csv"});
  check_rejected("foldgrid predict <(cat list.model) new.csv", {"not a regular file"});
  write_file("later", "foldgrid model 99\nanything");
  check_rejected("foldgrid predict later new.csv", {"format 99", "newer foldgrid"});
}

BOOST_AUTO_TEST_CASE(training_replaces_nothing_but_a_model) {
  const std::string data = read_text("train.csv");
  capture_output("ln -s train.csv link; mkdir directory");
  for (const std::string target : {"train.csv", "link", "directory"}) {
    check_rejected("foldgrid train list.toml majority -o " + target, {target, "is not a model"});
  }
  BOOST_TEST(read_text("train.csv") == data);

  BOOST_TEST(
      capture_output("chmod 600 linear.model; foldgrid train list.toml majority -o linear.model; "
                     "stat -c %a linear.model") == "600\n");
  BOOST_TEST(contains_substrings(read_text("linear.model"), {R"("config":"majority")"}));
}

BOOST_AUTO_TEST_CASE(an_unwritable_model_path_is_rejected_before_the_data_is_read) {
  check_rejected("foldgrid train gone.toml svm -o models/", {"names no file"});
  BOOST_TEST(contains_substrings(run_script("foldgrid train gone.toml svm -o new.csv/m").err,
                                 {"cannot write new.csv/m"}));
}

BOOST_AUTO_TEST_CASE(a_failed_write_leaves_the_old_model_and_no_temporary_file) {
  const std::string original_state = read_text("list.model") + capture_output("ls -A");
  const CommandResult command_result =
      run_script("trap '' XFSZ; ulimit -f 1; foldgrid train linear.toml svm -o list.model");
  BOOST_TEST(command_result.status == 1);
  BOOST_TEST(contains_substrings(command_result.err, {"list.model"}));
  BOOST_TEST((read_text("list.model") + capture_output("ls -A") == original_state));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
