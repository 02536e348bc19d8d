#pragma once

#include <string>
#include <vector>

#include "core/random.hpp"
#include "tests/support/scratch.hpp"

namespace foldgrid::test {

/// A grid over 90 generated rows in 3 folds, in pieces that a test edits between runs. As it stands
/// it has the baseline and 2 x 4 configs: 27 cells.
struct SmallSweep {
  SmallSweep() {
    Random random{5};
    std::string table = "id,doc,x,y,z,label\n";
    for (std::size_t i = 0; i < 90; ++i) {
      const std::size_t label = random.draw_index(3);
      table += "r" + std::to_string(i) + ",d" + std::to_string(i / 3);
      for (int column = 0; column < 3; ++column) {
        table += ",v" + std::to_string(label + random.draw_index(3)) +
                 std::to_string(random.draw_index(2));
      }
      table += ",L" + std::to_string(label) + "\n";
    }
    scratch.write_file("data.csv", table);
  }

  static std::string make_task_block(const std::string& name) {
    return "[[task]]\nname = '" + name + "'\ntrain = 'data.csv'\nlabel = 'label'\nid = 'id'\n" +
           "group = 'doc'\n";
  }

  /// Returns what it printed on standard error.
  std::string run_grid(const std::string& file = "r.h5") const {
    scratch.write_file("g.toml", tasks + "[features]\n" + features + "[folds]\nk = 3\n" + folds +
                                     "[[model]]\nlearner = 'decision-list'\n" + model +
                                     "[ablation]\n" + ablation);
    return scratch.capture_output("foldgrid run g.toml --threads 1 -o " + file +
                                  " 2>&1 >/dev/null");
  }

  [[nodiscard]] std::vector<TsvRow> export_metrics(const std::string& arguments = "") const {
    return parse_tsv(scratch.capture_output("foldgrid export r.h5 metrics " + arguments));
  }

  [[nodiscard]] std::string export_predictions(const std::string& file = "r.h5") const {
    return scratch.capture_output("foldgrid export " + file + " predictions");
  }

  [[nodiscard]] std::string list_results_files() const {
    return scratch.capture_output("echo -n r.*");
  }

  ScratchDirectory scratch;
  std::string tasks = make_task_block("t");
  std::string features = "a = 'x'\nb = 'y'\nc = 'z'\n";
  std::string folds;
  std::string model = "alpha = [0.1, 0.5]\n";
  std::string ablation = "mode = ['drop-one']\n";
};

}  // namespace foldgrid::test
