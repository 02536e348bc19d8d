#include "core/text.hpp"
#include "tests/e2e/report_support.hpp"
#include "tests/support/checks.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(report_formats_test)

BOOST_FIXTURE_TEST_CASE(the_extension_implies_the_format, ExampleResults) {
  for (const auto& [file, prefix] : {std::pair("a.html", "<!DOCTYPE html>"),
                                     {"a.md", "# Report"},
                                     {"a.tex", "\\documentclass"},
                                     {"a.csv", "table,task,rank,config,"},
                                     {"new/a.JSON", "{"},
                                     {"a.txt", "Report"}}) {
    BOOST_TEST(capture_output(std::string("foldgrid report r.h5 -o ") + file).empty());
    BOOST_TEST(read_text(file).starts_with(prefix), file);
  }
  BOOST_TEST(
      contains_substrings(run_script("foldgrid report r.h5 -o a.pdf").err, {"a.pdf", "--format"}));
}

BOOST_FIXTURE_TEST_CASE(a_report_never_replaces_the_results, ExampleResults) {
  const std::string original_bytes = read_text("r.h5");
  BOOST_TEST(run_script("foldgrid report r.h5 --format text -o r.h5").status == 2);
  BOOST_TEST(run_script("ln -s r.h5 r.html && foldgrid report r.h5 -o r.html").status == 2);
  BOOST_TEST((read_text("r.h5") == original_bytes));
}

BOOST_FIXTURE_TEST_CASE(labels_stay_text, MarkupResults) {
  const std::string html = capture_output("foldgrid report r.h5 --format html");
  BOOST_TEST(contains_substrings(html, {"&lt;b&gt;", "a_b%", "=1+1", "名詞", "&lt;i&gt;one"}));
  const std::string markdown = capture_output("foldgrid report r.h5 --format markdown");
  for (const char* markup : {"<b>", "<i>", "<img"}) {
    BOOST_TEST(!html.contains(markup), markup);
    BOOST_TEST(!markdown.contains(markup), markup);
  }
  BOOST_TEST(contains_substrings(capture_output("foldgrid report r.h5 --format latex"),
                                 {R"(\textless{}b\textgreater{})", R"(a\_b\%)", "=1+1", "名詞"}));
  BOOST_TEST(
      contains_substrings(capture_output("foldgrid report r.h5 --format csv"),
                          {",<b>,", ",a_b%,", R"(,"'=1+1",)", R"(,"'@three",)", R"(,"a,""q""",)"}));
  BOOST_TEST(contains_substrings(find_table(run_for_json(*this, "report r.h5"), "labels").dump(),
                                 {R"("=1+1")"}));
}

BOOST_FIXTURE_TEST_CASE(wide_characters_line_up_in_text, MarkupResults) {
  const std::string text = capture_output("foldgrid report r.h5 --table labels");
  const auto find_line = [&](std::string_view label) {
    const std::size_t start_index = text.find(label);
    return text.substr(start_index, text.find('\n', start_index) - start_index);
  };
  // The two characters take six bytes and four columns.
  BOOST_TEST(find_line("名詞").size() == find_line("a_b%").size() + 2);
}

BOOST_AUTO_TEST_CASE(latex_compiles,
                     *needs_tool("pdflatex and booktabs", "kpsewhich booktabs.sty")) {
  const std::string compile_suffix =
      " -o t.tex && pdflatex -interaction=nonstopmode -halt-on-error t.tex";
  const auto check_compilation = [&](const ScratchDirectory& scratch, const std::string& command) {
    const CommandResult command_result = scratch.run_script(command + compile_suffix);
    BOOST_CHECK_MESSAGE(command_result.status == 0, command << '\n' << command_result.out);
    BOOST_TEST(!command_result.out.contains("Float too large"));
  };
  const MarkupResults markup_results;
  check_compilation(markup_results, "foldgrid report r.h5");
  check_compilation(markup_results, "foldgrid compare r.h5 @three two_%");
  const ExampleResults example_results;
  check_compilation(example_results, "foldgrid report r.h5");
  check_compilation(example_results, "foldgrid report r.h5 --rows features --columns ordering");
}

/// Clicks the leaderboard's headings, and leaves what it saw in the page's title.
constexpr std::string_view kSortingProbe = R"(<script>
const table = document.querySelector("table.leaderboard");
function sorted(name, sign, keyOf) {
  const heading = [...table.tHead.rows[0].cells].find((cell) => cell.textContent === name);
  heading.click();
  const keys = [...table.tBodies[0].rows].map((row) => keyOf(row.cells[heading.cellIndex].textContent));
  return keys[0] !== keys.at(-1) && keys.every((key, i) => i === 0 || (sign > 0 ? keys[i - 1] <= key : keys[i - 1] >= key));
}
const checks = [sorted("Accuracy", 1, Number), sorted("Accuracy", -1, Number),
                sorted("Config", 1, (text) => text.match(/[a-z]/)[0])];
const shown = () => [...table.tBodies[0].rows].filter((row) => row.offsetHeight > 0).length;
const folded = shown();
document.querySelector("button")?.click();
checks.push(folded, shown());
const loaded = performance.getEntriesByType("resource").length;
document.title = `sorted ${checks}, loaded ${loaded}, images ${document.images.length}`;
console.log("probe ran");
</script>)";

/// The page's DOM on standard output and its console on standard error.
CommandResult open_in_chromium(const ScratchDirectory& scratch) {
  scratch.write_file("page.html", scratch.capture_output("foldgrid report r.h5 --format html") +
                                      std::string(kSortingProbe));
  return scratch.run_script(R"sh(
    flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
           --disable-component-update --disable-sync --user-data-dir="$PWD/profile")
    if [ "$(id -u)" = 0 ]; then flags+=(--no-sandbox); fi
    chromium "${flags[@]}" --enable-logging=stderr --dump-dom "file://$PWD/page.html")sh");
}

/// The page's security policy turns any request into a console message, so this sees those too.
void check_console_is_clean(const CommandResult& command_result) {
  BOOST_TEST(contains_substrings(command_result.err, {"probe ran"}));
  for (const std::string_view line : split(command_result.err, '\n')) {
    if (line.contains(":CONSOLE")) BOOST_TEST(contains_substrings(line, {"probe ran"}));
  }
}

BOOST_AUTO_TEST_CASE(the_page_sorts_and_loads_nothing,
                     *needs_tool("Chromium", "command -v chromium")) {
  const CommandResult example_results = open_in_chromium(ExampleResults());
  BOOST_TEST(contains_substrings(
      example_results.out, {"<title>sorted true,true,true,10,43, loaded 0, images 0</title>"}));
  check_console_is_clean(example_results);
  const CommandResult markup_results = open_in_chromium(MarkupResults());
  BOOST_TEST(contains_substrings(markup_results.out, {"loaded 0, images 0</title>"}));
  check_console_is_clean(markup_results);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
