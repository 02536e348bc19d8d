
#include <algorithm>
#include <format>

#include "core/random.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(determinism_test)

/// Five noisy labels over sparse evidence, so that many predictions hang on a tie or a last digit.
struct NoisyGrid {
  NoisyGrid() {
    Random random{11};
    std::string table = "label,a,b,c,x\n";
    for (int row = 0; row < 1500; ++row) {
      const std::size_t label = random.draw_index(5);
      table += std::format("y{}", label);
      for (const std::size_t value_count : {12, 90, 700, 40}) {
        table += std::format(",{}", random.draw_index(value_count) + label * value_count / 8);
      }
      table += '\n';
    }
    scratch.write_file("data.csv", table);
  }

  /// Runs `models` into a new file, and returns the predictions that `terms` select.
  std::string get_predictions(const std::string& run_command, const std::string& models,
                              const std::string& terms = "") const {
    scratch.write_file("g.toml", R"toml(
      [[task]]
      name = "noisy"
      train = "data.csv"
      label = "label"
      [features]
      a = "a"
      b = "b"
      c = "c"
      ax = "a & bins(x, 4)"
      [folds]
      k = 4
      repeats = 2
    )toml" + models);
    scratch.capture_output(std::format("rm -f r.h5; {} g.toml -o r.h5", run_command));
    return select_predictions(terms);
  }

  [[nodiscard]] std::string select_predictions(const std::string& terms) const {
    return scratch.capture_output(
        std::format("foldgrid export r.h5 predictions --select '{}'", terms));
  }

  ScratchDirectory scratch;
  std::string single_thread_command = "foldgrid run --threads 1";
  std::string sweep_toml = R"(
    [ablation]
    mode = ["drop-one"]
    [[model]]
    learner = "decision-list"
    ordering = ["likelihood", "probability", "type"]
    alpha = [0.1, 0.5]
    train_share = [0.5, 1]
    [[model]]
    learner = "svm"
    c = [0.01, 0.1, 1]
    loss = ["squared-hinge", "hinge"]
  )";
};

BOOST_FIXTURE_TEST_CASE(ranks_and_threads_change_no_prediction, NoisyGrid) {
  const std::string expected = get_predictions(single_thread_command, sweep_toml);
  BOOST_TEST(std::ranges::count(expected, '\n') == 1 + (1 + 18 * 5) * 2 * 1500);
  for (const char* run_command :
       {"foldgrid run --threads 3", "mpirun -np 3 --bind-to none foldgrid run --threads 2"}) {
    BOOST_TEST((get_predictions(run_command, sweep_toml) == expected), run_command);
  }
}

BOOST_FIXTURE_TEST_CASE(a_config_that_runs_alone_predicts_as_in_a_sweep, NoisyGrid) {
  const std::vector<std::pair<std::string, std::string>> configs{
      {"svm,c=1,loss=squared-hinge", "learner = 'svm'\nc = 1\n"},
      {"svm,c=0.1,loss=hinge", "learner = 'svm'\nc = 0.1\nloss = 'hinge'\n"},
      {"alpha=0.5,ordering=type,train_share=1",
       "learner = 'decision-list'\nordering = 'type'\nalpha = 0.5\n"},
      {"alpha=0.1,ordering=likelihood,train_share=0.5",
       "learner = 'decision-list'\nordering = 'likelihood'\nalpha = 0.1\ntrain_share = 0.5\n"}};
  get_predictions(single_thread_command, sweep_toml, "majority");
  std::vector<std::string> sweep_predictions(configs.size());
  std::ranges::transform(configs, sweep_predictions.begin(), [&](const auto& config) {
    return select_predictions(config.first + ",features=all");
  });
  for (std::size_t i = 0; i < configs.size(); ++i) {
    const auto& [terms, model] = configs[i];
    BOOST_TEST(std::ranges::count(sweep_predictions[i], '\n') == 1 + 2 * 1500);
    BOOST_TEST(
        (get_predictions("foldgrid run", "[[model]]\n" + model, terms) == sweep_predictions[i]),
        terms);
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
