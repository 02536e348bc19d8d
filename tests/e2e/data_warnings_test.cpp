#include <set>
#include <tuple>

#include "tests/e2e/project_fixture.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(data_warnings_test)

using ProjectTypes = std::tuple<Version1Project, CurrentProject>;

constexpr std::string_view kSkipWarning = "instances skipped for having no label: 2";
constexpr std::string_view kInputChangeText = "since the run";

/// What `status`, `report` and `compare` print about `results` must each hold `expected`; with an
/// empty `expected`, none may report a change.
void check_input_change(const ScratchDirectory& scratch, std::string_view results,
                        std::string_view expected) {
  for (const char* command : {"status {}", "report {} --format json",
                              "compare {} svm majority --task held-out --format json"}) {
    const std::string text =
        scratch.capture_output("foldgrid " + std::vformat(command, std::make_format_args(results)));
    BOOST_TEST_CONTEXT(command << " on " << results) {
      BOOST_TEST(text.contains(kInputChangeText) == !expected.empty(), text.substr(0, 800));
      BOOST_TEST(text.contains(expected));
    }
  }
}

BOOST_FIXTURE_TEST_CASE(warnings_lead_every_form_of_report, CurrentProject) {
  for (const std::string arguments :
       {"report project/results/grid.h5", "report project/results/grid.h5 --task held-out",
        "report project/results/grid.h5 --table leaderboard",
        "report project/results/grid.h5 --rows task --columns learner",
        "compare project/results/grid.h5 svm majority --task folds"}) {
    BOOST_TEST_CONTEXT(arguments) {
      BOOST_TEST(contains_substrings(get_warnings(arguments), {kSkipWarning, "train.csv:21"}));
      BOOST_TEST(contains_substrings(run_script("foldgrid " + arguments + " --format csv").err,
                                     {kSkipWarning}));
      for (const char* format : {"text", "markdown", "latex", "html"}) {
        const std::string text = capture_output("foldgrid " + arguments + " --format " + format);
        BOOST_TEST(text.find("instances skipped") < text.find("majority"), format);
      }
    }
  }
}

BOOST_FIXTURE_TEST_CASE(a_warning_stays_with_its_task, CurrentProject) {
  const std::string report = "report project/results/grid.h5";
  BOOST_TEST(
      contains_substrings(get_warnings(report), {"folds: instances skipped", "held-out: [folds]"}));
  BOOST_TEST(!get_warnings(report + " --task folds").contains("[folds]"));
  BOOST_TEST(contains_substrings(capture_output("foldgrid " + report),
                                 {"folds and held-out: instances skipped"}));
}

BOOST_FIXTURE_TEST_CASE(a_rerun_without_missing_cells_refreshes_the_warnings, CurrentProject) {
  const std::string log = capture_output(R"(cd project; sed -i '/,$/d' train.csv
                                    foldgrid run grid.toml 2>&1)");
  BOOST_TEST(contains_substrings(log, {" 0 cells to compute"}));
  BOOST_TEST(!get_warnings("report project/results/grid.h5").contains("skipped"));
  check_input_change(*this, "project/results/grid.h5", "");
}

BOOST_FIXTURE_TEST_CASE(version_1_files_open_completely_and_a_rerun_adds_warnings,
                        Version1Project) {
  const std::string report = "report project/results/grid.h5";
  for (const std::string name : {"grid", "killed"}) {
    BOOST_TEST(capture_output("foldgrid export project/results/" + name + ".h5 predictions") ==
               read_text("project/expected/" + name + ".tsv"));
  }
  BOOST_TEST(contains_substrings(get_warnings(report), {"did not store its warnings"}));

  BOOST_TEST(contains_substrings(capture_output("cd project; foldgrid run grid.toml 2>&1"),
                                 {" 7 cells to compute, 14 stored"}));
  BOOST_TEST(contains_substrings(get_warnings(report), {kSkipWarning}));
  BOOST_TEST(!get_warnings(report).contains("did not store"));
  const std::string expected = read_text("project/expected/grid.tsv");
  BOOST_TEST(capture_output("foldgrid export project/results/grid.h5 predictions") == expected);

  BOOST_TEST(contains_substrings(
      capture_output("cd project; foldgrid run grid.toml -o results/killed.h5 2>&1"),
      {" 19 cells to compute, 2 stored"}));
  BOOST_TEST(capture_output(R"(cd project; foldgrid import results/killed.h5 other.csv > /dev/null
                       foldgrid export results/killed.h5 predictions)") == expected);
}

BOOST_FIXTURE_TEST_CASE(a_task_that_left_the_grid_asks_for_no_rerun, Version1Project) {
  capture_output(R"(cd project; sed -i '/test.csv/d; s/held-out/new/' grid.toml; rm test.csv
            foldgrid run grid.toml)");
  const std::string warnings = get_warnings("report project/results/grid.h5");
  BOOST_TEST(contains_substrings(warnings, {"new: instances skipped"}));
  BOOST_TEST(!warnings.contains("run the grid again"), warnings);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(changed_and_missing_inputs_are_reported, Project, ProjectTypes) {
  const Project project;
  check_input_change(project, "project/results/grid.h5", "");
  project.capture_output("touch project/*.csv; echo '# note' >> project/other.csv");
  check_input_change(project, "project/results/grid.h5", "");
  project.capture_output(R"(cp -p project/test.csv saved; sed -i 2s/r/R/ project/test.csv
                    touch -r saved project/test.csv)");
  check_input_change(project, "project/results/grid.h5", "test.csv has changed since the run");
  project.capture_output("rm project/test.csv");
  check_input_change(project, "project/results/grid.h5", "test.csv has gone missing");
  BOOST_TEST(!project.get_warnings("report project/results/grid.h5 --task folds")
                  .contains(kInputChangeText));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(moves_and_copies_give_no_false_warning, Project, ProjectTypes) {
  const Project project;
  project.capture_output(R"(echo unrelated > train.csv; mkdir -p other/results
                    cp project/results/grid.h5 copy.h5; cp project/results/grid.h5 other/results
                    echo unrelated > other/train.csv; echo '[[task]]' > other/grid.toml)");
  check_input_change(project, "copy.h5", "");
  check_input_change(project, "other/results/grid.h5", "");

  project.capture_output(
      "mkdir deep; mv project 'deep/new name'; ln -s deep/*/results/grid.h5 link.h5");
  for (const char* results : {"copy.h5", "deep/*/results/grid.h5", "link.h5"}) {
    check_input_change(project, results, "");
  }
  BOOST_TEST(
      contains_substrings(project.capture_output("foldgrid status copy.h5"), {"not checked"}));
  project.capture_output("echo >> 'deep/new name/train.csv'");
  check_input_change(project, "deep/*/results/grid.h5", "train.csv has changed");
  check_input_change(project, "link.h5", "train.csv has changed");
}

BOOST_FIXTURE_TEST_CASE(results_outside_the_project_follow_its_inputs, Version1Project) {
  capture_output(R"(cd project; mkdir parts; mv test.csv parts/1.csv
            sed -i 's|"test.csv"|"parts/*.csv"|' grid.toml
            foldgrid run grid.toml -o "$SCRATCH/a/r.h5"; mkdir ../b; cp ../a/r.h5 ../b/copy.h5)");
  check_input_change(*this, "b/copy.h5", "");
  capture_output("cp project/train.csv project/parts/2.csv");
  check_input_change(*this, "a/r.h5", " parts/2.csv has been added since the run");
  capture_output("echo >> project/train.csv");
  check_input_change(*this, "b/copy.h5", "train.csv has changed");
}

BOOST_FIXTURE_TEST_CASE(a_rerun_records_where_the_inputs_are_now, Version1Project) {
  capture_output(R"sh(cd project; mkdir old; mv *.csv old
              sed -i 's|t[a-z]*.csv|${DATA}/&|' grid.toml
              DATA=old foldgrid run grid.toml; mv old new)sh");
  check_input_change(*this, "project/results/grid.h5", "gone missing");
  capture_output("cd project; DATA=new foldgrid run grid.toml");
  check_input_change(*this, "project/results/grid.h5", "");
}

BOOST_FIXTURE_TEST_CASE(machines_get_every_task_and_readers_see_the_truncation, ScratchDirectory) {
  constexpr std::size_t kTaskCount = 170;
  std::string table = "task,config,id,gold,predicted\n";
  for (std::size_t task = 0; task < kTaskCount; ++task) {
    table += std::format("t{0},a,1,x,x\nt{0},a,2,y,x\n", task);
  }
  write_file("p.csv", table);
  capture_output("foldgrid import r.h5 p.csv");
  for (const std::string top_option : {"", " --top 3"}) {
    const nlohmann::json report =
        run_for_json(*this, "report r.h5 --table leaderboard" + top_option);
    std::set<std::string> tasks;
    for (const nlohmann::json& leaderboard : report.at("tables")) {
      tasks.insert(leaderboard.at("task").get<std::string>());
    }
    BOOST_TEST(tasks.size() == kTaskCount);
  }
  BOOST_TEST(capture_output("foldgrid report r.h5 --table leaderboard --format csv | wc -l") ==
             "171\n");
  BOOST_TEST(contains_substrings(capture_output("foldgrid report r.h5 --format html"),
                                 {"Only 10 of the 170 tasks"}));
}

BOOST_FIXTURE_TEST_CASE(a_small_top_truncates_warnings_for_readers_alone, CurrentProject) {
  const std::string report = "report project/results/grid.h5 --top 1";
  BOOST_TEST(contains_substrings(capture_output("foldgrid " + report), {"This list omits"}));
  BOOST_TEST(get_warnings(report) == get_warnings("report project/results/grid.h5"));
  BOOST_TEST(find_table(run_for_json(*this, report), "overview").at("rows").size() == 2U);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
