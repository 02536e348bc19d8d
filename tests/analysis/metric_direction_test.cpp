#include <format>

#include "analysis/document/presentation.hpp"
#include "analysis/render/svg.hpp"
#include "analysis/sections/comparison_rows.hpp"
#include "analysis/sections/task_report.hpp"
#include "store/import/import.hpp"
#include "tests/analysis/synthetic.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(metric_direction_test)
using namespace analysis;

double compute_error_rate(const Scores& scores) { return 1 - scores.get_accuracy(); }

const Metric kErrorRate{"error_rate", "error rate", Metric::Direction::kLowerIsBetter,
                        compute_error_rate, Metric::Resampling::kLabelCounts};

/// Eight tasks of 100 instances, on each of which the configs a, b and c make 40, 10 and 70 errors.
Results import_three_configs(const ScratchDirectory& scratch) {
  std::string table = "task\tconfig\tid\tgold\tpredicted\n";
  for (int task = 0; task < 8; ++task) {
    for (const auto& [config, error_count] : {std::pair('a', 40), {'b', 10}, {'c', 70}}) {
      for (int i = 0; i < 100; ++i) {
        table += std::format("t{}\t{}\ti{}\t{}\t{}\n", task, config, i, "xy"[i % 2],
                             "xy"[(i < error_count ? i + 1 : i) % 2]);
      }
    }
  }
  ImportRequest request{scratch.get_path() / "results.h5", scratch.write_file("input.tsv", table)};
  request.unescape = [](std::string_view text) { return std::string(text); };
  Notices notices;
  import_predictions(request, notices);
  return Results(request.results_path);
}

struct ErrorRateFixture {
  ScratchDirectory scratch;
  Results results = import_three_configs(scratch);
  ReportOptions options;
  std::vector<TaskReport> reports;

  ErrorRateFixture() {
    for (std::uint32_t i = 0; i < results.get_tasks().size(); ++i) {
      reports.emplace_back(std::make_unique<const TaskView>(results, i, kErrorRate, ""), &options);
    }
  }
};

/// The cells with `key` in the first table of `section`, each followed by a semicolon.
std::string format_column(const Section& section, std::string_view key) {
  std::string text;
  for (const Row& row : std::get<ReportTable>(section.blocks.at(0)).rows) {
    for (const Field& field : row.fields) {
      if (field.key == key) text += to_text(field.cell.value) + ';';
    }
  }
  return text;
}

BOOST_FIXTURE_TEST_CASE(leaderboard_ranks_the_lowest_score_first, ErrorRateFixture) {
  add_leaderboard(reports[0]);
  const Section& section = reports[0].section;
  BOOST_TEST(format_column(section, "config") == "b;a;c;");
  BOOST_TEST(format_column(section, "rank") == "1;2;3;");
  BOOST_TEST(format_column(section, "error_rate") == "10.00;40.00;70.00;");
  BOOST_TEST(format_column(section, "difference") == ";+30.00;+60.00;");
  BOOST_TEST(format_column(section, "verdict") == "best;worse;worse;");
  BOOST_CHECK_SMALL(reports[0].task->estimate_best_score() - 0.1, 0.02);
}

BOOST_FIXTURE_TEST_CASE(lower_scores_win_across_tasks, ErrorRateFixture) {
  Section section;
  add_cross_task_table(reports, section);
  BOOST_TEST(format_column(section, "config") == "b;a;c;");
  BOOST_TEST(format_column(section, "tasks_won") == ";0;0;");
  BOOST_TEST(format_column(section, "tasks_lost") == ";8;8;");
  BOOST_TEST(format_column(section, "verdict") == ";worse;worse;");
}

BOOST_FIXTURE_TEST_CASE(paper_table_tests_against_the_lowest_score, ErrorRateFixture) {
  options.rows = "config";
  const Section section = make_paper_sections(std::span(reports).first(1)).at(0);
  BOOST_TEST(format_column(section, "error_rate") == "40.00 (+30.00*);10.00;70.00 (+60.00*);");
  const Row& first_row = std::get<ReportTable>(section.blocks[0]).rows[0];
  BOOST_TEST((first_row.fields[1].cell.style == Style::kNegative));
}

BOOST_FIXTURE_TEST_CASE(forest_plot_marks_a_negative_difference_as_better, ErrorRateFixture) {
  const TaskView& task = *reports[0].task;
  const Pair pair{&task, &task.find_config("b"), &task.find_config("a")};
  const Comparison comparison = test_family({{pair}}, {}).comparisons.at(0);
  BOOST_TEST(comparison.interval.high < 0);
  BOOST_TEST(format_verdict(comparison) == "better");
  ForestPlot plot;
  plot.lines.emplace_back("b", make_contrast(comparison));
  BOOST_TEST(contains_substrings(render_svg(plot), {"estimate good"}));
}

BOOST_AUTO_TEST_CASE(generic_resampling_equals_the_vectorized_macro_f1) {
  Random random{1};
  const std::vector<LabelId> gold = draw_labels(random, 60, 12);
  const SyntheticTask task(gold, 12);
  const Predictions a{draw_predictions(random, gold, 12, 0.8)};
  const Predictions b{draw_predictions(random, gold, 12, 0.6)};
  const auto compute_statistics = [&](const std::string& key) {
    Metric metric = find_metric(task.instances, "macro_f1", "");
    metric.key = key;
    const TestSet set(task.instances, task.folds, metric);
    const Interval interval =
        set.get_bootstrap().compute_interval(Outcomes(set, a).compute_sums(set.get_blocks()),
                                             Outcomes(set, b).compute_sums(set.get_blocks()));
    const PValue p = select_test(set).run(set, {set, a}, {set, b}, {}).p;
    return std::array{interval.low, interval.high, p.log};
  };
  BOOST_TEST((compute_statistics("macro_f1") == compute_statistics("generic")));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
