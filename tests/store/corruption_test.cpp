#include <hdf5.h>

#include <fstream>

#include "core/error.hpp"
#include "store/hdf5/handle.hpp"
#include "tests/store/sweep.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(corruption_test)

struct ResultsFixture {
  ScratchDirectory scratch;
  std::filesystem::path file = scratch.get_path() / "r.h5";
  Sweep sweep;
};

/// A second call restores the byte.
void flip_byte(const std::filesystem::path& path, std::size_t offset) {
  std::fstream stream(path, std::ios::in | std::ios::out | std::ios::binary);
  const int byte = stream.seekg(narrow<std::streamoff>(offset)).get();
  stream.seekp(narrow<std::streamoff>(offset)).put(static_cast<char>(byte ^ (1 << offset % 8)));
}

BOOST_FIXTURE_TEST_CASE(bit_flip_is_detected_or_has_no_effect, ResultsFixture) {
  sweep.run_to_completion(file);
  std::size_t reported_count = 0;
  for (std::size_t offset = 0; offset < file_size(file); offset += 19) {
    flip_byte(file, offset);
    try {
      BOOST_TEST(sweep.verify_results(Results(file)) == sweep.cell_count);
    } catch (const InputError& error) {
      BOOST_TEST(contains_substrings(error.what(), {"r.h5", "corrupt"}));
      ++reported_count;
    }
    flip_byte(file, offset);
  }
  BOOST_TEST(reported_count > 100U);
}

BOOST_FIXTURE_TEST_CASE(corrupt_optional_table_is_not_treated_as_absent, ResultsFixture) {
  sweep.tasks[0].warnings = {"rows skipped: 7"};
  sweep.run_to_completion(file);
  const std::string bytes = scratch.read_text("r.h5");
  for (const char* text : {"warnings", "rows skipped", "run_locations"}) {
    flip_byte(file, bytes.find(text));
    BOOST_TEST(
        contains_substrings(capture_input_error([&] { const Results results(file); }), {"corrupt"}),
        text);
    flip_byte(file, bytes.find(text));
  }
}

BOOST_FIXTURE_TEST_CASE(truncated_file_is_rejected_and_not_modified, ResultsFixture) {
  sweep.run_to_completion(file);
  const std::string original_bytes = scratch.read_text("r.h5");
  for (const std::size_t size :
       {original_bytes.size() - 1, original_bytes.size() / 2, std::size_t{20}, std::size_t{0}}) {
    scratch.write_file("r.h5", original_bytes.substr(0, size));
    BOOST_TEST(contains_substrings(capture_input_error([&] { const Results results(file); }),
                                   {"r.h5", "corrupt"}));
    BOOST_TEST(contains_substrings(capture_input_error([&] { sweep.run_to_completion(file); }),
                                   {"r.h5", "corrupt"}));
    BOOST_TEST(file_size(file) == size);
    BOOST_TEST(list_file_names(scratch.get_path()) == "r.h5 ");
  }
}

BOOST_FIXTURE_TEST_CASE(rerun_rejects_corrupt_predictions, ResultsFixture) {
  sweep.run_to_completion(file);
  std::string row;
  for (const LabelId label : Results(file).read_predictions({0, 0}, 0)) {
    if (label != kNoLabel) row += static_cast<char>(label);
  }
  flip_byte(file, scratch.read_text("r.h5").find(row));
  const std::string corrupt_bytes = scratch.read_text("r.h5");
  for (const SweepShape& shape :
       {SweepShape{}, SweepShape{.config_count = 5}, SweepShape{.seed = 2}}) {
    BOOST_TEST(contains_substrings(
        capture_input_error([&] { Sweep(shape).run_to_completion(file); }), {"corrupt"}));
    BOOST_TEST((scratch.read_text("r.h5") == corrupt_bytes));
  }
}

BOOST_FIXTURE_TEST_CASE(non_results_files_are_rejected_and_not_modified, ResultsFixture) {
  scratch.write_file("notes.h5", "my notes\n");
  h5::create_file(scratch.get_path() / "other.h5").close();
  for (const std::string name : {"notes.h5", "other.h5"}) {
    const std::string original_bytes = scratch.read_text(name);
    BOOST_TEST(contains_substrings(
        capture_input_error([&] { sweep.run_to_completion(scratch.get_path() / name); }),
        {name, "not a foldgrid results file"}));
    BOOST_TEST((scratch.read_text(name) == original_bytes));
  }
  BOOST_TEST(contains_substrings(
      capture_input_error([&] { sweep.run_to_completion(scratch.get_path()); }), {"not a file"}));
  BOOST_TEST(
      contains_substrings(capture_input_error([&] { const Results results(file); }), {"no such"}));
  BOOST_TEST(list_file_names(scratch.get_path()) == "notes.h5 other.h5 ");
}

BOOST_FIXTURE_TEST_CASE(newer_format_version_is_rejected, ResultsFixture) {
  sweep.run_to_completion(file);
  h5::Handle handle(H5Fopen(file.c_str(), H5F_ACC_RDWR, H5P_DEFAULT));
  h5::check_result(H5Adelete(handle.get_id(), "format_version"));
  h5::write_attribute(handle, "format_version", std::uint64_t{3});
  handle.close();
  BOOST_TEST(contains_substrings(capture_input_error([&] { sweep.run_to_completion(file); }),
                                 {"version 3", "newer"}));
}

BOOST_FIXTURE_TEST_CASE(truncated_log_loses_only_the_truncated_cells, ResultsFixture) {
  sweep.run_partially(file, 10);
  const std::filesystem::path log = get_single_log(file);
  std::size_t previous_count = 9;
  for (auto size = narrow<long>(file_size(log)) - 1; size >= 0; size -= 7) {
    resize_file(log, size);
    const std::size_t cell_count = sweep.verify_results(Results(file));
    BOOST_TEST((cell_count == previous_count || cell_count + 1 == previous_count));
    previous_count = cell_count;
  }
  BOOST_TEST(previous_count == 0U);
}

BOOST_FIXTURE_TEST_CASE(bit_flip_in_log_loses_one_cell_until_the_next_run, ResultsFixture) {
  sweep.run_partially(file, 10);
  const std::filesystem::path log = get_single_log(file);
  for (std::size_t offset = 0; offset < file_size(log); offset += 5) {
    flip_byte(log, offset);
    BOOST_TEST(sweep.verify_results(Results(file)) == 9U);
    flip_byte(log, offset);
  }
  flip_byte(log, file_size(log) / 2);
  sweep.run_to_completion(file);
  BOOST_TEST(sweep.verify_results(Results(file)) == sweep.cell_count);
}

/// A run that has logged every cell, but has not merged its logs.
struct UnmergedRunFixture : ResultsFixture {
  UnmergedRunFixture() {
    const RunPlan plan = sweep.begin(writer);
    sweep.log_cells(plan, sweep.list_missing_cells(plan));
    Sweep({.seed = 2}).run_to_completion(other_path);
  }

  void expect_failure(std::initializer_list<std::string_view> substrings) {
    BOOST_CHECK_EXCEPTION(writer.finish(sweep.cell_count), std::runtime_error,
                          [&](const std::runtime_error& error) {
                            return contains_substrings(error.what(), substrings);
                          });
  }

  Writer writer{file};
  std::filesystem::path other_path = scratch.get_path() / "other.h5";
};

BOOST_FIXTURE_TEST_CASE(merge_of_corrupt_log_saves_valid_cells_and_throws, UnmergedRunFixture) {
  flip_byte(get_single_log(file), 3);
  expect_failure({"1 of the 24", "again"});
  BOOST_TEST(sweep.verify_results(Results(file)) == sweep.cell_count - 1);
}

BOOST_FIXTURE_TEST_CASE(merge_throws_if_log_was_removed, UnmergedRunFixture) {
  remove(get_single_log(file));
  expect_failure({"24 of the 24"});
}

BOOST_FIXTURE_TEST_CASE(merge_restores_removed_file, UnmergedRunFixture) {
  remove(file);
  BOOST_TEST(
      contains_substrings(writer.finish(sweep.cell_count).value_or(""), {"r.h5", "removed"}));
  BOOST_TEST(sweep.verify_results(Results(file)) == sweep.cell_count);
}

BOOST_FIXTURE_TEST_CASE(merge_restores_replaced_file_with_backup, UnmergedRunFixture) {
  const std::string other_bytes = read_file(other_path);
  rename(other_path, file);
  BOOST_TEST(
      contains_substrings(writer.finish(sweep.cell_count).value_or(""), {"replaced", "r.1.h5"}));
  BOOST_TEST(sweep.verify_results(Results(file)) == sweep.cell_count);
  BOOST_TEST((scratch.read_text("r.1.h5") == other_bytes));
}

BOOST_FIXTURE_TEST_CASE(merge_rejects_overwritten_file_and_keeps_logs, UnmergedRunFixture) {
  const std::string original_bytes = scratch.read_text("r.h5");
  scratch.write_file("r.h5", read_file(other_path));
  expect_failure({"overwritten"});
  scratch.write_file("r.h5", original_bytes);
  BOOST_TEST(sweep.verify_results(Results(file)) == sweep.cell_count);
}

BOOST_FIXTURE_TEST_CASE(logs_of_another_generation_are_ignored, ResultsFixture) {
  Sweep({.seed = 2}).run_partially(file, 10);
  const std::string stale_log = read_file(get_single_log(file));
  remove(file);
  sweep.run_partially(file, 1);
  BOOST_TEST(sweep.verify_results(Results(file)) == 1U);
  std::ofstream(get_single_log(file), std::ios::binary | std::ios::app) << stale_log;
  BOOST_TEST(sweep.verify_results(Results(file)) == 1U);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
