#include <algorithm>
#include <map>
#include <set>

#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace foldgrid::test {

BOOST_AUTO_TEST_SUITE(temporal_test)

const std::string kTemporalDataSetup = "export FOLDGRID_DATA=\"$SOURCE/tests/data/temporal\"; ";

std::string get_shipped_grid(const std::string& corpus) {
  return "\"$SOURCE/grids/temporal-" + corpus + ".toml\"";
}

/// A shipped grid, run into r.h5.
struct TemporalSweep : ScratchDirectory {
  TemporalSweep(const std::string& corpus, const std::string& setup) {
    capture_output(setup + "foldgrid run " + get_shipped_grid(corpus) + " -o r.h5");
  }

  /// One table of the report on the SVM. Only cells without commas are read, so tabs can do.
  [[nodiscard]] std::vector<TsvRow> get_table(const std::string& options) const {
    return parse_tsv(capture_output("foldgrid report r.h5 --select svm --format csv " + options +
                                    R"( | sed 's/"[^"]*"//g; s/\r$//' | tr , '\t')"));
  }

  /// Table 6, by subtask.
  [[nodiscard]] std::map<std::string, TsvRow> get_overview() const {
    std::map<std::string, TsvRow> rows;
    for (const TsvRow& row : get_table("--table overview")) rows[row.at("task")] = row;
    return rows;
  }
};

std::string get_column(const std::vector<TsvRow>& rows, const std::string& name) {
  std::string cells;
  for (const TsvRow& row : rows) cells += (cells.empty() ? "" : " ") + row.at(name);
  return cells;
}

BOOST_AUTO_TEST_CASE(the_paper_s_grid_has_the_rows_of_table_3) {
  // The cells of each of its columns that are not empty.
  const std::map<std::string, std::size_t> type_counts{
      {"DCT", 20}, {"T2E", 28}, {"E2E", 20}, {"MAT", 17}};
  std::set<std::string> all_types;
  for (const auto& [task, count] : type_counts) {
    const auto links = parse_tsv(ScratchDirectory().capture_output(
        kTemporalDataSetup + "foldgrid features " + get_shipped_grid("bccwj") + " --task " + task));
    TsvRow types = links.at(0);
    for (const char* key : {"task", "id", "group", "fold", "gold"}) types.erase(key);
    BOOST_TEST(types.size() == count, task);
    for (const auto& [type, evidence] : types) all_types.insert(type);
    if (task != "E2E") continue;
    const auto link =
        std::ranges::find(links, "PN1a_00001:19", [](const TsvRow& row) { return row.at("id"); });
    BOOST_TEST_REQUIRE((link != links.end()));
    BOOST_TEST(link->at("gold") == "BEFORE");
    BOOST_TEST(link->at("EVENT-form") == "やみ & 静か");
  }
  BOOST_TEST(all_types.size() == 29U);
}

BOOST_AUTO_TEST_CASE(the_paper_s_grid_gives_its_tables) {
  const TemporalSweep sweep("bccwj", kTemporalDataSetup);
  const auto overview = sweep.get_overview();
  BOOST_TEST(overview.size() == 4U);
  BOOST_TEST(overview.at("DCT").at("n") == "26");
  BOOST_TEST(overview.at("DCT").at("label") == "AFTER");
  BOOST_TEST(std::stod(overview.at("DCT").at("f1")) > std::stod(overview.at("DCT").at("share")));
  // Eight documents, assigned round-robin.
  BOOST_TEST(get_column(sweep.get_table("--task DCT --table folds"), "groups") == "2 2 2 1 1");
  BOOST_TEST(contains_substrings(
      sweep.capture_output("foldgrid export r.h5 metrics --select ordering=type"),
      {"features=no-TIME", "features=DEP", "features=-TIME-VFS"}));
}

BOOST_AUTO_TEST_CASE(tempeval_is_tested_on_its_own_split) {
  const auto overview = TemporalSweep("tempeval", kTemporalDataSetup).get_overview();
  BOOST_TEST(overview.at("DCT").at("n") == "2");
  BOOST_TEST(overview.at("T2E").at("n") == "2");
  BOOST_TEST(overview.at("MAT").at("n") == "1");
}

BOOST_AUTO_TEST_CASE(a_dependency_feature_asks_for_parses) {
  const CommandResult command_result = ScratchDirectory().run_script(
      kTemporalDataSetup + "sed 's/e.tense/e.head.form/' " + get_shipped_grid("tempeval") +
      " > g.toml; foldgrid check g.toml");
  BOOST_TEST(command_result.status == 2);
  BOOST_TEST(
      contains_substrings(command_result.err, {"e.head.form", "`parses`", "foldgrid sentences"}));
}

BOOST_AUTO_TEST_CASE(parses_of_the_training_files_alone_are_rejected) {
  const CommandResult command_result = ScratchDirectory().run_script(
      kTemporalDataSetup + R"(sed '/^test/a parses = "${FOLDGRID_DATA}/tempeval/mill.conllu"' )" +
      get_shipped_grid("tempeval") + " > g.toml; foldgrid check g.toml");
  BOOST_TEST(command_result.status == 2);
  BOOST_TEST(
      contains_substrings(command_result.err, {"ferry.tml:2", "lack 4 of the 4 marked words"}));
}

BOOST_AUTO_TEST_CASE(the_svm_beats_the_baseline_on_meantime, *needs_data("meantime")) {
  const TemporalSweep sweep("meantime", "");
  // DCT, E2E, MAT and T2E.
  BOOST_TEST(get_column(sweep.get_table("--table overview"), "verdict") ==
             "better not significant not significant not significant");
  const auto unadjusted_rows = sweep.get_table("--table overview --cv-correction none");
  BOOST_TEST(get_column(unadjusted_rows, "verdict") ==
             "better better not significant not significant");
  BOOST_TEST(get_column(unadjusted_rows, "test") == "sign-flip sign-flip sign-flip sign-flip");
  BOOST_TEST(get_column(sweep.get_table("--task E2E --table folds"), "n") == "87 113 92 105 110");
  BOOST_TEST(get_column(sweep.get_table("--task DCT --table labels"), "n_gold") ==
             "275 240 94 21 6");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace foldgrid::test
