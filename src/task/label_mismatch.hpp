#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "task/instances.hpp"

namespace foldgrid {

/// Equal for labels that differ only in letter case, surrounding whitespace or quotes, a final
/// period, or number format.
std::string normalize_label(std::string_view label);

/// How labels that should come from a known set, such as those of a test file, deviate from it.
struct LabelMismatch {
  std::set<std::string> known_labels;
  std::size_t total_count = 0;
  /// Occurrences of labels outside the known set.
  std::size_t unknown_count = 0;
  /// Occurrences of unknown labels that have an entry in `counterparts`.
  std::size_t variant_count = 0;
  /// Per unknown label, the unique unused known label with the same normal form; else empty.
  std::map<std::string, std::string> counterparts;

  [[nodiscard]] bool is_almost_all_unknown() const { return 10 * unknown_count > 9 * total_count; }
  /// Whether variants are too frequent to be typos.
  [[nodiscard]] bool has_systematic_variants() const {
    return variant_count > 0 && 20 * variant_count >= total_count;
  }
};

/// `counts` gives the occurrences of each label in use.
LabelMismatch find_label_mismatch(const std::map<std::string, std::size_t>& counts,
                                  const std::set<std::string>& known_labels);

/// Compares the labels of the instances from `begin` to `end` with those of the earlier ones. An
/// instance with several gold labels counts under the first that is known, if any.
LabelMismatch find_label_mismatch(const Instances& instances, std::size_t begin, std::size_t end);

/// The grid line `label_map = { ... }`.
std::string format_label_map(const std::map<std::string, std::string>& label_map);

/// The first few of `labels`, quoted and separated by commas.
std::string format_label_list(const std::set<std::string>& labels);

}  // namespace foldgrid
