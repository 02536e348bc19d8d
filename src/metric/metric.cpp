#include "metric/metric.hpp"

#include <algorithm>
#include <format>

#include "core/error.hpp"
#include "core/suggest.hpp"
#include "core/text.hpp"

namespace foldgrid {

std::vector<Metric> list_metrics(const Instances& instances) {
  using enum Metric::Direction;
  using enum Metric::Resampling;
  std::vector<Metric> metrics{
      {"accuracy", "accuracy", kHigherIsBetter, &Scores::get_accuracy, kErrorBits},
      {"macro_f1", "macro-F1", kHigherIsBetter, &Scores::get_macro_f1, kLabelCounts},
  };
  for (std::size_t i = 0; i < instances.scorings.size(); ++i) {
    const std::string& key = instances.scorings[i].name;
    const auto get_credit = [i](const Scores& scores) { return scores.get_partial_credit(i); };
    metrics.emplace_back(key, key + " score", kHigherIsBetter, get_credit, kLostCredit, i);
  }
  return metrics;
}

Metric find_metric(const Instances& instances, const std::string& name, const std::string& task) {
  const auto normalize_name = [](const std::string& text) {
    std::string normalized_name = to_lower(text);
    std::ranges::replace(normalized_name, '_', '-');
    return normalized_name;
  };
  if (normalize_name(name) == "fine") return list_metrics(instances).front();
  std::vector<std::string> valid_names;
  for (const Metric& metric : list_metrics(instances)) {
    valid_names.push_back(normalize_name(metric.key));
    if (valid_names.back() == normalize_name(name)) return metric;
  }
  throw InputError(std::format(R"(task "{}" has no metric "{}" ({}))", task, name,
                               suggest_name(name, valid_names)));
}

}  // namespace foldgrid
