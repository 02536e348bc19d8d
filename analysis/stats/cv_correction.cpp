#include "analysis/stats/cv_correction.hpp"

#include "analysis/stats/distributions.hpp"

namespace foldgrid::analysis {

double get_variance_factor(std::uint32_t fold_count, CvCorrection correction) {
  constexpr std::uint32_t kMaxFoldsForDoubleVariance = 20;
  if (correction == CvCorrection::kNone || fold_count <= 1) return 1;
  return fold_count <= kMaxFoldsForDoubleVariance ? 2 : 3;
}

PValue inflate_p_value(PValue p, double variance_factor) {
  if (variance_factor == 1) return p;
  return compute_normal_p(get_normal_quantile(p) / std::sqrt(variance_factor));
}

double get_unadjusted_level(double level, double variance_factor) {
  return inflate_p_value(PValue::from_value(level), 1 / variance_factor).get_value();
}

Interval widen_interval(Interval interval, double difference, double variance_factor) {
  if (variance_factor == 1) return interval;
  const auto scale_bound = [&](double bound) {
    return std::clamp(difference + std::sqrt(variance_factor) * (bound - difference), -1.0, 1.0);
  };
  return {scale_bound(interval.low), scale_bound(interval.high)};
}

}  // namespace foldgrid::analysis
