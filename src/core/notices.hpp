#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace foldgrid {

/// Identifies a category of counters independently of their wording.
enum class NoticeCode { kNone, kTableLayout, kParseAlignment };

/// Collects non-fatal diagnostics about the input, to be shown to the user.
class Notices {
 public:
  /// A repeated `message` is reported once.
  void warn(std::string message);

  /// Increments the counter for `description` ("links skipped for a missing id"), and stores the
  /// first few examples ("a.tml:12 (ei4)").
  void count(std::string_view description, std::string_view example);

  /// Returns `function()`, and assigns `code` to the counters that the call creates.
  auto call_with_code(NoticeCode code, const auto& function) {
    std::size_t index = counters_.size();
    auto result = function();
    for (; index < counters_.size(); ++index) counters_[index].code = code;
    return result;
  }

  [[nodiscard]] std::size_t get_count(std::string_view description) const;
  [[nodiscard]] std::size_t get_count(NoticeCode code) const;

  /// The warnings, then one line per counter, each in order of first occurrence.
  [[nodiscard]] std::vector<std::string> format_lines() const;

 private:
  struct Counter {
    std::string description;
    std::size_t count = 0;
    std::vector<std::string> examples;
    NoticeCode code = NoticeCode::kNone;
  };
  std::vector<std::string> warnings_;
  std::vector<Counter> counters_;
};

}  // namespace foldgrid
