// Runs the manual, by the rules in docs/architecture.md. Pages named after `--` are the only ones
// that run: test_e2e --run_test=docs_test -- docs/reports.md
#include <toml++/toml.h>

#include <algorithm>
#include <cctype>
#include <format>
#include <map>
#include <print>
#include <set>

#include "core/limits.hpp"
#include "core/text.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/scratch.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(docs_test)

namespace fs = std::filesystem;

struct Block {
  std::size_t line = 0;
  std::string language;
  /// What follows the language: "slurm", "data", "file=NAME" or nothing.
  std::string modifier;
  std::string text;
};

struct Page {
  std::vector<Block> blocks;
  /// The lines outside the blocks.
  std::vector<std::string> prose_lines;
};

Page read_page(const fs::path& path) {
  constexpr std::string_view kFence = "```";
  const std::string text = read_file(get_source_directory() / path);
  Page page;
  std::size_t line_number = 0;
  std::size_t indent_width = 0;
  bool is_in_block = false;
  for (const std::string_view line : split(text, '\n')) {
    ++line_number;
    if (trim(line).starts_with(kFence)) {
      is_in_block = !is_in_block;
      if (!is_in_block) continue;
      indent_width = line.find(kFence);
      auto tokens = split_on_whitespace(line.substr(indent_width + kFence.size()));
      tokens.resize(2);
      page.blocks.push_back({line_number, std::string(tokens[0]), std::string(tokens[1])});
    } else if (is_in_block) {
      page.blocks.back().text +=
          std::format("{}\n", line.substr(std::min(indent_width, line.size())));
    } else {
      page.prose_lines.emplace_back(line);
    }
  }
  BOOST_CHECK_MESSAGE(!is_in_block, path.string() << " ends inside a block");
  return page;
}

std::set<fs::path> list_pages() {
  const auto& suite = boost::unit_test::framework::master_test_suite();
  if (suite.argc > 1) return {suite.argv + 1, suite.argv + suite.argc};
  std::set<fs::path> paths{"README.md", "CHANGELOG.md", "results/README.md"};
  for (const char* directory : {"docs", "grids"}) {
    for (const auto& entry : fs::recursive_directory_iterator(get_source_directory() / directory)) {
      if (entry.path().extension() != ".md") continue;
      paths.insert(entry.path().lexically_relative(get_source_directory()));
    }
  }
  return paths;
}

/// Debian installs h5py for its own Python, which need not be the first on the PATH.
constexpr std::string_view kFindPythonScript = R"sh(
  for PYTHON in "${PYTHON:-python3}" /usr/bin/python3; do "$PYTHON" -c 'import h5py' && break; done
)sh";

/// What the block needs and this machine lacks; empty if it can run.
std::string_view find_missing_requirement(const Block& block) {
  const auto run_probe = [](std::string_view probe) {
    static std::map<std::string_view, bool> cached_results;
    if (!cached_results.contains(probe))
      cached_results[probe] = ScratchDirectory().run_script(std::string(probe)).status == 0;
    return cached_results[probe];
  };
  if (block.modifier == "data" && !run_probe(R"(test -d "$FOLDGRID_DATA")")) return "FOLDGRID_DATA";
  if (block.modifier == "slurm" &&
      !run_probe(R"("$SOURCE/tests/slurm-sandbox" srun --mpi=pmix -N2 true)")) {
    return "a Slurm sandbox with PMIx";
  }
  if (block.text.contains("${PYTHON") && !run_probe(kFindPythonScript)) return "h5py";
  return "";
}

bool run_block(const ScratchDirectory& directory, const Block& block, const std::string& location) {
  if (const std::string_view requirement = find_missing_requirement(block); !requirement.empty()) {
    std::print("SKIPPED {}: needs {}\n", location, requirement);
    return true;
  }
  const ScratchDirectory script;
  const bool uses_python = block.text.contains("${PYTHON");
  const CommandResult command_result = directory.run_script(
      std::format("{}\nexport PYTHON\n{} bash -e '{}'", uses_python ? kFindPythonScript : "",
                  block.modifier == "slurm" ? R"("$SOURCE/tests/slurm-sandbox")" : "",
                  script.write_file("block.sh", block.text).string()));
  BOOST_CHECK_MESSAGE(command_result.status == 0, location << " exits with "
                                                           << command_result.status << ":\n"
                                                           << command_result.err);
  return command_result.status == 0;
}

BOOST_AUTO_TEST_CASE(the_commands_and_grids_of_every_page_run) {
  constexpr std::string_view kFileModifier = "file=";
  for (const fs::path& path : list_pages()) {
    const ScratchDirectory directory;
    directory.capture_output(R"(cp -r "$SOURCE/grids" "$SOURCE/jobs" .)");
    for (const Block& block : read_page(path).blocks) {
      const std::string location = std::format("{}:{}", path.string(), block.line);
      if (block.language == "toml") {
        BOOST_TEST_CONTEXT(location) BOOST_CHECK_NO_THROW((void)toml::parse(block.text));
      }
      if (block.modifier.starts_with(kFileModifier)) {
        directory.write_file(block.modifier.substr(kFileModifier.size()), block.text);
      } else if (block.language == "sh" && !run_block(directory, block, location)) {
        break;
      }
    }
  }
}

/// The names that GitHub gives to the headings.
std::set<std::string> list_anchors(const Page& page) {
  std::set<std::string> anchors;
  for (const std::string& line : page.prose_lines) {
    if (!line.starts_with('#')) continue;
    std::string anchor = to_lower(trim(std::string_view(line).substr(line.find(' '))));
    std::erase_if(anchor,
                  [](unsigned char c) { return std::ispunct(c) != 0 && c != '-' && c != '_'; });
    std::ranges::replace(anchor, ' ', '-');
    anchors.insert(anchor);
  }
  return anchors;
}

std::vector<std::string> list_links(const Page& page) {
  std::vector<std::string> links;
  for (const std::string& line : page.prose_lines) {
    const auto segments = split(line, '`');
    for (std::size_t segment_index = 0; segment_index < segments.size(); segment_index += 2) {
      std::string_view remaining_text = segments[segment_index];
      for (auto index = remaining_text.find("]("); index != std::string_view::npos;
           index = remaining_text.find("](")) {
        remaining_text.remove_prefix(index + 2);
        links.emplace_back(remaining_text.substr(0, remaining_text.find(')')));
      }
    }
  }
  return links;
}

BOOST_AUTO_TEST_CASE(every_link_leads_to_a_file_and_a_heading) {
  for (const fs::path& path : list_pages()) {
    for (const std::string& link : list_links(read_page(path))) {
      if (link.starts_with("http")) continue;
      const auto parts = split(link, '#');
      const fs::path target = parts[0].empty() ? path : path.parent_path() / parts[0];
      const bool is_valid =
          fs::exists(get_source_directory() / target) &&
          (parts.size() == 1 || list_anchors(read_page(target)).contains(std::string(parts[1])));
      BOOST_CHECK_MESSAGE(is_valid, path.string() << " has the dead link " << link);
    }
  }
}

BOOST_AUTO_TEST_CASE(the_readme_lists_every_page) {
  const std::vector<std::string> links = list_links(read_page("README.md"));
  for (const fs::path& path : list_pages()) {
    if (path.parent_path() != "docs") continue;
    BOOST_CHECK_MESSAGE(std::ranges::count(links, path.string()) > 0,
                        "no link to " << path.string());
  }
}

BOOST_AUTO_TEST_CASE(the_page_of_limits_has_the_figures_of_the_code) {
  std::string text = read_file(get_source_directory() / "docs/limits.md");
  std::erase(text, ',');
  for (const std::string& row : {
           std::format("One file | {} GB", limits::kMaxFileBytes / 1'000'000'000),
           std::format("One line | {} MiB", limits::kMaxLineBytes >> 20U),
           std::format("Labels of a task | {} |", limits::kMaxLabels),
           std::format("Nesting of XML elements | {} |", limits::kMaxXmlDepth),
           std::format("Feature types of a task | {} |", limits::kMaxTypes),
           std::format("Nesting of a template | {} |", limits::kMaxTemplateDepth),
           std::format("Token offset | {} ", limits::kMaxTokenOffset),
           std::format("Evidence of one instance | {} ", limits::kMaxEvidencePerInstance),
           std::format("Cells of a grid | {} |", limits::kMaxCells),
       }) {
    BOOST_TEST(contains_substrings(text, {row}));
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
