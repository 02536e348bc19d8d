#pragma once

// A Pack needs vectors of a fixed size. SSSE3, and what extends AVX-512, add only compile time.
#define HWY_DISABLED_TARGETS \
  (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV | HWY_SSSE3 | (HWY_AVX3 - 1))
#include <hwy/targets.h>

#include <cstdlib>
#include <mutex>

namespace foldgrid::linear {

/// Applies FOLDGRID_NO_AVX512. Call it before each dynamic dispatch.
inline void restrict_simd_targets() {
  static std::once_flag init_flag;
  std::call_once(init_flag, [] {
    if (std::getenv("FOLDGRID_NO_AVX512") != nullptr) hwy::DisableTargets(HWY_AVX3);
  });
}

}  // namespace foldgrid::linear
