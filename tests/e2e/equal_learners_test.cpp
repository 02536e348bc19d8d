
#include <format>
#include <functional>

#include "core/random.hpp"
#include "tests/analysis/simulation.hpp"
#include "tests/e2e/report_support.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(equal_learners_test)

/// How the simulated tables are divided into folds.
struct FoldDesign {
  std::string_view name;
  /// 0 for leave-one-out.
  std::size_t fold_count = 10;
  std::size_t repeat_count = 1;
  /// 0 without groups.
  std::size_t group_count = 0;
  /// Before FOLDGRID_SIMULATION_SCALE.
  std::size_t run_count = 50;
};

/// The features `a` and `b` of a simulated table. Each has 2 x `values_per_label` values, and takes
/// one of its label's with the given probability.
struct Population {
  std::size_t row_count = 0;
  std::size_t values_per_label = 0;
  double accuracy_a = 0;
  double accuracy_b = 0;
};

/// With so few rows to a value, shared training data matters most.
constexpr Population kEqualFeatures{300, 20, 0.75, 0.75};
constexpr Population kUnequalFeatures{400, 1, 0.8, 0.62};

/// In each group, each feature's accuracy is shifted by a uniform draw from [-0.1, 0.1].
std::string draw_table(Random& random, const Population& population, std::size_t group_count) {
  std::vector<double> accuracy_shifts(2 * std::max<std::size_t>(group_count, 1));
  if (group_count > 0)
    std::ranges::generate(accuracy_shifts, [&] { return 0.2 * random.draw_uniform() - 0.1; });
  std::string table = group_count > 0 ? "subject\ta\tb\tlabel\n" : "a\tb\tlabel\n";
  for (std::size_t row = 0; row < population.row_count; ++row) {
    const std::size_t group = group_count > 0 ? row % group_count : 0;
    const bool label = random.draw_uniform() < 0.5;
    const auto draw_value = [&](double accuracy) {
      const bool is_upper_half = (random.draw_uniform() < accuracy) == label;
      return random.draw_index(population.values_per_label) +
             (is_upper_half ? population.values_per_label : 0);
    };
    if (group_count > 0) table += std::format("s{}\t", group);
    table += std::format("v{}\t", draw_value(population.accuracy_a + accuracy_shifts[2 * group]));
    table +=
        std::format("v{}\t", draw_value(population.accuracy_b + accuracy_shifts[2 * group + 1]));
    table += label ? "yes\n" : "no\n";
  }
  return table;
}

/// Runs both learners on `a` alone and on `b` alone, with one task per simulated table.
void run_simulation(const ScratchDirectory& scratch, const FoldDesign& design,
                    const Population& population, std::size_t task_count, Random& random) {
  std::string grid = std::format(R"([features]
a = "a"
b = "b"
[[model]]
learner = "decision-list"
[[model]]
learner = "svm"
[ablation]
mode = ["only-one"]
[folds]
k = {}
repeats = {}
)",
                                 design.fold_count > 0 ? design.fold_count : population.row_count,
                                 design.repeat_count);
  for (std::size_t task = 0; task < task_count; ++task) {
    scratch.write_file(std::format("{}.tsv", task),
                       draw_table(random, population, design.group_count));
    grid += std::format("[[task]]\nname = 't{0}'\ntrain = '{0}.tsv'\nlabel = 'label'\n{1}", task,
                        design.group_count > 0 ? "group = 'subject'\n" : "");
  }
  scratch.write_file("g.toml", grid);
  scratch.capture_output("foldgrid run g.toml -o r.h5");
}

void run_simulation(const ScratchDirectory& scratch, const FoldDesign& design,
                    const Population& population) {
  Random random{design.fold_count, design.repeat_count, design.group_count, population.row_count};
  run_simulation(scratch, design, population, get_run_count(design.run_count), random);
}

/// Per task, the test of `learner` on `a` against `learner` on `b`.
nlohmann::json get_comparisons(const ScratchDirectory& scratch, std::string_view learner) {
  const nlohmann::json report = run_for_json(
      scratch, std::format("report r.h5 --select {0},features=only:a --baseline "
                           "{0},features=only:b --rows task --table paper-tests --top 0",
                           learner));
  return find_table(report, "paper-tests").at("rows");
}

double get_finding_rate(const nlohmann::json& rows, std::string_view name,
                        const std::function<bool(const nlohmann::json&)>& is_finding) {
  return report_finding_rate(name, std::ranges::count_if(rows, is_finding), rows.size());
}

constexpr std::array<FoldDesign, 10> kDesigns{
    {{.name = "5 folds", .fold_count = 5},
     {.name = "10 folds"},
     {.name = "leave-one-out", .fold_count = 0, .run_count = 10},
     {.name = "10 folds of 100 groups", .group_count = 100},
     {.name = "10 folds of 20 groups", .group_count = 20},
     {.name = "5 repeats of 2 folds", .fold_count = 2, .repeat_count = 5, .run_count = 20},
     {.name = "2 repeats of 3 folds", .fold_count = 3, .repeat_count = 2, .run_count = 20},
     {.name = "2 repeats of 5 folds", .fold_count = 5, .repeat_count = 2},
     {.name = "2 repeats of 5 folds of 100 groups",
      .fold_count = 5,
      .repeat_count = 2,
      .group_count = 100,
      .run_count = 20},
     {.name = "5 repeats of 10 folds", .repeat_count = 5, .run_count = 25}}};
constexpr std::array<std::string_view, 2> kLearners{"decision-list", "svm"};

BOOST_AUTO_TEST_CASE(equal_features_differ_in_at_most_5_percent_of_runs) {
  // A design has few runs in the short form, so the bound on all of them together is the tight one.
  std::array<double, kLearners.size()> finding_counts{};
  std::size_t total_run_count = 0;
  for (const FoldDesign& design : kDesigns) {
    const ScratchDirectory scratch;
    run_simulation(scratch, design, kEqualFeatures);
    const std::size_t run_count = get_run_count(design.run_count);
    total_run_count += run_count;
    for (std::size_t learner = 0; learner < kLearners.size(); ++learner) {
      const nlohmann::json rows = get_comparisons(scratch, kLearners[learner]);
      BOOST_REQUIRE(rows.size() == run_count);
      const std::string name = std::format("equal, {}, {}", kLearners[learner], design.name);
      get_finding_rate(rows, name + ", unadjusted",
                       [](const nlohmann::json& row) { return row.at("p_unadjusted") < 0.05; });
      const double rate = get_finding_rate(
          rows, name, [](const nlohmann::json& row) { return row.at("p") < 0.05; });
      BOOST_TEST(rate < get_max_rate(run_count), name);
      finding_counts[learner] += rate * static_cast<double>(run_count);
    }
  }
  for (const double finding_count : finding_counts) {
    BOOST_TEST(finding_count / static_cast<double>(total_run_count) <
               get_max_rate(total_run_count));
  }
}

/// With 8 groups, Student's t decides a single comparison that the sign-flip test finds.
BOOST_AUTO_TEST_CASE(equal_features_on_few_groups) {
  const FoldDesign design{.name = "8 groups", .fold_count = 8, .group_count = 8, .run_count = 10};
  Random random{design.group_count};
  std::array<std::size_t, kLearners.size()> finding_counts{};
  // Each `compare` opens the entire results file, so a larger simulation takes more files.
  for (std::size_t file = 0; file < get_run_count(1); ++file) {
    const ScratchDirectory scratch;
    run_simulation(scratch, design, kEqualFeatures, design.run_count, random);
    for (std::size_t task = 0; task < design.run_count; ++task) {
      for (std::size_t learner = 0; learner < kLearners.size(); ++learner) {
        const nlohmann::json result = run_for_json(
            scratch, std::format("compare r.h5 {0},features=only:a {0},features=only:b --task t{1}",
                                 kLearners[learner], task));
        finding_counts[learner] += result.at("verdict") == "too few groups to test" ? 0 : 1;
      }
    }
  }
  const std::size_t run_count = get_run_count(design.run_count);
  for (std::size_t learner = 0; learner < kLearners.size(); ++learner) {
    const std::string name = std::format("equal, {}, {}", kLearners[learner], design.name);
    BOOST_TEST(
        report_finding_rate(name, finding_counts[learner], run_count) < get_max_rate(run_count),
        name);
  }
}

BOOST_AUTO_TEST_CASE(a_better_feature_wins_in_at_least_90_percent_of_runs) {
  for (const FoldDesign& design : kDesigns) {
    const ScratchDirectory scratch;
    run_simulation(scratch, design, kUnequalFeatures);
    for (const std::string_view learner : kLearners) {
      const nlohmann::json rows = get_comparisons(scratch, learner);
      BOOST_REQUIRE(rows.size() == get_run_count(design.run_count));
      const std::string name = std::format("unequal, {}, {}", learner, design.name);
      const double rate = get_finding_rate(rows, name, [](const nlohmann::json& row) {
        return row.at("p") < 0.05 && row.at("difference") > 0;
      });
      BOOST_TEST(rate >= 0.9, name);
      const auto is_contradicted = [](const nlohmann::json& row) {
        return row.at("p") < 0.05 && row.at("ci_low") <= 0;
      };
      BOOST_TEST(std::ranges::none_of(rows, is_contradicted), name);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
