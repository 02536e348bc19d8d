#include "analysis/stats/sign_flip.hpp"

#include <map>

#include "analysis/stats/distributions.hpp"
#include "analysis/stats/mcnemar.hpp"

namespace foldgrid::analysis {
namespace {

/// The number of differences with each absolute value.
using SizeCounts = std::map<std::size_t, std::size_t>;

double get_tilted_probability(std::size_t size, double tilt) {
  return 1 / (1 + std::exp(tilt * static_cast<double>(size)));
}

/// The tilt under which a random subset is expected to sum to about `target`.
double find_tilt(const SizeCounts& counts, double target) {
  double low = 0;
  double high = 64;
  for (int step = 0; step < 28; ++step) {
    const double tilt = (low + high) / 2;
    double mean = 0;
    for (const auto& [size, count] : counts) {
      mean += static_cast<double>(size * count) * get_tilted_probability(size, tilt);
    }
    (mean > target ? low : high) = tilt;
  }
  return high;
}

/// The distribution of subset sums up to `limit`, without the negligible tails.
struct SubsetSums {
  std::size_t limit = 0;
  /// The sum whose probability is the first of `probabilities`.
  std::size_t min_sum = 0;
  std::vector<double> probabilities{1.0};

  void convolve(std::size_t size, double probability) {
    constexpr double kMinProbability = 1e-20;
    std::vector<double>& p = probabilities;
    p.resize(std::min(p.size() + size, limit - min_sum + 1));
    // In descending order, each sum reads only entries that are not yet updated.
#pragma omp simd
    for (std::size_t i = p.size() - 1; i >= size; --i) {
      p[i] = p[i] * (1 - probability) + p[i - size] * probability;
    }
    for (std::size_t i = 0; i < std::min(size, p.size()); ++i) p[i] *= 1 - probability;

    while (p.size() > 1 && p.back() < kMinProbability) p.pop_back();
    const auto first =
        std::find_if(p.begin(), p.end() - 1, [](double x) { return x >= kMinProbability; });
    min_sum += first - p.begin();
    p.erase(p.begin(), first);
  }

  /// The logarithm of the sum over x of P(x) e^(tilt x).
  [[nodiscard]] double compute_log_untilted_sum(double tilt) const {
    const double decay = std::exp(-tilt);
    double sum = 0;
    for (const double probability : probabilities) sum = sum * decay + probability;
    return std::log(sum) + tilt * static_cast<double>(min_sum + probabilities.size() - 1);
  }
};

/// log P(a uniformly random subset sums to at most `limit`). Convolving under an exponential tilt
/// centres the sums on the limit, so no tail underflows and only a narrow window matters.
double compute_log_subset_cdf(const SizeCounts& counts, std::size_t limit) {
  const double tilt = find_tilt(counts, static_cast<double>(limit) + 0.5);
  SubsetSums sums{limit};
  double log_scale = 0;
  for (const auto& [size, count] : counts) {
    log_scale -= static_cast<double>(count) * std::numbers::ln2;
    if (size > limit) continue;
    const double probability = get_tilted_probability(size, tilt);
    log_scale -= static_cast<double>(count) * std::log1p(-probability);
    for (std::size_t i = 0; i < count; ++i) sums.convolve(size, probability);
  }
  return log_scale + sums.compute_log_untilted_sum(tilt);
}

}  // namespace

SignFlipResult run_sign_flip_test(std::span<const std::int64_t> differences) {
  SizeCounts counts;
  std::size_t nonzero_count = 0;
  std::size_t positive_sum = 0;
  std::size_t negative_sum = 0;
  double sum_of_squares = 0;
  for (const std::int64_t difference : differences) {
    if (difference == 0) continue;
    const auto size = static_cast<std::size_t>(std::abs(difference));
    ++counts[size];
    ++nonzero_count;
    (difference > 0 ? positive_sum : negative_sum) += size;
    sum_of_squares += static_cast<double>(difference) * static_cast<double>(difference);
  }
  const std::size_t min_sum = std::min(positive_sum, negative_sum);
  const std::size_t absolute_sum = std::max(positive_sum, negative_sum) - min_sum;
  if (absolute_sum <= 1) return {};

  if (const std::size_t size = counts.begin()->first; counts.size() == 1) {
    return {run_mcnemar_exact({0, positive_sum / size, negative_sum / size, 0})};
  }
  // The convolution spans about ten standard deviations of sums, and none above `min_sum`.
  const double deviation = std::sqrt(sum_of_squares);
  const double width = std::min(deviation, static_cast<double>(min_sum) / 10);
  if (static_cast<double>(nonzero_count) * width > kMaxExactSignFlipWork) {
    // Possible sums differ by 2, so the continuity correction is 1.
    const PValue normal_p = compute_normal_p(static_cast<double>(absolute_sum - 1) / deviation);
    return {std::max(normal_p, get_min_p(nonzero_count)), false};
  }
  // A sum is as extreme as the observed one when the sizes of one sign add up to at most `min_sum`.
  return {PValue::from_log(std::numbers::ln2 + compute_log_subset_cdf(counts, min_sum))};
}

std::vector<std::int64_t> get_signed_ranks(std::span<const double> differences) {
  // Mathematically equal differences of fractions can differ by rounding.
  constexpr double kTolerance = 1e-12;
  std::vector<double> values(differences.begin(), differences.end());
  std::erase_if(values, [](double difference) { return std::abs(difference) < kTolerance; });
  std::ranges::sort(values, {}, [](double difference) { return std::abs(difference); });

  std::vector<std::int64_t> doubled_ranks;
  for (std::size_t first = 0, end = 0; first < values.size(); first = end) {
    while (end < values.size() && std::abs(values[end]) - std::abs(values[first]) < kTolerance)
      ++end;
    const auto doubled_rank = static_cast<std::int64_t>(first + end + 1);
    for (std::size_t i = first; i < end; ++i) {
      doubled_ranks.push_back(values[i] > 0 ? doubled_rank : -doubled_rank);
    }
  }
  return doubled_ranks;
}

PValue run_wilcoxon_test(std::span<const double> differences) {
  return run_sign_flip_test(get_signed_ranks(differences)).p;
}

}  // namespace foldgrid::analysis
