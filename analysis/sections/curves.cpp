#include <format>
#include <map>
#include <set>

#include "analysis/document/formatting.hpp"
#include "analysis/sections/task_report.hpp"
#include "core/text.hpp"

namespace foldgrid::analysis {
namespace {

constexpr std::size_t kMaxSeries = 8;
constexpr int kMaxPoints = 25;
constexpr std::string_view kTrainShare = "train_share";

/// A label or the name of a type table is not numeric, even if it parses as a number.
bool is_numeric_parameter(const NamedParameter& parameter) {
  return parameter.name != "label" && !parameter.name.starts_with("type_") &&
         parse_number(parameter.value).has_value();
}

/// The terms of a config's name, except for its value on `axis`.
std::vector<std::string> list_other_terms(const Entry& entry, std::string_view axis) {
  std::vector<std::string> terms{entry.get_learner()};
  for (const auto& [name, value] : entry.get_parameters()) {
    if (name != axis) terms.push_back(std::format("{}={}", name, value));
  }
  if (!entry.get_features().empty())
    terms.push_back(std::format("features={}", entry.get_features()));
  return terms;
}

struct Curve {
  /// The best config on the curve.
  const Entry* best_entry = nullptr;
  std::vector<std::string> terms;
  /// Score by parameter value.
  std::map<double, double> points;
};

/// The curves with two points or more, in the order of their best configs.
std::vector<Curve> list_curves(const Entries& ranking, std::string_view axis) {
  std::vector<Curve> curves;
  std::map<std::vector<std::string>, std::size_t> curve_indices;
  for (const Entry* entry : ranking) {
    const std::optional<double> x = parse_number(entry->get_parameter(axis));
    if (!x) continue;
    const auto [position, is_new] =
        curve_indices.emplace(list_other_terms(*entry, axis), curves.size());
    if (is_new) curves.push_back({entry, position->first});
    curves[position->second].points[*x] = entry->score;
  }
  std::erase_if(curves, [](const Curve& curve) { return curve.points.size() < 2; });
  return curves;
}

/// The terms that distinguish `curve` from the other `curves`, or else its learner.
std::string format_series_name(const Curve& curve, const std::vector<Curve>& curves) {
  const std::string& learner = curve.terms.front();
  std::string name;
  for (const std::string& term : curve.terms) {
    const auto lacks_term = [&](const Curve& other_curve) {
      return (term == learner || other_curve.terms.front() == learner) &&
             !std::ranges::contains(other_curve.terms, term);
    };
    // A config name omits the parameters that have their default values.
    if (!(curve.best_entry->get_name() + ',').contains(term + ',')) continue;
    if (std::ranges::any_of(curves, lacks_term)) name += (name.empty() ? "" : ",") + term;
  }
  return name.empty() ? learner : name;
}

/// At most kMaxPoints evenly spaced `values`, plus `best_entry` and the maximum.
std::vector<double> subsample_values(const std::set<double>& values, double best_x) {
  std::vector<double> subsample;
  const std::ptrdiff_t step = (std::ssize(values) + kMaxPoints - 1) / kMaxPoints;
  for (const auto [i, x] : std::views::enumerate(values)) {
    if (i % step == 0 || x == best_x || x == *values.rbegin()) subsample.push_back(x);
  }
  return subsample;
}

LinePlot plot_curves(std::vector<Curve> curves, const std::string& axis, const Metric& metric) {
  if (!std::ranges::all_of(curves, &Entry::is_ablation, &Curve::best_entry)) {
    std::erase_if(curves, [](const Curve& curve) { return curve.best_entry->is_ablation(); });
  }
  const std::string metric_name = capitalize(metric.name);
  const bool is_learning_curve = axis == kTrainShare;
  LinePlot plot{
      is_learning_curve ? "learning-curve" : "curves",
      is_learning_curve ? "Learning curve" : std::format("{} against {}", metric_name, axis),
      std::format("{} in percent; nothing here is tested.", metric_name), axis,
      metric_name + " (%)"};
  if (curves.size() > kMaxSeries) {
    plot.caption += std::format(" These are the best {} of {}; --select gives others.", kMaxSeries,
                                format_count(curves.size(), "curve"));
    curves.resize(kMaxSeries);
  }
  std::set<double> values;
  for (const Curve& curve : curves) values.insert_range(std::views::keys(curve.points));
  plot.x = subsample_values(values, *parse_number(curves.front().best_entry->get_parameter(axis)));
  if (plot.x.size() < values.size()) {
    plot.caption +=
        std::format(" It shows {} of {}.", plot.x.size(), format_count(values.size(), "value"));
  }
  std::ranges::sort(curves, {}, &Curve::terms);
  for (const Curve& curve : curves) {
    LinePlot::Series series{format_series_name(curve, curves)};
    for (const double x : plot.x) {
      series.y.push_back(curve.points.contains(x) ? curve.points.at(x) : std::nan(""));
    }
    plot.series.push_back(std::move(series));
  }
  return plot;
}

void warn_if_at_boundary(TaskReport& report, const Entry& best_entry, const NamedParameter& axis) {
  // These values are limits of their range, or not worth tuning.
  if (axis.name == kTrainShare || axis.name == "tolerance") return;
  if (axis.name == "min_count" && axis.value == "1") return;
  const std::vector<Curve> curves = list_curves(report.task->get_ranking(), axis.name);
  const auto best_curve = std::ranges::find(curves, &best_entry, &Curve::best_entry);
  if (best_curve == curves.end()) return;
  const std::map<double, double>& points = best_curve->points;
  const double value = *parse_number(axis.value);
  const bool is_minimum = value == points.begin()->first;
  if (!is_minimum && value != points.rbegin()->first) return;
  if (std::ranges::count(std::views::values(points), best_entry.score) > 1) return;
  report.add_warning({std::format("The best {} has ", best_entry.get_learner()),
                      Code{std::format("{}={}", axis.name, axis.value)},
                      std::format(", at the edge of its axis; try {} values.",
                                  is_minimum ? "smaller" : "larger")});
}

}  // namespace

void add_curves(TaskReport& report) {
  std::set<std::string> axes;
  for (const Entry* entry : report.task->get_ranking()) {
    for (const NamedParameter& parameter : entry->get_parameters()) {
      if (is_numeric_parameter(parameter)) axes.insert(parameter.name);
    }
  }
  for (const std::string& axis : axes) {
    std::vector<Curve> curves = list_curves(report.task->get_ranking(), axis);
    if (curves.empty()) continue;
    report.section.blocks.emplace_back(
        plot_curves(std::move(curves), axis, report.task->get_metric()));
  }
}

void add_boundary_warnings(TaskReport& report) {
  std::set<std::string> learners;
  for (const Entry* entry : report.task->get_ranking()) {
    if (!learners.insert(entry->get_learner()).second) continue;
    for (const NamedParameter& parameter : entry->get_parameters()) {
      if (is_numeric_parameter(parameter)) warn_if_at_boundary(report, *entry, parameter);
    }
  }
}

}  // namespace foldgrid::analysis
