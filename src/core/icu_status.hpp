#pragma once

#include <unicode/utypes.h>

#include <stdexcept>
#include <string>

namespace foldgrid {

inline void throw_on_icu_failure(UErrorCode status) {
  if (U_FAILURE(status) != 0) throw std::runtime_error(std::string("ICU: ") + u_errorName(status));
}

}  // namespace foldgrid
