#pragma once

#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>

#include "tests/support/scratch.hpp"

namespace foldgrid::test {

/// A directory in which the example grid has run into `r.h5`.
struct ExampleResults : ScratchDirectory {
  ExampleResults() { capture_output("foldgrid run $SOURCE/grids/example.toml -o r.h5"); }
};

/// Labels, groups and names of systems that would be markup or a formula in some format.
struct MarkupResults : ScratchDirectory {
  MarkupResults() {
    const std::vector<std::string> labels{
        "<b>", "a_b%", "=1+1", "名詞", "[x]&#${~^}\\", "</script><img src=x>", "a,\"q\"", "*é--"};
    std::string table = "config\tid\tgroup\tgold\tpredicted\n";
    std::size_t error_period = 2;
    for (const char* system : {"<i>one", "two_%", "@three"}) {
      for (std::size_t i = 0; i < 160; ++i) {
        const std::size_t predicted_index = i % error_period == 0 ? i / 8 : i;
        table += system + ("\t+" + std::to_string(i)) + "\t<" + std::to_string(i / 3) + '\t' +
                 labels[i % 8] + '\t' + labels[predicted_index % 8] + '\n';
      }
      error_period += 3;
    }
    write_file("p.tsv", table);
    capture_output("foldgrid import r.h5 p.tsv");
  }
};

inline nlohmann::json run_for_json(const ScratchDirectory& scratch, const std::string& arguments) {
  return nlohmann::json::parse(scratch.capture_output("foldgrid " + arguments + " --format json"));
}

/// The first table with that id.
inline nlohmann::json find_table(const nlohmann::json& document, const std::string& id) {
  for (const nlohmann::json& table : document.at("tables")) {
    if (table.at("id") == id) return table;
  }
  throw std::runtime_error("no table " + id);
}

}  // namespace foldgrid::test
