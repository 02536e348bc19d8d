#include "core/suggest.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <format>
#include <numeric>
#include <vector>

#include "core/text.hpp"

namespace foldgrid {
namespace {

/// Levenshtein distance in bytes, ignoring ASCII case.
std::size_t compute_edit_distance(std::string_view source, std::string_view target) {
  std::vector<std::size_t> row(target.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char character : source) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= target.size(); ++j) {
      const bool is_equal = absl::ascii_tolower(character) == absl::ascii_tolower(target[j - 1]);
      const std::size_t substitution_cost = diagonal + (is_equal ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({row[j] + 1, row[j - 1] + 1, substitution_cost});
    }
  }
  return row.back();
}

}  // namespace

std::string suggest_name(std::string_view unknown_name, std::span<const std::string> valid_names) {
  constexpr std::size_t kMaxListedNames = 30;
  constexpr std::size_t kMaxComparedBytes = 100;
  if (valid_names.empty()) return "there are no valid names";

  unknown_name = unknown_name.substr(0, kMaxComparedBytes);
  std::string suggestion;
  std::size_t min_distance =
      std::min(unknown_name.size(), std::max<std::size_t>(3, unknown_name.size() / 3 + 1));
  for (const std::string& name : valid_names) {
    const std::size_t distance =
        compute_edit_distance(unknown_name, std::string_view(name).substr(0, kMaxComparedBytes));
    if (distance < min_distance) {
      min_distance = distance;
      suggestion = std::format("did you mean \"{}\"? ", name);
    }
  }
  return suggestion +
         "valid: " + join_strings(valid_names | std::views::take(kMaxListedNames), ", ") +
         (valid_names.size() > kMaxListedNames ? ", ..." : "");
}

}  // namespace foldgrid
