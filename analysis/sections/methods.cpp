#include <format>
#include <set>

#include "analysis/sections/comparison_rows.hpp"
#include "analysis/sections/task_report.hpp"
#include "core/text.hpp"

namespace foldgrid::analysis {
namespace {

constexpr std::size_t kMaxMethods = 12;
/// With more methods than this, each is compared only with the baselines and the first learner.
constexpr std::size_t kMaxAllPairsMethods = 4;

struct Methods {
  /// The best config with all features of each method, baselines first.
  Entries best_entries;
  /// The number of configs from which `best_entries` was selected.
  std::size_t candidate_count = 0;
  /// The number of methods, displayed or not.
  std::size_t total_count = 0;
};

Methods find_methods(const Entries& ranking) {
  Methods methods;
  std::set<std::string> method_names;
  for (const Entry* entry : ranking) {
    if (entry->is_ablation()) continue;
    ++methods.candidate_count;
    if (!method_names.insert(entry->get_method()).second) continue;
    if (methods.best_entries.size() < kMaxMethods || entry->get_name() == "majority") {
      methods.best_entries.push_back(entry);
    }
  }
  methods.total_count = method_names.size();
  std::ranges::sort(methods.best_entries, {}, [](const Entry* entry) {
    return std::tuple(!entry->is_baseline(), entry->get_learner(),
                      entry->get_parameter("ordering") != "likelihood", entry->get_method());
  });
  return methods;
}

ReportTable make_method_table(const TaskView& task, const Methods& methods) {
  ReportTable table{
      "methods", "Methods",
      "Each method's best config with all features, in percent. Coverage is the fraction of "
      "instances that evidence decided, rather than a default."};
  for (const Entry* entry : methods.best_entries) {
    Row& row =
        table.add_row({{"method", "Method", {entry->get_method()}}, make_config_field(*entry)});
    row.fields.append_range(make_metric_fields(task, *entry));
  }
  if (methods.total_count > methods.best_entries.size()) {
    table.notes.push_back(std::format("This is {} of {}; --select gives others.",
                                      methods.best_entries.size(),
                                      format_count(methods.total_count, "method")));
  }
  return table;
}

FamilyPlan plan_method_pairs(const TaskView& task, const Methods& methods) {
  const Entries& best_entries = methods.best_entries;
  const auto first_learner = std::ranges::find_if_not(best_entries, &Entry::is_baseline);
  FamilyPlan plan{.size = count_pairs(methods.candidate_count)};
  for (auto b = best_entries.begin(); b != best_entries.end(); ++b) {
    if (b > first_learner && best_entries.size() > kMaxAllPairsMethods) break;
    for (auto a = std::max(b + 1, first_learner); a != best_entries.end(); ++a) {
      plan.pairs.push_back({&task, *a, *b});
    }
  }
  return plan;
}

}  // namespace

void add_methods(TaskReport& report) {
  const Methods methods = find_methods(report.task->get_ranking());
  if (methods.best_entries.empty()) return;
  report.section.blocks.emplace_back(make_method_table(*report.task, methods));

  const FamilyPlan plan = plan_method_pairs(*report.task, methods);
  if (plan.pairs.empty()) return;
  const Family family = test_family(plan, report.options->family);
  ReportTable table{"method-pairs", "Methods compared"};
  for (const auto [pair, comparison] : std::views::zip(plan.pairs, family.comparisons)) {
    Row& row = table.add_row({{"config", "", {Code{pair.a->get_name()}}},
                              {"against", "", {Code{pair.b->get_name()}}},
                              {"", "Method", {pair.a->get_method()}},
                              {"", "Against", {pair.b->get_method()}}});
    add_comparison(row, &comparison, family, true);
  }
  describe_family(table, family, {"pair", "", describe_all_pairs(methods.candidate_count)});
  table.notes.emplace_back(kGainedAndLostNote);
  report.section.blocks.emplace_back(std::move(table));
}

}  // namespace foldgrid::analysis
