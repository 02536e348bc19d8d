#include "tests/e2e/small_sweep.hpp"
#include "tests/support/checks.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(import_export_test)

/// mine.tsv holds one config's predictions under the name "mine".
struct ExportedResults : SmallSweep {
  ExportedResults() {
    run_grid();
    scratch.capture_output(R"(foldgrid export r.h5 predictions --select alpha=0.1,features=all |
                      awk -F'\t' -v OFS='\t' 'NR > 1 { $2 = "mine" } 1' > mine.tsv)");
  }

  /// The error on importing mine.tsv after an awk program has changed it.
  [[nodiscard]] std::string get_rejection_message(const std::string& awk_program) const {
    const std::string original_bytes = scratch.read_text("r.h5");
    const CommandResult command_result =
        scratch.run_script("awk -F'\\t' -v OFS='\\t' '" + awk_program +
                           " 1' mine.tsv > bad.tsv; foldgrid import r.h5 bad.tsv");
    BOOST_TEST(command_result.status == 2, awk_program);
    BOOST_TEST((scratch.read_text("r.h5") == original_bytes));
    return command_result.err;
  }

  [[nodiscard]] TsvRow get_original_metrics() const {
    return export_metrics("--select alpha=0.1,features=all").at(0);
  }
};

BOOST_FIXTURE_TEST_CASE(metrics_agree_with_predictions, SmallSweep) {
  folds = "repeats = 2\n";
  run_grid();
  BOOST_TEST(scratch.capture_output("foldgrid export r.h5 metrics")
                 .starts_with("task\tconfig\tn\tcorrect\taccuracy\tcoverage\tmacro_f1\talpha\t"));
  const std::string text = export_predictions();
  BOOST_TEST(text.starts_with("task\tconfig\trepeat\tfold\tid\tgroup\tgold\tpredicted\n"));
  std::map<std::string, int> correct_counts;
  for (const TsvRow& row : parse_tsv(text)) {
    const int is_correct = row.at("gold") == row.at("predicted") ? 1 : 0;
    correct_counts[row.at("config")] += is_correct;
    correct_counts[row.at("config") + row.at("repeat") + row.at("fold")] += is_correct;
  }
  BOOST_TEST(correct_counts.size() == 9U + 54U);
  for (const TsvRow& row : export_metrics()) {
    BOOST_TEST(row.at("n") == "180");
    BOOST_TEST(std::stod(row.at("accuracy")) == correct_counts.at(row.at("config")) / 180.0);
    BOOST_TEST(row.at("status") == "complete");
  }
  for (const TsvRow& row : export_metrics("--by-fold")) {
    BOOST_TEST(std::stoi(row.at("correct")) ==
               correct_counts.at(row.at("config") + row.at("repeat") + row.at("fold")));
  }
  BOOST_TEST(scratch.run_script("foldgrid export r.h5 metrics --select alpha=7").status == 2);
}

BOOST_AUTO_TEST_CASE(export_and_status_mark_what_is_incomplete) {
  const ScratchDirectory scratch;
  const std::string file = "\"$SOURCE/tests/data/results-v1/stopped.h5\"";
  const CommandResult export_result = scratch.run_script("foldgrid export " + file + " metrics");
  BOOST_TEST(contains_substrings(export_result.err, {"not complete", ": 3 ("}));
  std::string status_text;
  for (const TsvRow& row : parse_tsv(export_result.out)) {
    status_text += row.at("status") + (row.at("accuracy") == "NaN" ? "? " : " ");
  }
  BOOST_TEST(status_text == "complete failed? incomplete? incomplete? ");
  BOOST_TEST(contains_substrings(scratch.capture_output("foldgrid status " + file),
                                 {"no run is active", "12 done, 2 failed, 2 unconverged, 8 left",
                                  "cells/s", "time left", "out of luck"}));
}

/// Debian installs h5py for its own Python, which need not be the first on the PATH.
const std::string kFindH5pyScript = R"(PYTHON=${PYTHON:-python3}
  "$PYTHON" -c 'import h5py' || { PYTHON=/usr/bin/python3 && "$PYTHON" -c 'import h5py'; })";

BOOST_FIXTURE_TEST_CASE(the_h5py_example_of_the_manual_gives_the_exported_accuracies, SmallSweep,
                        *needs_tool("h5py", kFindH5pyScript)) {
  run_grid("results/example.h5");
  const std::vector<TsvRow> recomputed_rows =
      parse_tsv(scratch.capture_output(kFindH5pyScript + R"sh(
    printf 'config\taccuracy\n'
    sed -n '/^import h5py/,/^```/p' "$SOURCE/docs/results-file.md" | sed '$d' |
      "$PYTHON" - | tr ' ' '\t')sh"));
  const std::vector<TsvRow> exported_rows =
      parse_tsv(scratch.capture_output("foldgrid export results/example.h5 metrics | cut -f 2,5"));
  BOOST_TEST(exported_rows.size() == 9U);
  BOOST_TEST((recomputed_rows == exported_rows));
}

BOOST_FIXTURE_TEST_CASE(an_export_starts_a_file_that_exports_the_same, SmallSweep) {
  folds = "repeats = 2\n";
  tasks += make_task_block("u");
  run_grid();
  scratch.capture_output(
      "foldgrid export r.h5 predictions > all.tsv; foldgrid import new.h5 all.tsv");
  BOOST_TEST((scratch.capture_output("foldgrid export new.h5 predictions | sort") ==
              scratch.capture_output("sort all.tsv")));
}

BOOST_AUTO_TEST_CASE(tabs_in_ids_and_several_gold_labels_survive_the_round_trip) {
  const ScratchDirectory scratch;
  scratch.capture_output(
      R"(foldgrid export "$SOURCE/tests/data/results-v1/finished.h5" predictions \
                      --select c=1 > one.tsv; foldgrid import new.h5 one.tsv)");
  BOOST_TEST(contains_substrings(scratch.read_text("one.tsv"), {"i\\t7", "|"}));
  BOOST_TEST(scratch.capture_output("foldgrid export new.h5 predictions") ==
             scratch.read_text("one.tsv"));
  BOOST_TEST(scratch.capture_output("foldgrid export new.h5 metrics | cut -f 3-5") ==
             scratch.capture_output(
                 R"(foldgrid export "$SOURCE/tests/data/results-v1/finished.h5" metrics \
                                 --select c=1 | cut -f 3-5)"));
}

BOOST_AUTO_TEST_CASE(a_new_file_is_scored_from_its_gold_column) {
  const ScratchDirectory scratch;
  scratch.write_file("p.csv",
                     "config,id,gold,predicted\nm,1,a,a\nm,2,a,b\nm,3,b,b\nm,4,a|b,other\n");
  BOOST_TEST(contains_substrings(scratch.run_script("foldgrid import n.h5 p.csv").err,
                                 {"p.csv:5", "other"}));
  const TsvRow row = parse_tsv(scratch.capture_output("foldgrid export n.h5 metrics")).at(0);
  BOOST_TEST(row.at("accuracy") == "0.5");
  BOOST_TEST(std::stod(row.at("macro_f1")) == 4.0 / 9, boost::test_tools::tolerance(1e-12));

  scratch.write_file("q.csv", "config,id,gold,predicted\nm,1,a,a\nk,1,b,a\n");
  BOOST_TEST(contains_substrings(scratch.run_script("foldgrid import q.h5 q.csv").err,
                                 {"q.csv:3", "gold"}));
  scratch.write_file("q.csv", "config,id,predicted\nm,1,a\n");
  BOOST_TEST(contains_substrings(scratch.run_script("foldgrid import q.h5 q.csv").err,
                                 {"needs a \"gold\""}));
  BOOST_TEST(scratch.capture_output("echo -n q.*") == "q.csv");
}

BOOST_FIXTURE_TEST_CASE(predictions_are_taken_as_people_save_them, ExportedResults) {
  for (const std::string variant :
       {R"(cut -f 2,5,8)", R"(sed '1s/^/\xef\xbb\xbf/; s/$/\r/')",
        R"(tr '\t' ';' | sed '1s/.*/\U&/')", R"(sed 's/\t/","/g; s/.*/"&"/')",
        R"(awk -F'\t' -v OFS='\t' 'NR > 1 { $4++ } 1')",
        R"({ read -r header; printf 'My run\n\n%s\n' "$header"; sort -r; })"}) {
    scratch.capture_output("cat mine.tsv | " + variant +
                           " > saved.tsv; foldgrid import r.h5 saved.tsv");
    BOOST_TEST((scratch.capture_output("foldgrid export r.h5 predictions --select mine") ==
                scratch.read_text("mine.tsv")),
               variant);
  }
  BOOST_TEST(export_metrics("--select mine").at(0).at("macro_f1") ==
             get_original_metrics().at("macro_f1"));
  BOOST_TEST(list_results_files() == "r.1.h5 r.2.h5 r.3.h5 r.4.h5 r.5.h5 r.h5");
}

BOOST_FIXTURE_TEST_CASE(predictions_that_do_not_fit_are_rejected, ExportedResults) {
  BOOST_TEST(contains_substrings(get_rejection_message("NR == 5 { next }"),
                                 {"missing 1 of the 90", "r3"}));
  BOOST_TEST(contains_substrings(get_rejection_message("NR == 5 { print }"),
                                 {"bad.tsv:6", "repeated", "line 5"}));
  BOOST_TEST(contains_substrings(get_rejection_message("NR == 5 { $5 = \"zz\" }"),
                                 {"bad.tsv:5", "zz", "unknown"}));
  BOOST_TEST(contains_substrings(get_rejection_message("NR > 1 { $4 = ($4 + 1) % 3 }"),
                                 {"bad.tsv:2", "fold"}));
  BOOST_TEST(
      contains_substrings(get_rejection_message("NR == 5 { $4 = 9 }"), {"bad.tsv:5", "fold"}));
  BOOST_TEST(
      contains_substrings(get_rejection_message("NR == 5 { $3 = 1 }"), {"bad.tsv:5", "repeat"}));
  BOOST_TEST(
      contains_substrings(get_rejection_message("NR == 5 { $7 = \"zz\" }"), {"bad.tsv:5", "gold"}));
  BOOST_TEST(
      contains_substrings(get_rejection_message("NR == 5 { $8 = \"\" }"), {"bad.tsv:5", "empty"}));
  BOOST_TEST(contains_substrings(get_rejection_message("NR > 1 { $2 = \"majority\" }"),
                                 {"majority", "name of its own"}));
  BOOST_TEST(
      contains_substrings(get_rejection_message("NR > 1 { $2 = \"a,b\" }"), {"a,b", "rename"}));
  BOOST_TEST(
      contains_substrings(get_rejection_message("NR > 1 { $1 = \"tt\" }"), {"unknown task", "tt"}));
  BOOST_TEST(
      contains_substrings(get_rejection_message("NR == 1 { $5 = \"key\" }"), {"no column \"id\""}));
  BOOST_TEST(contains_substrings(get_rejection_message("NR > 1 { next }"), {"no predictions"}));
}

BOOST_FIXTURE_TEST_CASE(an_import_outlives_edits_of_features_but_not_of_folds, ExportedResults) {
  scratch.capture_output("foldgrid import r.h5 mine.tsv");
  features = "a = 'prefix(x, 2)'\nb = 'y'\nc = 'z'\n";
  run_grid();
  BOOST_TEST((scratch.capture_output("foldgrid export r.h5 predictions --select mine") ==
              scratch.read_text("mine.tsv")));
  tasks = "seed = 2\n" + tasks;
  BOOST_TEST(contains_substrings(run_grid(), {"\"mine\" was dropped", "r.2.h5"}));
  BOOST_TEST(export_metrics().size() == 9U);
  BOOST_TEST((scratch.capture_output("foldgrid export r.2.h5 predictions --select mine") ==
              scratch.read_text("mine.tsv")));
}

BOOST_FIXTURE_TEST_CASE(hundreds_of_unknown_labels_leave_stored_predictions_as_they_are,
                        ExportedResults) {
  const std::string export_command = "foldgrid export r.h5 predictions --select decision-list";
  const std::string original_tsv = scratch.capture_output(export_command);
  scratch.capture_output(R"(awk -F'\t' 'NR == 1 { print "config\tid\tpredicted"; next }
                      { for (s = 0; s < 6; ++s) print "s" s "\t" $5 "\t" (NR % 2 ? "new" s "-" NR : $8) }
                      ' mine.tsv > odd.tsv
                    foldgrid import r.h5 odd.tsv)");
  BOOST_TEST((scratch.capture_output(export_command) == original_tsv));
  model = "alpha = [0.1, 0.5, 1]\n";
  run_grid();
  run_grid("fresh.h5");
  BOOST_TEST(
      (scratch.capture_output(export_command) ==
       scratch.capture_output("foldgrid export fresh.h5 predictions --select decision-list")));
  BOOST_TEST(contains_substrings(
      scratch.capture_output("foldgrid export r.h5 predictions --select s2"), {"new2-91"}));
}

BOOST_FIXTURE_TEST_CASE(folds_that_are_numbered_on_through_the_repeats_are_rejected,
                        ScratchDirectory) {
  write_file("p.csv",
             "config,repeat,fold,id,gold,predicted\n"
             "a,0,0,1,y,y\na,0,1,2,n,y\na,1,2,1,y,y\na,1,3,2,n,n\n");
  const CommandResult command_result = run_script("foldgrid import r.h5 p.csv");
  BOOST_TEST(command_result.status == 2);
  BOOST_TEST(
      contains_substrings(command_result.err, {"4 values", "only 2", "use the same fold numbers"}));
}

BOOST_FIXTURE_TEST_CASE(numeric_labels_match_in_any_number_format, ScratchDirectory) {
  write_file("p.csv", "config,id,gold,predicted\na,1,1,1.0\na,2,0,0.0\nb,1,1.0,1\nb,2,0.0,1e0\n");
  BOOST_TEST(contains_substrings(
      capture_output("foldgrid import r.h5 p.csv"),
      {"a into task r: 2 predictions, 100.00%", "b into task r: 2 predictions, 50.00%"}));
  write_file("codes.csv", "config,id,gold,predicted\na,1,1.1,1.10\na,2,1.10,1.10\n");
  BOOST_TEST(contains_substrings(capture_output("foldgrid import codes.h5 codes.csv"), {"50.00%"}));
}

BOOST_FIXTURE_TEST_CASE(predictions_in_another_label_set_are_rejected, ExportedResults) {
  BOOST_TEST(contains_substrings(get_rejection_message("NR > 1 { $8 = substr($8, 2) }"),
                                 {"90 of 90", "\"0\"", "\"L0\""}));
  BOOST_TEST(contains_substrings(get_rejection_message("$8 == \"L1\" { $8 = \"l1\" }"),
                                 {"\"l1\"", "task's labels"}));
}

BOOST_FIXTURE_TEST_CASE(special_characters_in_labels_survive_export_and_import, ScratchDirectory) {
  const std::vector<std::vector<std::string>> csv_label_sets{
      {R"("""a""")", "a"},    {R"("""")", "b"},      {R"("say ""a""")", R"("5"" b")"},
      {R"(" a")", R"("a ")"}, {"a\\tb", "\"a\tb\""}, {"\"a\nb\"", R"("#a;b,c|d")"}};
  write_file("g.toml",
             "[[task]]\ntrain = 'd.csv'\n[features]\nx = 'x'\n[folds]\nk = 2\n[[model]]\n"
             "learner = 'decision-list'\n");
  for (const std::vector<std::string>& labels : csv_label_sets) {
    std::string table = "x,label\n";
    for (std::size_t row = 0; row < 8; ++row) {
      table += std::to_string(row % 2) + "," + labels[row % 2] + "\n";
    }
    write_file("d.csv", table);
    const std::string exported_tsv =
        capture_output(R"(rm -f *.h5; foldgrid run g.toml -o r.h5 >/dev/null
      foldgrid export r.h5 predictions --select decision-list |
        awk -F'\t' -v OFS='\t' 'NR > 1 { $2 = "mine" } 1' | tee p.tsv)");
    capture_output(
        "cut -f 2,5,8 p.tsv > cut.tsv; foldgrid import r.h5 cut.tsv; foldgrid import new.h5 p.tsv");
    BOOST_TEST(capture_output("foldgrid export r.h5 predictions --select mine") == exported_tsv);
    BOOST_TEST(capture_output("foldgrid export new.h5 predictions") == exported_tsv);
  }
}

BOOST_FIXTURE_TEST_CASE(a_tsv_that_pandas_quoted_is_unquoted, ScratchDirectory) {
  write_file("p.csv",
             "config,id,gold,predicted\na,1,\"5\"\" disk\",b\n"
             "a,2,b,b\n");
  write_file("p.tsv", "config\tid\tpredicted\nc\t1\t\"5\"\" disk\"\nc\t2\tb\n");
  BOOST_TEST(contains_substrings(
      capture_output("foldgrid import r.h5 p.csv; foldgrid import r.h5 p.tsv"), {"100.00%"}));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
