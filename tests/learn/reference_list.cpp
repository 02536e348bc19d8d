#include "tests/learn/reference_list.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <tuple>
#include <unordered_map>

namespace foldgrid::test {
namespace {

using LabelHistogram = std::map<LabelId, int>;

struct ReferenceRule {
  TypeId type{};
  EvidenceId evidence{};
  PartId part{};
  LabelId label{};
  int hit_count = 0;
  int total_count = 0;
  double priority = 0;
  double score = 0;
};

class ReferenceList {
 public:
  ReferenceList(const Dataset& dataset, const Cell& cell)
      : dataset_(dataset),
        config_(*cell.config),
        ordering_(config_.get<std::string>("ordering")),
        alpha_(config_.get<double>("alpha")),
        min_count_(config_.get<double>("min_count")),
        is_by_probability_(ordering_ == "probability" ||
                           (config_.parameters.contains("within") &&
                            config_.get<std::string>("within") == "probability")),
        training_indices_(
            get_training_instances(dataset, cell.split, config_.get<double>("train_share"))),
        part_labels_(dataset.part_count) {
    for (const std::uint32_t i : training_indices_) {
      ++part_labels_[to_index(dataset.parts[i])][dataset.get_label(i)];
      ++labels_[dataset.get_label(i)];
    }
    for (const TypeId type : config_.types) add_rules(type);
    std::ranges::sort(rules_, [&](const auto& a, const auto& b) { return is_ranked_higher(a, b); });
    for (std::size_t index = 0; index < rules_.size(); ++index) {
      rule_indices_[rules_[index].type][rules_[index].evidence] = index;
    }
  }

  CellResult predict(std::span<const std::uint32_t> test_indices) {
    CellResult result{.type_precisions = precisions_};
    for (const std::uint32_t i : test_indices) {
      std::size_t first_index = rules_.size();
      for (const auto& [type, indices] : rule_indices_) {
        for (const EvidenceId evidence : dataset_.types[to_index(type)].rows[i]) {
          const auto entry = indices.find(evidence);
          if (entry != indices.end()) first_index = std::min(first_index, entry->second);
        }
      }
      result.covered_count += first_index < rules_.size() ? 1 : 0;
      result.predictions.push_back(first_index < rules_.size()
                                       ? rules_[first_index].label
                                       : make_default_rule(dataset_.parts[i]).label);
    }
    return result;
  }

 private:
  struct EvidenceCounts {
    PartId part{};
    LabelHistogram labels;
  };
  using EvidenceTable = std::unordered_map<EvidenceId, EvidenceCounts>;

  [[nodiscard]] std::pair<int, LabelId> get_label_rank(PartId part, LabelId label) const {
    return {-part_labels_[to_index(part)].at(label), label};
  }

  [[nodiscard]] bool is_ranked_higher(const ReferenceRule& a, const ReferenceRule& b) const {
    const auto a_key = std::tie(a.priority, a.score, a.hit_count);
    const auto b_key = std::tie(b.priority, b.score, b.hit_count);
    if (a_key != b_key) return a_key > b_key;
    return get_label_rank(a.part, a.label) < get_label_rank(b.part, b.label);
  }

  [[nodiscard]] ReferenceRule make_rule(PartId part, const LabelHistogram& counts) const {
    ReferenceRule rule{.part = part};
    for (const auto& [label, count] : counts) {
      rule.total_count += count;
      if (count == 0 || count < rule.hit_count) continue;
      if (count == rule.hit_count && get_label_rank(part, rule.label) < get_label_rank(part, label))
        continue;
      rule.label = label;
      rule.hit_count = count;
    }
    return rule;
  }

  [[nodiscard]] ReferenceRule make_default_rule(PartId part) const {
    const LabelHistogram& counts = part_labels_[to_index(part)];
    if (!counts.empty()) return make_rule(part, counts);
    return {.label =
                std::ranges::max_element(labels_, {}, &LabelHistogram::value_type::second)->first};
  }

  [[nodiscard]] double compute_ratio(const ReferenceRule& rule) const {
    const double c = rule.hit_count;
    const double n = rule.total_count;
    return is_by_probability_ ? (c + alpha_) / (n + alpha_) : (c + alpha_) / (n - c + alpha_);
  }

  [[nodiscard]] double get_table_value(const std::string& parameter, TypeId type,
                                       double default_value) const {
    const auto& by_type = config_.get<TypeTable>(parameter).by_type;
    const auto entry = by_type.find(dataset_.types[to_index(type)].name);
    return entry == by_type.end() ? default_value : entry->second;
  }

  static std::pair<double, double> fit_prior(const EvidenceTable& table, PartId part,
                                             LabelId label) {
    std::map<std::pair<int, int>, int> samples;
    double size = 0;
    for (const auto& [evidence, counts] : table) {
      if (counts.part != part) continue;
      int n = 0;
      for (const auto& entry : counts.labels) n += entry.second;
      ++samples[{counts.labels.contains(label) ? counts.labels.at(label) : 0, n}];
      size += n;
    }
    const auto compute_log_beta = [](double x, double y) {
      return std::lgamma(x) + std::lgamma(y) - std::lgamma(x + y);
    };
    std::map<std::pair<double, double>, double> log_likelihoods;
    double max_sum = -HUGE_VAL;
    for (int i = -10; i <= 6; ++i) {
      for (int j = -10; j <= 6; ++j) {
        const double a = std::ldexp(1, i);
        const double b = std::ldexp(1, j);
        const double base = compute_log_beta(a, b);
        double& sum = log_likelihoods[{a, b}];
        for (const auto& [sample, frequency] : samples) {
          const auto [k, n] = sample;
          sum += frequency * (compute_log_beta(k + a, n - k + b) - base);
        }
        max_sum = std::max(max_sum, sum);
      }
    }
    return std::ranges::find_if(
               log_likelihoods,
               [&](const auto& entry) { return entry.second >= max_sum - 1e-11 * size; })
        ->first;
  }

  [[nodiscard]] double compute_loo_accuracy(TypeId type, const EvidenceTable& table) const {
    double covered_count = 0;
    double correct_count = 0;
    for (const std::uint32_t i : training_indices_) {
      std::optional<ReferenceRule> best_rule;
      for (const EvidenceId evidence : dataset_.types[to_index(type)].rows[i]) {
        LabelHistogram remaining_counts = table.at(evidence).labels;
        --remaining_counts[dataset_.get_label(i)];
        ReferenceRule rule = make_rule(dataset_.parts[i], remaining_counts);
        rule.score = compute_ratio(rule);
        if (rule.total_count >= min_count_ && (!best_rule || is_ranked_higher(rule, *best_rule)))
          best_rule = rule;
      }
      covered_count += best_rule ? 1 : 0;
      correct_count += best_rule && best_rule->label == dataset_.get_label(i) ? 1 : 0;
    }
    return covered_count == 0 ? 0 : correct_count / covered_count;
  }

  double compute_priority(TypeId type, const EvidenceTable& table,
                          std::span<const ReferenceRule> rules) {
    if (ordering_ == "fixed") return -get_table_value("type_order", type, 1e6);
    if (ordering_ == "type-loo") {
      precisions_.push_back(compute_loo_accuracy(type, table));
    } else if (ordering_ == "type") {
      double sum = 0;
      for (const ReferenceRule& rule : rules)
        sum += static_cast<double>(rule.hit_count) / rule.total_count;
      precisions_.push_back(rules.empty() ? 0 : sum / static_cast<double>(rules.size()));
    } else {
      return 0;
    }
    return std::round(precisions_.back() * 1e9);
  }

  void add_rules(TypeId type) {
    EvidenceTable table;
    for (const std::uint32_t i : training_indices_) {
      for (const EvidenceId evidence : dataset_.types[to_index(type)].rows[i]) {
        EvidenceCounts& counts = table[evidence];
        counts.part = dataset_.parts[i];
        ++counts.labels[dataset_.get_label(i)];
      }
    }
    std::vector<ReferenceRule> rules;
    for (const auto& [evidence, counts] : table) {
      ReferenceRule rule = make_rule(counts.part, counts.labels);
      rule.type = type;
      rule.evidence = evidence;
      if (rule.total_count >= min_count_) rules.push_back(rule);
    }

    const double priority = compute_priority(type, table, rules);
    const bool is_unpruned = ordering_ == "type" || ordering_ == "fixed" || ordering_ == "type-loo";
    std::map<PartId, ReferenceRule> defaults;
    std::map<std::pair<PartId, LabelId>, std::pair<double, double>> priors;
    for (ReferenceRule& rule : rules) {
      if (!defaults.contains(rule.part)) defaults[rule.part] = make_default_rule(rule.part);
      const ReferenceRule& default_rule = defaults[rule.part];
      double min_score = compute_ratio(default_rule);
      rule.priority = priority;
      rule.score = compute_ratio(rule);
      if (ordering_ == "weighted") {
        min_score = std::log(min_score);
        rule.score = std::log(rule.score);
        if (rule.score > 0) rule.score *= get_table_value("type_weights", type, 1);
      } else if (ordering_ == "bayes") {
        const std::pair key{rule.part, rule.label};
        if (!priors.contains(key)) priors[key] = fit_prior(table, rule.part, rule.label);
        const auto [a, b] = priors[key];
        min_score = static_cast<double>(default_rule.hit_count) / default_rule.total_count;
        rule.score = (rule.hit_count + a) / (rule.total_count + a + b);
      }
      if (is_unpruned || rule.score >= min_score) rules_.push_back(rule);
    }
  }

  const Dataset& dataset_;
  const Config& config_;
  std::string ordering_;
  double alpha_;
  double min_count_;
  bool is_by_probability_;
  std::vector<std::uint32_t> training_indices_;
  std::vector<LabelHistogram> part_labels_;
  LabelHistogram labels_;
  std::vector<double> precisions_;
  std::vector<ReferenceRule> rules_;
  std::map<TypeId, std::unordered_map<EvidenceId, std::size_t>> rule_indices_;
};

}  // namespace

CellResult run_reference_list(const Dataset& dataset, const Cell& cell) {
  return ReferenceList(dataset, cell).predict(get_test_indices(dataset.folds, cell.split));
}

}  // namespace foldgrid::test
