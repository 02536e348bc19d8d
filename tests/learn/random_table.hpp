#pragma once

#include <format>
#include <string>
#include <vector>

#include "core/random.hpp"
#include "feature/features.hpp"
#include "tests/task/loading.hpp"

namespace foldgrid::test {

/// A fixture: a seeded numeric table with outliers, ties and missing values, and fitted types.
struct RandomTable : TaskFixture {
  static constexpr std::string_view kHeader = "x,y,list,word,site,label\n";

  std::vector<std::string> lines;
  std::vector<TypeSpec> types{{"a", {"bins(x, 4)"}},
                              {"b", {"bins(words(list), 3)", "prefix(bins(y, 5), 2) & word"}},
                              {"c", {"word"}},
                              {"d", {"number(x)", "number(y)"}},
                              {"e", {"number(y) & word", "number(x) & number(y)", "site"}}};

  Task load_random_table(std::uint64_t seed, std::size_t row_count, std::size_t label_count) {
    Random random{seed};
    lines.clear();
    std::string text(kHeader);
    for (std::size_t row = 0; row < row_count; ++row) {
      const std::size_t label = random.draw_index(label_count);
      const double x =
          (static_cast<double>(label) + 2 * random.draw_uniform()) * (row == 3 ? 9 : 1);
      const std::string y =
          random.draw_index(12) == 0 ? "NA" : std::to_string(random.draw_index(9 + label));
      const std::string list =
          std::format("{} {}", random.draw_index(30), random.draw_index(20 + 9 * label));
      const std::size_t word = random.draw_index(random.draw_index(40) + 1) + label;
      text += lines.emplace_back(
          std::format("{},{},{},w{},s{},L{}\n", x, y, list, word, random.draw_index(2), label));
    }
    spec.test.clear();
    return load(text);
  }

  Dataset extract_dataset(const Task& task, const FeatureOptions& options = {}) {
    return extract_features(task, types, options, notices).dataset;
  }
};

}  // namespace foldgrid::test
