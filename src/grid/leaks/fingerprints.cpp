#include <algorithm>
#include <cmath>
#include <ranges>

#include "grid/leaks/detectors.hpp"

namespace foldgrid {
namespace {

/// The pooled variance of a variable within strata.
class PooledVariance {
 public:
  explicit PooledVariance(std::size_t stratum_count) : strata_(stratum_count) {}

  /// Welford's update, which keeps the sum of squares exactly 0 for constant strata.
  void add_value(std::size_t stratum, double value) {
    auto& [count, mean] = strata_[stratum];
    if (count++ > 0) ++degrees_of_freedom_;
    const double deviation = value - mean;
    mean += deviation / count;
    sum_of_squares_ += deviation * (value - mean);
  }

  [[nodiscard]] double get_sum_of_squares() const { return sum_of_squares_; }
  [[nodiscard]] double get_degrees_of_freedom() const { return degrees_of_freedom_; }
  [[nodiscard]] double get_variance() const { return sum_of_squares_ / degrees_of_freedom_; }

 private:
  struct Stratum {
    double count = 0;
    double mean = 0;
  };
  std::vector<Stratum> strata_;
  double sum_of_squares_ = 0;
  double degrees_of_freedom_ = 0;
};

/// The squared Pearson correlation of the codes, over the rows where both are present.
double compute_squared_correlation(const EncodedColumn& left, const EncodedColumn& right) {
  PooledVariance left_variance(1);
  PooledVariance right_variance(1);
  PooledVariance sum_variance(1);
  for (const auto [left_code, right_code] : std::views::zip(left.codes, right.codes)) {
    if (left_code == kMissingCode || right_code == kMissingCode) continue;
    left_variance.add_value(0, left_code);
    right_variance.add_value(0, right_code);
    sum_variance.add_value(0, 1.0 * left_code + right_code);
  }
  const double left_squares = left_variance.get_sum_of_squares();
  const double right_squares = right_variance.get_sum_of_squares();
  const double products = (sum_variance.get_sum_of_squares() - left_squares - right_squares) / 2;
  return products * products / (left_squares * right_squares);
}

}  // namespace

Fingerprint measure_fingerprint(const ColumnSummary& subject,
                                std::span<const ColumnSummary> columns,
                                std::string_view ignored_name) {
  constexpr std::size_t kMaxCategoryCount = 30;
  constexpr double kMinJointZScore = 4;
  constexpr double kMinDegreesOfFreedom = 10;
  constexpr double kMinMonotoneSquaredCorrelation = 0.5;
  const LabelSample& sample = subject.sample;
  // Per row, its cell of the contingency table.
  std::vector<std::size_t> cells(sample.size());
  for (std::size_t row = 0; row < sample.size(); ++row) {
    const auto labels = subject.cells[subject.codes[row]];
    cells[row] =
        &*std::ranges::lower_bound(labels, sample.labels[row], {}, &LabelFrequency::label) -
        subject.cells.items.data();
  }

  Fingerprint fingerprint;
  double joint_log_evidence = 0;
  double joint_variance = 0;
  for (const ColumnSummary& column : columns) {
    if (column.name == subject.name || column.name == ignored_name) continue;
    PooledVariance cell_variance(subject.cells.items.size());
    PooledVariance label_variance(sample.label_counts.size());
    for (std::size_t row = 0; row < sample.size(); ++row) {
      if (column.codes[row] == kMissingCode || subject.codes[row] == kMissingCode) continue;
      cell_variance.add_value(cells[row], column.codes[row]);
      label_variance.add_value(to_index(sample.labels[row]), column.codes[row]);
    }
    if (cell_variance.get_degrees_of_freedom() < kMinDegreesOfFreedom ||
        label_variance.get_sum_of_squares() == 0) {
      continue;
    }
    fingerprint.has_constant_column |= cell_variance.get_sum_of_squares() == 0;
    if (!column.is_numeric() && column.value_count > kMaxCategoryCount) continue;
    const double ratio = cell_variance.get_variance() / label_variance.get_variance();
    const double log_evidence = -0.5 * cell_variance.get_degrees_of_freedom() * std::log(ratio);
    // Under independence, this is half of a centered chi-squared variable.
    joint_log_evidence += log_evidence;
    joint_variance +=
        (label_variance.get_degrees_of_freedom() - cell_variance.get_degrees_of_freedom()) / 2;
    if (log_evidence < sample.min_log_evidence || !column.is_numeric() || column.value_count <= 2)
      continue;
    fingerprint.correlation = std::max(fingerprint.correlation, 1 - ratio);
    fingerprint.has_monotone_column |=
        subject.is_numeric() &&
        compute_squared_correlation(subject, column) >= kMinMonotoneSquaredCorrelation;
  }
  fingerprint.has_joint_effect = joint_log_evidence > kMinJointZScore * std::sqrt(joint_variance);
  return fingerprint;
}

}  // namespace foldgrid
