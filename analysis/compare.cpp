#include <format>

#include "analysis/document/formatting.hpp"
#include "analysis/report.hpp"
#include "analysis/sections/comparison_rows.hpp"
#include "analysis/sections/task_report.hpp"
#include "core/error.hpp"

namespace foldgrid::analysis {
namespace {

const Entry& find_complete_config(const TaskView& task, const std::string& selector) {
  const Entry& entry = task.find_config(selector);
  if (entry.has_every_prediction()) return entry;
  const char* hint = "run the grid again";
  if (entry.is_imported()) hint = "import its predictions for every repeat";
  if (entry.get_origin() == ConfigOrigin::kEarlierGrid) {
    hint = "restore the config in the grid and run the grid again";
  }
  const CellStateCounts& cells = entry.cell_counts;
  throw InputError(std::format("{} is incomplete: of its {}, {} missing and {} failed; {}{}",
                               entry.get_name(), format_count(cells.get_total(), "cell"),
                               cells.missing_count, cells.failed_count, hint,
                               cells.failed_count > 0 ? " with --retry-failed" : ""));
}

std::vector<Field> make_comparison_metadata(const Pair& pair, const Family& family) {
  const Comparison& comparison = family.comparisons.front();
  Row row{{{"task", "", {pair.task->get_name()}},
           {"a", "", {pair.a->get_name()}},
           {"b", "", {pair.b->get_name()}},
           {"metric", "", {pair.task->get_metric().key}},
           {"a_score", "", {Fraction{pair.a->score}}},
           {"b_score", "", {Fraction{pair.b->score}}},
           {"n", "", {comparison.agreement.get_total()}},
           {"both", "", {comparison.agreement.both_correct}},
           {"neither", "", {comparison.agreement.both_incorrect}}}};
  add_comparison(row, &comparison, family);
  std::erase_if(row.fields, [](const Field& field) {
    return field.key == "family_size" || field.key == "p_adjusted";
  });
  return row.fields;
}

ReportTable make_scores_table(const Pair& pair) {
  ReportTable table{"scores", "Scores", "In percent."};
  for (const auto& [letter, entry] : {std::pair("A", pair.a), {"B", pair.b}}) {
    Row row{{{"side", "Side", {letter}}, make_config_field(*entry)}};
    row.fields.append_range(make_metric_fields(*pair.task, *entry));
    table.rows.push_back(std::move(row));
  }
  return table;
}

ReportTable make_agreement_table(const Comparison& comparison) {
  ReportTable table{"agreement", "Who is right"};
  if (comparison.set->get_repeat_count() > 1) table.caption = "In the first repeat.";
  const auto add_row = [&](const char* name, std::uint64_t correct_count,
                           std::uint64_t incorrect_count) {
    table.add_row({{"a", "Instances", {name}},
                   {"b_right", "B right", {correct_count}},
                   {"b_wrong", "B wrong", {incorrect_count}}});
  };
  add_row("A right", comparison.agreement.both_correct, comparison.agreement.a_only);
  add_row("A wrong", comparison.agreement.b_only, comparison.agreement.both_incorrect);
  if (comparison.constant_score) {
    table.notes.emplace_back("The best constant label replaces majority here, as in the tests.");
  }
  return table;
}

ReportTable make_tests_table(const Family& family) {
  const Comparison& comparison = family.comparisons.front();
  ReportTable table{"tests", "Tests"};
  const auto add_test_row = [&](const std::string& name, PValue p, bool is_decisive) {
    const Style style = is_decisive ? Style::kBold : Style::kNormal;
    table.add_row({{"test", "Test", {capitalize(name), style}},
                   {"p", "p", {p, style}},
                   {"role", "Role", {is_decisive ? "decides" : "for reference", Style::kMuted}}});
  };
  const auto describe_result = [&](const TestResult& result, CvCorrection correction) {
    const TestSet& set = *comparison.set;
    if (result.test != "group-t") {
      return describe_tests({&comparison.set, 1}, family.options.mcnemar, correction);
    }
    return std::format("Student's t-test on {}{}", format_count(set.units.size(), "group"),
                       uses_repeat_mean(set, correction) ? ", averaged over the repeats" : "");
  };
  const std::string test = describe_result(comparison.result, family.options.cv_correction);
  const bool is_corrected = comparison.variance_factor > 1;
  if (is_corrected) add_test_row(test + ", corrected for cross-validation", comparison.p, true);
  add_test_row(test, comparison.result.p, !is_corrected);
  if (const std::optional<TestResult>& fold_test = comparison.fold_test) {
    add_test_row(describe_result(*fold_test, CvCorrection::kNone), fold_test->p, false);
  }
  for (const McnemarForm& form : kMcnemarForms) {
    if (comparison.get_unadjusted_result().test == std::format("mcnemar-{}", form.name)) continue;
    add_test_row(std::format("{} McNemar test", form.name), form.run(comparison.agreement), false);
  }
  if (comparison.wilcoxon_p)
    add_test_row("Wilcoxon signed-rank test", *comparison.wilcoxon_p, false);
  describe_family(table, family, {"first config", "the second"});
  return table;
}

std::vector<Finding> make_comparison_findings(const Pair& pair, const Family& family) {
  const Comparison& comparison = family.comparisons.front();
  const TaskView& task = *pair.task;
  std::vector<Finding> findings = list_data_warnings(task, {pair.a, pair.b});
  findings.emplace_back().sentence = {
      "A, ", Code{pair.a->get_name()},
      std::format(", is {} B, ", format_verdict_phrase(comparison)), Code{pair.b->get_name()},
      std::format(": {} points of {}, approximate 95% interval {}, p = {}.{}",
                  format_points(comparison.difference), task.get_metric().name,
                  format_points(comparison.interval), format_p_value(comparison.p),
                  format_baseline_notes(comparison) + format_claims(family))};
  for (const Entry* entry : {pair.a, pair.b}) {
    if (entry->is_complete()) continue;
    const std::string cell_count_text =
        format_count(entry->cell_counts.unconverged_count, "unconverged cell");
    findings.push_back(
        make_warning({Code{entry->get_name()},
                      std::format(" has {}, so its predictions are not those of its optimum.",
                                  cell_count_text)}));
  }
  const Entries& ranking = task.get_ranking();
  if (ranking.size() > 2 && comparison.adjusted_p.is_significant()) {
    const bool has_baseline = pair.a->is_baseline() != pair.b->is_baseline();
    const std::uint64_t pair_count = has_baseline
                                         ? std::max<std::uint64_t>(count_baseline_pairs(ranking), 1)
                                         : count_pairs(ranking.size());
    findings.push_back(
        {"",
         {std::format("That holds for a pair chosen in advance. If either was picked for its score "
                      "from the {}, correct over {}, which makes p = {}.",
                      format_count(ranking.size(), "config"), format_count(pair_count, "pair"),
                      format_p_value(comparison.p.multiply(static_cast<double>(pair_count))))}});
  }
  return findings;
}

}  // namespace

ReportDocument make_comparison(const Results& results, const std::string& a, const std::string& b,
                               const ReportOptions& options) {
  const TaskView task(results, find_task_index(results, options.task), options.metric, "");
  const Pair pair{&task, &find_complete_config(task, a), &find_complete_config(task, b)};
  const Family family = test_family({{pair}}, options.family);
  const Comparison& comparison = family.comparisons.front();

  const std::vector<Field> metadata = make_comparison_metadata(pair, family);
  const ReportTable metadata_table{
      .id = "comparison", .rows = {{metadata}}, .audience = Audience::kMachine};
  Section section{.task = task.get_name(),
                  .blocks = {metadata_table, make_scores_table(pair),
                             make_agreement_table(comparison), make_tests_table(family)}};
  add_disagreements(pair, options.top, section);
  return {"Two configs on task " + task.get_name(),
          describe_test_set(task.get_test_set()),
          metadata,
          make_comparison_findings(pair, family),
          {section}};
}

}  // namespace foldgrid::analysis
