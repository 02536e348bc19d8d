#include <tuple>

#include "tests/e2e/project_fixture.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(output_safety_test)

using ProjectTypes = std::tuple<Version1Project, CurrentProject>;

constexpr std::string_view kRefusalText = "so it was not replaced";

/// The commands that take `results` and write `output`.
std::vector<std::string> list_report_commands(std::string_view results, std::string_view output) {
  return {std::format("foldgrid report {} --format csv -o {}", results, output),
          std::format("foldgrid compare {} svm majority --task folds --format text -o {}", results,
                      output)};
}

BOOST_AUTO_TEST_CASE_TEMPLATE(no_report_replaces_an_input_by_any_path, Project, ProjectTypes) {
  const Project project;
  project.capture_output(
      "ln -s project/train.csv symlink; ln project/test.csv hardlink; ln -s project p");
  for (const char* setup_command :
       {"true", "for f in project/*.csv project/*.toml; do echo >> $f; done"}) {
    project.capture_output(setup_command);
    for (const char* target : {"project/train.csv", "project/results/../test.csv", "symlink",
                               "hardlink", "p/grid.toml", "\"$PWD/project/other.csv\""}) {
      for (const std::string& command : list_report_commands("project/results/grid.h5", target)) {
        project.check_rejected(command, kRefusalText);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(inputs_stay_protected_after_a_move, Project, ProjectTypes) {
  const Project project;
  project.capture_output(
      R"(mkdir -p a/b elsewhere; mv project a/b/moved; cp a/b/moved/results/grid.h5 elsewhere/r.h5
                    echo >> a/b/moved/train.csv; mv a/b/moved/test.csv renamed.csv)");
  for (const char* results : {"a/b/moved/results/grid.h5", "elsewhere/r.h5"}) {
    for (const char* target : {"a/b/moved/train.csv", "a/b/moved/grid.toml", "renamed.csv"}) {
      project.check_rejected(list_report_commands(results, target).front(), kRefusalText);
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(what_the_grid_reads_now_is_protected_too, Project, ProjectTypes) {
  const Project project;
  project.capture_output(R"(cd project; mkdir more; head -n 5 train.csv > more/1.csv
                    sed -i 's|"test.csv"|"more/*.csv"|' grid.toml)");
  project.check_rejected("foldgrid report project/results/grid.h5 -o project/more/1.csv",
                         kRefusalText);
  project.capture_output("echo 'not = = toml' >> project/grid.toml");
  project.check_rejected(
      "foldgrid report project/results/grid.h5 --format text -o project/grid.toml", kRefusalText);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(an_earlier_report_is_replaced, Project, ProjectTypes) {
  const Project project;
  for (const char* name : {"r.html", "r.json", "r.md", "project/results/train.csv"}) {
    project.capture_output(
        std::format("touch {0}; for top in 2 3; do foldgrid report "
                    "project/results/grid.h5 --top $top -o {0}; done",
                    name));
    BOOST_TEST(contains_substrings(project.read_text(name), {"majority"}));
  }
}

BOOST_FIXTURE_TEST_CASE(results_logs_and_models_are_recognised_by_content, Version1Project) {
  capture_output(R"(cp project/results/grid.h5 results.txt; head -c 100 results.txt > corrupt.txt
            cp "$SOURCE/tests/data/models-v1/list.model" model.txt)");
  for (const char* target :
       {"results.txt", "corrupt.txt", "model.txt", "project/results/killed.h5.logs/*.log"}) {
    check_rejected(list_report_commands("project/results/killed.h5", target).front(), kRefusalText);
    check_rejected(
        std::format("foldgrid features project/grid.toml --task folds --format libsvm --rows {}",
                    target),
        kRefusalText);
  }
  check_rejected("foldgrid train project/grid.toml svm --task folds -o results.txt", "not a model");
  for (const char* target : {"model.txt", "project/train.csv", "project/grid.toml"}) {
    check_rejected(std::format("foldgrid run project/grid.toml -o {}", target), "not a foldgrid");
    check_rejected(std::format("foldgrid import {} project/other.csv", target), "not a foldgrid");
    check_rejected(std::format("foldgrid submit project/grid.toml --dry-run -o {}", target),
                   "not a foldgrid");
  }
}

BOOST_FIXTURE_TEST_CASE(features_and_train_protect_the_files_of_every_task, Version1Project) {
  capture_output(R"(cd project; touch empty.key senses.map; echo x > a.knp
            printf '[[task]]\nname = "s"\ntrain = "*.xml"\nkey = "empty.key"\nparses = "*.knp"\nsensemap = "senses.map"\n' >> grid.toml)");
  const std::string features_command =
      "foldgrid features project/grid.toml --task folds --format libsvm";
  for (const char* target :
       {"train.csv", "test.csv", "grid.toml", "empty.key", "a.knp", "senses.map"}) {
    check_rejected(std::format("{} --rows project/{}", features_command, target), kRefusalText);
  }
  check_rejected("foldgrid train project/grid.toml svm --task folds -o project/empty.key",
                 kRefusalText);
  capture_output("echo kept > both");
  check_rejected(features_command + " --rows ./both >> both", "standard output");
}

BOOST_FIXTURE_TEST_CASE(a_failed_write_keeps_the_old_file, Version1Project) {
  const std::string listing_before = capture_output("echo old > out.csv; ls -A");
  for (const char* command : {"report project/results/grid.h5 -o",
                              "compare project/results/grid.h5 svm majority --task folds -o",
                              "features project/grid.toml --task folds --format libsvm --rows"}) {
    // The limit applies to files, so the message goes through a pipe.
    const CommandResult command_result =
        run_script(std::format("(ulimit -f 0; foldgrid {} out.csv) 2>&1 | cat", command));
    BOOST_TEST(command_result.status == 1);
    BOOST_TEST(contains_substrings(command_result.out, {"cannot write out.csv"}));
    BOOST_TEST(read_text("out.csv") == "old\n");
    BOOST_TEST(capture_output("ls -A") == listing_before);
  }
}

BOOST_FIXTURE_TEST_CASE(links_permissions_and_streams_are_kept, Version1Project) {
  const std::string report = "foldgrid report project/results/grid.h5 --format text";
  const std::string expected = capture_output(report);
  capture_output(
      "mkdir d; echo old > d/real; chmod 640 d/real; ln -s real d/link; ln -s new d/dangling");
  capture_output(
      std::format("{0} -o d/link; {0} -o d/dangling; test -L d/link -a -L d/dangling", report));
  BOOST_TEST(read_text("d/real") == expected);
  BOOST_TEST(read_text("d/new") == expected);
  BOOST_TEST(capture_output("stat -c %a d/real") == "640\n");

  BOOST_TEST(capture_output(report + " -o /dev/stdout | cat") == expected);
  BOOST_TEST(capture_output("echo first; " + report + " -o /dev/stdout") == "first\n" + expected);
  BOOST_TEST(capture_output("mkfifo fifo; cat fifo & " + report + " -o fifo; wait; test -p fifo") ==
             expected);
}

BOOST_FIXTURE_TEST_CASE(run_and_import_delete_only_their_own_files, Version1Project) {
  capture_output(R"(cd project/results/killed.h5.logs; mkdir notes.tmp
            touch slurm-1.log 2027.1.log draft.tmp notes.tmp/a 0123456789abcdef.tmp
            cd ../..; foldgrid run grid.toml -o results/killed.h5
            foldgrid import results/killed.h5 other.csv)");
  BOOST_TEST(
      capture_output("cd project/results/killed.h5.logs; find . -type f | LC_ALL=C sort | xargs") ==
      "./0123456789abcdef.tmp ./2027.1.log ./draft.tmp ./notes.tmp/a ./slurm-1.log\n");

  capture_output("mkdir -p a.h5.logs/lease; echo mine > a.h5.logs/lease/notes");
  check_rejected("foldgrid run project/grid.toml -o a.h5", "reserved for the lease");
  BOOST_TEST(run_script("echo mine > b.h5.logs; foldgrid run project/grid.toml -o b.h5").status ==
             1);
  BOOST_TEST(read_text("b.h5.logs") == "mine\n");
  capture_output(
      "mkdir d; ln -s d c.h5.logs; foldgrid run project/grid.toml -o c.h5; test -L c.h5.logs");
}

BOOST_FIXTURE_TEST_CASE(submit_keeps_its_files_apart, Version1Project) {
  write_file("bin/sbatch", "#!/bin/sh\necho Submitted batch job 1\n");
  capture_output(R"(chmod +x bin/sbatch; cp project/grid.toml project/job.sbatch
            PATH=$PWD/bin foldgrid=$BUILD/foldgrid; $foldgrid submit project/job.sbatch -o r.h5)");
  BOOST_TEST(read_text("r.jobs/1/grid/job.sbatch") == read_text("project/grid.toml"));
  BOOST_TEST(
      contains_substrings(read_text("r.jobs/1/job.sbatch"), {"#SBATCH", "1/grid/job.sbatch"}));
  check_rejected("foldgrid submit project/grid.toml --dry-run -o x.jobs", "reserved");

  capture_output("mkdir d; ln -s d s.jobs");
  check_rejected("PATH=/nowhere $BUILD/foldgrid submit project/grid.toml -o s.h5", "sbatch");
  BOOST_TEST(is_symlink(get_path() / "s.jobs"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
