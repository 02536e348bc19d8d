#pragma once

#include <boost/test/unit_test.hpp>
#include <cmath>
#include <cstdlib>
#include <print>
#include <string_view>

namespace foldgrid::test {

/// `base_count` times FOLDGRID_SIMULATION_SCALE, which docs/statistics.md gives for its rates.
inline std::size_t get_run_count(std::size_t base_count) {
  const char* scale = std::getenv("FOLDGRID_SIMULATION_SCALE");
  return scale == nullptr ? base_count : base_count * std::strtoul(scale, nullptr, 10);
}

/// Prints and returns the fraction of runs with a significant result.
inline double report_finding_rate(std::string_view name, std::size_t finding_count,
                                  std::size_t run_count) {
  const double rate = static_cast<double>(finding_count) / static_cast<double>(run_count);
  std::print("{:5.1f}% of {} runs: {}\n", 100 * rate, run_count, name);
  return rate;
}

/// The upper bound on the rate of a test that is valid at `level`: three standard errors above it.
inline double get_max_rate(std::size_t run_count, double level = 0.05) {
  return level + 3 * std::sqrt(level * (1 - level) / static_cast<double>(run_count));
}

}  // namespace foldgrid::test
