#pragma once

#include <string>
#include <string_view>

#include "model_io/saved_model.hpp"

namespace foldgrid {

/// Encodes everything except the arrays as one line of JSON.
std::string encode_model_header(const SavedModel& saved_model);

/// Returns a model with empty arrays. Later errors in its options and templates are attributed to
/// `file`. Throws CorruptDataError.
SavedModel decode_model_header(std::string_view line, const std::string& file);

}  // namespace foldgrid
