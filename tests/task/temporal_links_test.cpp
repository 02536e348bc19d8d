#include "core/text.hpp"
#include "tests/support/scratch.hpp"
#include "tests/task/temporal_support.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(temporal_links_test)

/// Loads these TLINKs over three sentences: t1 e1 e2, then e3, then e4.
LoadedLinks load_links(const std::string& links, TaskSpec spec) {
  const ScratchDirectory scratch;
  spec.train = {
      scratch
          .write_file("a.tml",
                      "<TimeML><TIMEX3 tid='t0' value='2001' functionInDocument='CREATION_TIME'/>"
                      "<TEXT><TIMEX3 tid='t1'>Today</TIMEX3> we <EVENT eid='e1'>ate</EVENT> and "
                      "<EVENT eid='e2'>left</EVENT>. It <EVENT eid='e3'>rained</EVENT>. We "
                      "<EVENT eid='e4'>ran</EVENT>.</TEXT>\n" +
                          links + "</TimeML>")
          .string()};
  return LoadedLinks(spec);
}

std::string format_tlink(std::string_view source_id, std::string_view label,
                         std::string_view target_id) {
  return std::format("<TLINK {}='{}' relType='{}' {}='{}'/>\n",
                     source_id[0] == 't' ? "timeID" : "eventID", source_id, label,
                     target_id[0] == 't' ? "relatedToTime" : "relatedToEvent", target_id);
}

/// The labels of links from e1 to e2 or, if `is_reversed`, from e2 to e1.
std::string map_labels(std::string_view labels, bool is_reversed, std::uint32_t label_count) {
  std::string links;
  for (const std::string_view label : split_on_whitespace(labels)) {
    links += is_reversed ? format_tlink("e2", label, "e1") : format_tlink("e1", label, "e2");
  }
  return load_links(links, {.subtask = "E2E", .label_count = label_count}).format_labels();
}

constexpr std::string_view kFineLabels =
    "after met-by overlapped-by finishes during started-by equal starts contains finished-by "
    "overlaps meets before is_included identity includes vague";

BOOST_AUTO_TEST_CASE(fine_labels_map_to_coarse_labels) {
  BOOST_TEST(map_labels(kFineLabels, false, 17) == kFineLabels);
  BOOST_TEST(
      map_labels(kFineLabels, false, 6) ==
      "AFTER AFTER OVERLAP-OR-AFTER OVERLAP-OR-AFTER OVERLAP OVERLAP OVERLAP BEFORE-OR-OVERLAP "
      "OVERLAP OVERLAP BEFORE-OR-OVERLAP BEFORE BEFORE OVERLAP OVERLAP OVERLAP VAGUE");
  BOOST_TEST(
      map_labels("IBEFORE IAFTER BEGINS BEGUN_BY ENDS ENDED_BY SIMULTANEOUS DURING DURING_INV "
                 "IS_INCLUDED",
                 false, 17) ==
      "meets met-by starts started-by finishes finished-by equal during contains is_included");
}

BOOST_AUTO_TEST_CASE(links_are_oriented_before_labels_are_mapped) {
  BOOST_TEST(map_labels(kFineLabels, true, 17) ==
             "before meets overlaps finished-by contains starts equal started-by during finishes "
             "overlapped-by met-by after includes identity is_included vague");
  BOOST_TEST(map_labels("starts started-by BEFORE-OR-OVERLAP OVERLAP", true, 6) ==
             "OVERLAP BEFORE-OR-OVERLAP OVERLAP-OR-AFTER OVERLAP");
}

BOOST_AUTO_TEST_CASE(tempeval_labels_are_unchanged) {
  const LoadedLinks links({.train = {get_temporal_fixture("tempeval/train/taskAB/*")},
                           .subtask = "DCT",
                           .label_count = 17});
  BOOST_TEST(links.format_labels() == "AFTER OVERLAP-OR-AFTER BEFORE");
}

BOOST_AUTO_TEST_CASE(ends_and_sentences_determine_the_subtask) {
  const std::string links = format_tlink("e4", "BEFORE", "t0") + format_tlink("e1", "ENDS", "t1") +
                            format_tlink("e1", "BEFORE", "e2") +
                            format_tlink("e3", "BEGUN_BY", "e2") +
                            format_tlink("t1", "BEFORE", "e3") +
                            format_tlink("e1", "BEFORE", "e4") + format_tlink("t0", "BEFORE", "t1");
  for (const auto& [subtask, label] : std::map<std::string, std::string>{
           {"DCT", "AFTER"}, {"T2E", "OVERLAP"}, {"E2E", "BEFORE"}, {"MAT", "BEFORE-OR-OVERLAP"}}) {
    const LoadedLinks loaded_links = load_links(links, {.subtask = subtask});
    BOOST_TEST(loaded_links.format_labels() == label);
    BOOST_TEST(loaded_links.notices.get_count("links skipped for fitting no subtask") == 3U);
  }
}

BOOST_AUTO_TEST_CASE(invalid_links_are_counted_with_examples) {
  const LoadedLinks links =
      load_links(format_tlink("e1", "BEFORE", "e9") + format_tlink("e1", "NON-RELATED", "e2") +
                     format_tlink("e2", "AFTER", "e1") + format_tlink("e1", "", "e2") +
                     "<TLINK eventID='e1' relatedToEvent='e2' relType='AFTER' task='Z'/>",
                 {.subtask = "E2E"});
  BOOST_TEST(links.format_labels() == "VAGUE BEFORE");
  BOOST_TEST(contains_substrings(links.format_warnings(),
                                 {"missing id: 1", "a.tml:2 e9", "VAGUE: 1", "a.tml:3 NON-RELATED",
                                  "given twice", "no relType: 1", "unknown task attribute: 1"}));
}

BOOST_AUTO_TEST_CASE(annotators_must_agree_after_the_mapping) {
  TaskSpec spec{.train = {get_temporal_fixture("bccwj-timebank/reading.xml")},
                .format = "timeml",
                .subtask = "DCT"};
  const LoadedLinks unanimous_links(spec);
  BOOST_TEST(unanimous_links.format_labels() == "AFTER BEFORE OVERLAP AFTER OVERLAP AFTER");
  BOOST_TEST(unanimous_links.notices.get_count("links skipped because their annotators disagree") ==
             1U);
  spec.agreement = "majority";
  BOOST_TEST(LoadedLinks(spec).format_labels() ==
             "AFTER BEFORE OVERLAP AFTER OVERLAP AFTER BEFORE");
  spec.label_count = 17;
  BOOST_TEST(LoadedLinks(spec).format_labels() == "after before after during after before");
}

BOOST_AUTO_TEST_CASE(round_robin_counts_documents_without_links) {
  Notices notices;
  const Task task = load_task({.train = {get_temporal_fixture("bccwj-timebank/*.xml")},
                               .format = "timeml",
                               .subtask = "MAT"},
                              {.k = 5, .assign = FoldAssignment::kRoundRobin}, notices);
  // PN1c_00003 has no MAT link.
  const std::map<std::string, std::size_t> expected{
      {"PN1a_00001", 0}, {"PN1b_00002", 1}, {"PN2a_00004", 3}, {"PN2b_00005", 4},
      {"PN3a_00006", 0}, {"PN3b_00007", 1}, {"PN3c_00008", 2}};
  for (std::size_t i = 0; i < task.instances.size(); ++i) {
    const std::string& document = task.instances.group_names[to_index(task.instances.groups[i])];
    BOOST_TEST(to_index(task.folds.assignments[0][i]) == expected.at(document));
  }
}

BOOST_AUTO_TEST_CASE(invalid_key_errors_list_the_valid_values) {
  const auto get_load_error = [](const TaskSpec& spec) {
    return capture_input_error([&] { load_links("", spec); });
  };
  BOOST_TEST(contains_substrings(get_load_error({}), {"subtask", "DCT", "MAT"}));
  BOOST_TEST(contains_substrings(get_load_error({.subtask = "E2T"}), {"E2T", "T2E"}));
  BOOST_TEST(
      contains_substrings(get_load_error({.subtask = "DCT", .label_count = 13}), {"6", "17"}));
  BOOST_TEST(
      contains_substrings(get_load_error({.subtask = "DCT", .agreement = "most"}), {"majority"}));
}

BOOST_AUTO_TEST_CASE(meantime_gives_the_known_counts, *needs_data("meantime")) {
  const std::vector<std::string> labels{"BEFORE", "AFTER", "OVERLAP", "BEFORE-OR-OVERLAP",
                                        "OVERLAP-OR-AFTER"};
  const std::map<std::string, std::vector<long>> expected_counts{{"DCT", {94, 275, 240, 21, 6}},
                                                                 {"T2E", {15, 15, 256, 12, 11}},
                                                                 {"E2E", {169, 123, 196, 15, 4}},
                                                                 {"MAT", {64, 49, 91, 8, 1}}};
  for (const auto& [subtask, expected] : expected_counts) {
    const LoadedLinks links({.train = {(get_data_directory() / "meantime/*.tml").string()},
                             .parses = {(get_data_directory() / "meantime/*.conllu").string()},
                             .subtask = subtask});
    const std::string label_text = links.format_labels();
    std::vector<long> counts;
    for (const std::string& label : labels) {
      counts.push_back(std::ranges::count(split_on_whitespace(label_text), label));
    }
    BOOST_TEST(counts == expected, boost::test_tools::per_element());
    BOOST_TEST(links.task.instances.label_names.size() == labels.size());
    BOOST_TEST(links.notices.get_count("links skipped for fitting no subtask") == 71U);
    BOOST_TEST(links.notices.get_count("documents without a creation time") == 2U);
    BOOST_TEST(links.notices.get_count(NoticeCode::kParseAlignment) == 0U, links.format_warnings());
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
