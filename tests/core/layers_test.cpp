#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/scratch.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(layers_test)

constexpr std::array<std::string_view, 12> kLayers{"core",    "corpus", "task",     "metric",
                                                   "feature", "learn",  "grid",     "model_io",
                                                   "store",   "run",    "analysis", "cli"};

/// `file` is relative to src/, or starts with analysis/.
bool is_allowed_include(std::string_view file, std::string_view header) {
  const std::string_view layer = file.substr(0, file.find('/'));
  const std::string_view header_layer = header.substr(0, header.find('/'));
  if (header.starts_with("hdf5") || header.starts_with("H5")) return layer == "store";
  if (header == "mpi.h") return layer == "run";
  if (header.starts_with("learn/linear/svm/")) return file.starts_with("learn/linear/svm/");
  if (layer == "analysis" && (header_layer == "learn" || header_layer == "run")) return false;
  const auto* included_layer = std::ranges::find(kLayers, header_layer);
  return included_layer == kLayers.end() || included_layer <= std::ranges::find(kLayers, layer);
}

BOOST_AUTO_TEST_CASE(the_rule_rejects_each_kind_of_reverse_dependency) {
  BOOST_TEST(is_allowed_include("learn/linear/svm/svm.cpp", "learn/linear/matrix.hpp"));
  BOOST_TEST(!is_allowed_include("learn/linear/fit.cpp", "learn/linear/svm/problem.hpp"));
  BOOST_TEST(!is_allowed_include("metric/metric.cpp", "feature/dataset.hpp"));
  BOOST_TEST(!is_allowed_include("model_io/model_file.cpp", "store/results.hpp"));
  BOOST_TEST(!is_allowed_include("analysis/report.cpp", "learn/learner.hpp"));
  BOOST_TEST(!is_allowed_include("cli/run.cpp", "mpi.h"));
  BOOST_TEST(!is_allowed_include("model_io/model_file.cpp", "hdf5.h"));
}

BOOST_AUTO_TEST_CASE(code_includes_only_from_the_layers_before_it) {
  constexpr std::string_view kInclude = "#include ";
  const std::filesystem::path root = get_source_directory();
  for (const auto& [directory, base] :
       {std::pair{root / "src", root / "src"}, {root / "analysis", root}}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(directory)) {
      if (!entry.is_regular_file()) continue;
      const std::string file = entry.path().lexically_relative(base);
      BOOST_CHECK_MESSAGE(std::ranges::contains(kLayers, file.substr(0, file.find('/'))),
                          file << " is in no layer");
      const std::string text = read_file(entry.path());
      for (const std::string_view line : split(text, '\n')) {
        if (!line.starts_with(kInclude)) continue;
        const std::string_view header = line.substr(kInclude.size() + 1);
        BOOST_CHECK_MESSAGE(is_allowed_include(file, header.substr(0, header.find_first_of("\">"))),
                            file << ": " << line);
      }
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
