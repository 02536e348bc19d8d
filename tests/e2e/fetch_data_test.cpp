#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace foldgrid::test {

BOOST_AUTO_TEST_SUITE(fetch_data_test)

/// Small repositories in mirror/, laid out as the real ones are, and list.tsv, which pins each to
/// its first commit. A second commit empties them.
struct Mirror : ScratchDirectory {
  Mirror() {
    for (const std::string part : {"train", "dev", "test"}) {
      write_file("mirror/o/UD_English-EWT/en_ewt-ud-" + part + ".conllu", "ewt " + part);
      write_file("mirror/o/UD_Japanese-GSD/ja_gsd-ud-" + part + ".conllu", "gsd " + part);
    }
    write_file("mirror/o/UD_English-EWT/LICENSE.txt", "terms");
    write_file("mirror/o/UD_Japanese-GSDPUD-CaboCha/ud_gsd_dev.cabocha", "cabocha");

    const std::string wac_directory = "mirror/o/WikipediaAnnotatedCorpus/";
    write_file(wac_directory + "id/train.id", "wiki00020002\nwiki00010001\n");
    write_file(wac_directory + "id/dev.id", "wiki00010003\n");
    write_file(wac_directory + "id/test.id", "wiki00010004");
    for (const std::string id : {"wiki00010001", "wiki00020002", "wiki00010003", "wiki00010004"}) {
      write_file(wac_directory + "knp/" + id.substr(0, 8) + "/" + id + ".knp", id + "\n");
    }

    for (const std::string part : {"train", "eval"}) {
      write_file("mirror/o/WikipediaHomographData/data/" + part + "/bow.tsv",
                 "\"homograph\"\t\"wordid\"\t\"sentence\"\t\"start\"\t\"end\"\n"
                 "\"bow\"\t\"bow_knot\"\t\"Zoë's \"\"Bow\"\" & <tie>\"\t8\t11\n");
    }
    for (const std::string part : {"train", "test"}) {
      write_file("mirror/o/Pronunciation-Ambiguities-in-Japanese-Kanji/source/" + part + "/上.tsv",
                 "kanji\tindex\treading\tsentence\r\n上\t3\tうえ\t棚 の 上 に 置く 。\r\n");
    }
    capture_output(R"sh(
      grep -v '^#' "$SOURCE/grids/corpora.tsv" | while read -r corpus repository _; do
        name=o/${repository#*/}
        in_mirror() { git -C "mirror/$name" -c user.name=t -c user.email=t@example.org "$@"; }
        in_mirror init -q && in_mirror add . && in_mirror commit -qm one
        printf '%s\t%s\t%s\n' "$corpus" "$name" "$(in_mirror rev-parse HEAD)"
        in_mirror rm -rq . && in_mirror commit -qm two
      done > list.tsv)sh");
  }

  [[nodiscard]] CommandResult fetch_corpora(const std::string& corpora) const {
    return run_script(
        "FOLDGRID_DATA='my data' \"$SOURCE/grids/fetch-data\" --from mirror --list list.tsv " +
        corpora);
  }
};

BOOST_AUTO_TEST_CASE(each_corpus_gets_the_layout_that_grids_read,
                     *needs_tool("git", "command -v git")) {
  const Mirror mirror;
  const CommandResult command_result = mirror.fetch_corpora("");
  BOOST_TEST_REQUIRE(command_result.status == 0, command_result.err);
  BOOST_TEST(mirror.capture_output("ls -A 'my data'") == "ewt\ngsd\nhomographs\nwac\n");
  BOOST_TEST(mirror.read_text("my data/ewt/en_ewt-ud-dev.conllu") == "ewt dev");
  BOOST_TEST(mirror.read_text("my data/ewt/UD_English-EWT.LICENSE.txt") == "terms");
  BOOST_TEST(mirror.read_text("my data/gsd/ud_gsd_dev.cabocha") == "cabocha");
  BOOST_TEST(mirror.read_text("my data/wac/knp/train.knp") == "wiki00010001\nwiki00020002\n");
  BOOST_TEST(mirror.read_text("my data/wac/knp/test.knp") == "wiki00010004\n");
  BOOST_TEST(contains_substrings(
      mirror.read_text("my data/homographs/en-train.xml"),
      {"senseid=\"bow_knot\"", "\nZoë's \"<head>Bow</head>\" &amp; &lt;tie&gt;\n"}));
  BOOST_TEST(contains_substrings(mirror.read_text("my data/homographs/ja-test.xml"),
                                 {"\n棚の<head>上</head>に置く。\n"}));
  BOOST_TEST(mirror.read_text("my data/homographs/ja-test.key") == "上 上.test.0 うえ\n");

  mirror.write_file("my data/ewt/en_ewt-ud-dev.conllu", "edited");
  BOOST_TEST(contains_substrings(mirror.fetch_corpora("ewt").err, {"there already"}));
  BOOST_TEST(mirror.read_text("my data/ewt/en_ewt-ud-dev.conllu") == "edited");
}

BOOST_AUTO_TEST_CASE(a_failure_leaves_no_half_corpus, *needs_tool("git", "command -v git")) {
  const Mirror mirror;
  mirror.capture_output(
      "rm -rf mirror/o/UD_Japanese-GSDPUD-CaboCha; sed -i '/^wac/s/[0-9a-f]*$/HEAD/' list.tsv");
  BOOST_TEST(contains_substrings(mirror.fetch_corpora("gsd").err, {"cannot fetch", "--from"}));
  BOOST_TEST(mirror.fetch_corpora("wac").status != 0);
  BOOST_TEST(mirror.capture_output("ls -A 'my data'") == "");
  BOOST_TEST(mirror.fetch_corpora("meantime").status == 2);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace foldgrid::test
