#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <string_view>

namespace foldgrid {

/// How a reference set of values, such as a training column, formats each of its numbers.
class NumberFormats {
 public:
  /// Ignores a `value` that is not a number. The text must outlive this object.
  void add_value(std::string_view value);

  /// The unique text of the number `value` in the set. If any number has two texts, such as 1.1 and
  /// 1.10, the set contains codes, and only integers are matched.
  [[nodiscard]] std::optional<std::string_view> find_text(std::string_view value) const;

  /// Whether the set has several texts for the number `value`.
  [[nodiscard]] bool is_ambiguous(std::string_view value) const;

 private:
  /// Empty for a number with several texts.
  absl::flat_hash_map<double, std::string_view> texts_;
  bool has_codes_ = false;
};

}  // namespace foldgrid
