#include <algorithm>
#include <cmath>
#include <format>
#include <print>
#include <ranges>

#include "cli/explanation.hpp"
#include "cli/tsv.hpp"

namespace foldgrid {
namespace {

void print_rule_header(const ExplainScope& scope) {
  scope.print_header(std::format("rank\ttype\ttemplate\tvalue\tlabel\thits\ttotal\tscore\ttier{}",
                                 scope.type_precisions.empty() ? "" : "\ttype_precision"));
}

void print_rule(const ExplainScope& scope, std::size_t rank, const Rule& rule, PartId part) {
  std::string cells = std::format("{}\t{}\t{}\t{}\t{}\t{:.6g}\t{}", rank,
                                  scope.format_evidence_cells(rule.type, rule.evidence),
                                  escape_tsv(scope.get_label_name(rule.label)), rule.hit_count,
                                  rule.total_count, rule.score, rule.tier + 1);
  if (!scope.type_precisions.empty()) {
    cells += std::format("\t{:.6g}", scope.type_precisions[to_index(rule.type)]);
  }
  scope.print_row(part, cells);
}

void print_default_rule(const ExplainScope& scope, std::size_t rank, const ListModel& list,
                        PartId part) {
  const Rule& rule = list.defaults[to_index(part)];
  scope.print_row(part, std::format("{}\t(default)\t\t\t{}\t{}\t{}\t{}\t{}", rank,
                                    escape_tsv(scope.get_label_name(rule.label)), rule.hit_count,
                                    rule.total_count,
                                    std::isnan(rule.score) ? "" : std::format("{:.6g}", rule.score),
                                    scope.type_precisions.empty() ? "" : "\t"));
}

/// The result is indexed by PartId, and keeps the order of `list`.
std::vector<std::vector<const Rule*>> group_rules_by_part(const ListModel& list,
                                                          const ExplainScope& scope) {
  std::vector<std::vector<const Rule*>> lists(list.defaults.size());
  for (const Rule& rule : list.rules) {
    const PartId part =
        lists.size() == 1 ? PartId{} : scope.get_evidence_name(rule.type, rule.evidence).part;
    lists[to_index(part)].push_back(&rule);
  }
  return lists;
}

}  // namespace

void explain_model(const ListModel& list, const ExplainScope& scope) {
  print_rule_header(scope);
  const auto lists = group_rules_by_part(list, scope);
  for (std::uint32_t part = 0; part < lists.size(); ++part) {
    if (!scope.includes_part(PartId{part})) continue;
    const std::vector<const Rule*>& rules = lists[part];
    for (std::size_t i = 0; i < rules.size() && (scope.max_rows == 0 || i < scope.max_rows); ++i) {
      print_rule(scope, i + 1, *rules[i], PartId{part});
    }
    print_default_rule(scope, rules.size() + 1, list, PartId{part});
  }
}

void explain_prediction(const ListModel& list, const ExplainScope& scope, std::size_t instance,
                        const Prediction& prediction) {
  const Dataset& dataset = scope.loaded_config.get_dataset();
  const PartId part = dataset.parts[instance];
  const std::vector<const Rule*> rules = group_rules_by_part(list, scope)[to_index(part)];
  if (prediction.rule == nullptr) {
    std::print("No other rule holds, so the default rule decides.\n\n");
  } else {
    std::print("Rule {} of {} decides. These rules hold, in the order of the list:\n\n",
               std::ranges::find(rules, prediction.rule) - rules.begin() + 1, rules.size() + 1);
  }
  print_rule_header(scope);
  std::size_t printed_count = 0;
  for (const auto [index, rule] : std::views::enumerate(rules)) {
    const auto evidence = dataset.types[to_index(rule->type)].rows[instance];
    if (!std::ranges::contains(evidence, rule->evidence)) continue;
    print_rule(scope, index + 1, *rule, part);
    if (++printed_count == scope.max_rows) break;
  }
  print_default_rule(scope, rules.size() + 1, list, part);
}

}  // namespace foldgrid
