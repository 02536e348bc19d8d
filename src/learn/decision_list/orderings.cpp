#include "learn/decision_list/orderings.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "core/limits.hpp"

// Equations are those of Yagi et al., "On rule ordering in decision lists".
namespace foldgrid::lists {
namespace {

/// Eq. 2, with eq. 4 for both the decision and its complement.
double compute_likelihood(const ListSettings& settings, const RuleCounts& rule) {
  return (rule.hit_count + settings.alpha) / ((rule.total_count - rule.hit_count) + settings.alpha);
}

/// Eq. 3, with eq. 4.
double compute_probability(const ListSettings& settings, const RuleCounts& rule) {
  return (rule.hit_count + settings.alpha) / (rule.total_count + settings.alpha);
}

double compute_log_likelihood(const ListSettings& settings, const RuleCounts& rule) {
  return std::log(compute_likelihood(settings, rule));
}

double compute_label_fraction(const ListSettings& /*settings*/, const RuleCounts& rule) {
  return static_cast<double>(rule.hit_count) / rule.total_count;
}

template <auto Score>
double score_ignoring_type(const TypeView& type, const RuleCounts& rule) {
  return Score(type.settings, rule);
}

double score_within_tier(const TypeView& type, const RuleCounts& rule) {
  return type.settings.is_tier_by_probability ? compute_probability(type.settings, rule)
                                              : compute_likelihood(type.settings, rule);
}

double compute_weighted_score(const TypeView& type, const RuleCounts& rule) {
  const double score = compute_log_likelihood(type.settings, rule);
  return score > 0 ? score * type.table_value.value_or(1) : score;
}

double compute_posterior_mean(const TypeView& type, const RuleCounts& rule) {
  TypeStatistics& statistics = type.statistics;
  if (!statistics.priors) statistics.priors.emplace(statistics.counts);
  const auto [a, b] = statistics.priors->get_prior(rule.decision);
  return (rule.hit_count + a) / (rule.total_count + a + b);
}

/// Eq. 6.
double compute_mean_precision(const TypeView& type) {
  return type.statistics.precision.compute_mean(type.statistics.counts, type.settings.min_count);
}

double get_fixed_priority(const TypeView& type) {
  return -type.table_value.value_or(limits::kMaxTypes);
}

double compute_loo_accuracy(const TypeView& type) {
  TypeStatistics& statistics = type.statistics;
  if (!statistics.leave_one_out) statistics.leave_one_out.emplace(statistics.counts);
  return statistics.leave_one_out->compute_accuracy(
      type.settings.min_count,
      [&](const RuleCounts& rule) { return score_within_tier(type, rule); });
}

constexpr auto kOrderings = std::to_array<Ordering>({
    {"likelihood", score_ignoring_type<compute_likelihood>, compute_likelihood},
    {"probability", score_ignoring_type<compute_probability>, compute_probability},
    {"type", score_within_tier, nullptr, compute_mean_precision},
    {"fixed", score_within_tier, nullptr, get_fixed_priority, "type_order"},
    {"weighted", compute_weighted_score, compute_log_likelihood, nullptr, "type_weights"},
    {"bayes", compute_posterior_mean, compute_label_fraction},
    {"type-loo", score_within_tier, nullptr, compute_loo_accuracy, "",
     /*needs_training_pass=*/true},
});

const Ordering& find_ordering(const Parameters& parameters) {
  const auto& name = std::get<std::string>(parameters.at("ordering"));
  const auto* match = std::ranges::find(kOrderings, name, &Ordering::name);
  if (match == kOrderings.end()) throw std::invalid_argument("unknown ordering: " + name);
  return *match;
}

bool has_tiers(const Parameters& parameters) {
  return find_ordering(parameters).compute_score == score_within_tier;
}

}  // namespace

std::span<const Ordering> get_orderings() { return kOrderings; }

std::vector<ParameterSpec> make_parameter_specs() {
  using enum ParameterKind;
  std::vector<std::string> names(kOrderings.size());
  std::ranges::transform(kOrderings, names.begin(), &Ordering::name);
  const auto has_order = [](const Parameters& values) {
    return find_ordering(values).type_table == "type_order";
  };
  const auto has_weights = [](const Parameters& values) {
    return find_ordering(values).type_table == "type_weights";
  };
  const std::vector<std::string> scores{"likelihood", "probability"};
  return {{"ordering", kChoice, names.front(), names, 0, 0, /*is_always_named=*/true},
          {"alpha", kNumber, 0.5, {}, 1e-100, 1e100, /*is_always_named=*/true},
          {"min_count", kInteger, 1.0, {}, 1, 1e9},
          {"within", kChoice, scores.front(), scores, 0, 0, /*is_always_named=*/false, has_tiers},
          {.name = "type_order", .kind = kTypeOrder, .condition = has_order},
          {.name = "type_weights", .kind = kTypeWeights, .condition = has_weights}};
}

ListSettings make_list_settings(const Config& config) {
  const Ordering& ordering = find_ordering(config.parameters);
  ListSettings settings{
      .ordering = &ordering,
      .min_count = static_cast<std::uint32_t>(config.get<double>("min_count")),
      .is_tier_by_probability =
          has_tiers(config.parameters) && config.get<std::string>("within") == "probability",
      .alpha = config.get<double>("alpha")};
  if (!ordering.type_table.empty()) {
    settings.by_type = config.get<TypeTable>(std::string(ordering.type_table)).by_type;
  }
  return settings;
}

void TypeStatistics::subtract_fold() {
  counts.subtract_fold();
  precision.clear_fold_cache();
  leave_one_out.reset();
  if (priors) priors->clear_fold_cache();
}

}  // namespace foldgrid::lists
