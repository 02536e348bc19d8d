#include "grid/entry.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>

#include "core/suggest.hpp"
#include "core/text.hpp"

namespace foldgrid {
namespace {

std::string describe_value(const GridEntry& entry) {
  if (const auto* text = std::get_if<std::string>(&entry.value)) {
    return std::format("the text \"{:.60}\"", *text);
  }
  if (entry.has_type<bool>()) return entry.get_bool() ? "true" : "false";
  if (entry.has_type<double>()) return std::format("{:#}", std::get<double>(entry.value));
  if (entry.has_type<std::int64_t>()) return entry.get_text();
  if (entry.is_table()) return "a table";
  return entry.children.empty() ? "an empty list" : "a list";
}

/// TOML assigns a key to the last table header above it, so keys are often in the wrong table.
std::string_view get_key_section_hint(std::string_view key) {
  if (key == "seed") return "; it belongs at the top of the file, above every [heading]";
  if (key == "k" || key == "repeats") return "; it belongs under [folds]";
  if (key == "mode" || key == "sets") return "; it belongs under [ablation]";
  if (key == "learner") return "; it belongs under [[model]]";
  if (key == "train" || key == "test" || key == "label" || key == "group") {
    return "; it belongs under [[task]]";
  }
  return "";
}

}  // namespace

void GridEntry::reject(std::string_view expected) const {
  fail(std::format("\"{}\" must be {}, not {}", key, expected, describe_value(*this)));
}

bool GridEntry::get_bool() const {
  if (!has_type<bool>()) reject("true or false, without quotes");
  return std::get<bool>(value);
}

double GridEntry::get_number() const {
  if (has_type<std::int64_t>()) return static_cast<double>(std::get<std::int64_t>(value));
  if (!has_type<double>()) reject("a number, without quotes");
  if (!std::isfinite(std::get<double>(value))) reject("a finite number");
  // Adding zero turns -0 into 0.
  return std::get<double>(value) + 0.0;
}

std::int64_t GridEntry::get_integer(std::int64_t min_value, std::int64_t max_value) const {
  const auto* integer = std::get_if<std::int64_t>(&value);
  if (integer == nullptr) reject("an integer");
  if (*integer < min_value) reject(std::format("at least {}", min_value));
  if (*integer > max_value) reject(std::format("at most {}", max_value));
  return *integer;
}

const std::string& GridEntry::get_raw_text() const {
  if (!has_type<std::string>()) reject("text in quotes");
  return std::get<std::string>(value);
}

std::string GridEntry::get_text() const {
  return has_type<std::int64_t>() ? std::to_string(std::get<std::int64_t>(value))
                                  : to_nfc(get_raw_text());
}

std::string GridEntry::get_choice(const std::vector<std::string>& choices) const {
  std::string text = get_text();
  if (!std::ranges::contains(choices, text)) {
    fail(std::format("unknown {} \"{}\" ({})", key, text, suggest_name(text, choices)));
  }
  return text;
}

std::vector<std::string> GridEntry::get_texts() const {
  return {std::from_range, get_items() | std::views::transform(&GridEntry::get_text)};
}

std::span<const GridEntry> GridEntry::get_items() const {
  return has_type<Container>() && !is_table() ? std::span(children) : std::span(this, 1);
}

std::span<const GridEntry> GridEntry::get_entries() const {
  if (!is_table()) reject("a table (key = value lines under a [heading], or in { })");
  return children;
}

const GridEntry* GridEntry::find(std::string_view name) const {
  const auto table = get_entries();
  const auto entry_it = std::ranges::find(table, name, &GridEntry::key);
  return entry_it == table.end() ? nullptr : &*entry_it;
}

void GridEntry::check_keys(const std::vector<std::string>& valid_keys,
                           std::string_view title) const {
  for (const GridEntry& entry : get_entries()) {
    if (std::ranges::contains(valid_keys, entry.key)) continue;
    entry.fail(std::format("unknown key \"{}\" in {} ({}){}", entry.key, title,
                           suggest_name(entry.key, valid_keys), get_key_section_hint(entry.key)));
  }
}

KeyLocations GridEntry::get_locations() const {
  KeyLocations locations{.table = location};
  for (const GridEntry& entry : get_entries()) locations.keys[entry.key] = entry.location;
  return locations;
}

void validate_name(std::string_view name, std::string_view description, const Location& location) {
  if (name.empty() || name.starts_with('-') || name.find_first_of(",|=") != name.npos ||
      trim(name) != name || std::ranges::any_of(name, absl::ascii_iscntrl)) {
    throw InputError(
        location, std::format("\"{}\" cannot name {}: a name may not be empty, contain , | = or a "
                              "control character, start with -, or start or end with a space",
                              name, description));
  }
}

}  // namespace foldgrid
