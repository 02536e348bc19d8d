#include "core/notices.hpp"

#include <algorithm>
#include <format>
#include <unordered_set>

#include "core/text.hpp"

namespace foldgrid {

void Notices::warn(std::string message) { warnings_.push_back(std::move(message)); }

void Notices::count(std::string_view description, std::string_view example) {
  constexpr std::size_t kMaxExampleCount = 3;
  auto counter = std::ranges::find(counters_, description, &Counter::description);
  if (counter == counters_.end())
    counter = counters_.insert(counter, {.description = std::string(description)});
  if (++counter->count <= kMaxExampleCount) counter->examples.emplace_back(example);
}

std::size_t Notices::get_count(std::string_view description) const {
  const auto counter = std::ranges::find(counters_, description, &Counter::description);
  return counter == counters_.end() ? 0 : counter->count;
}

std::size_t Notices::get_count(NoticeCode code) const {
  std::size_t sum = 0;
  for (const Counter& counter : counters_) sum += counter.code == code ? counter.count : 0;
  return sum;
}

std::vector<std::string> Notices::format_lines() const {
  std::vector<std::string> lines;
  std::unordered_set<std::string_view> seen_warnings;
  for (const std::string& warning : warnings_) {
    if (seen_warnings.insert(warning).second) lines.push_back(warning);
  }
  for (const Counter& counter : counters_) {
    lines.push_back(std::format("{}: {} ({}{})", counter.description, counter.count,
                                join_strings(counter.examples, "; "),
                                counter.count > counter.examples.size() ? "; ..." : ""));
  }
  return lines;
}

}  // namespace foldgrid
