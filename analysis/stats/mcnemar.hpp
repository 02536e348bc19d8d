#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "analysis/stats/p_value.hpp"

namespace foldgrid::analysis {

/// The 2 x 2 contingency table of two configs: instance counts by which config is correct.
struct Agreement {
  std::uint64_t both_correct = 0;
  std::uint64_t a_only = 0;
  std::uint64_t b_only = 0;
  std::uint64_t both_incorrect = 0;

  [[nodiscard]] std::uint64_t get_total() const {
    return both_correct + a_only + b_only + both_incorrect;
  }
};

/// Each is two-sided, and returns 1 if the configs never disagree.
PValue run_mcnemar_exact(const Agreement& table);
PValue run_mcnemar_mid_p(const Agreement& table);
/// Without a continuity correction.
PValue run_mcnemar_chi_square(const Agreement& table);

struct McnemarForm {
  std::string_view name;
  PValue (*run)(const Agreement&);
};

/// The default comes first.
inline constexpr std::array<McnemarForm, 3> kMcnemarForms{{{"exact", run_mcnemar_exact},
                                                           {"mid-p", run_mcnemar_mid_p},
                                                           {"chi-square", run_mcnemar_chi_square}}};

/// Tango's (1998) score interval for A's accuracy minus B's.
Interval compute_tango_interval(const Agreement& table);

}  // namespace foldgrid::analysis
