#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/error.hpp"
#include "task/spec.hpp"

namespace foldgrid {

/// A value of the grid file with its key and location. A getter for another type of value throws an
/// InputError that names the expected type.
struct GridEntry {
  enum class Container { kList, kTable };

  /// In NFC. An item of a list has the list's key.
  std::string key;
  Location location;
  std::variant<bool, std::int64_t, double, std::string, Container> value;
  /// A list's items, or a table's entries by key.
  std::vector<GridEntry> children;

  [[nodiscard]] bool is_table() const {
    return has_type<Container>() && std::get<Container>(value) == Container::kTable;
  }
  template <class Value>
  [[nodiscard]] bool has_type() const {
    return std::holds_alternative<Value>(value);
  }

  [[noreturn]] void fail(std::string_view message) const { throw InputError(location, message); }
  /// Throws an InputError: "KEY must be `expected`, not VALUE".
  [[noreturn]] void reject(std::string_view expected) const;

  [[nodiscard]] bool get_bool() const;
  [[nodiscard]] double get_number() const;
  [[nodiscard]] std::int64_t get_integer(std::int64_t min_value, std::int64_t max_value) const;
  /// Without Unicode normalization, which would change the bytes of a path.
  [[nodiscard]] const std::string& get_raw_text() const;
  /// In NFC, like the data. An integer is converted to its decimal digits.
  [[nodiscard]] std::string get_text() const;
  /// The text, which must be one of `choices`.
  [[nodiscard]] std::string get_choice(const std::vector<std::string>& choices) const;
  /// The text of each item.
  [[nodiscard]] std::vector<std::string> get_texts() const;

  /// A list's items; any other value is a list of one.
  [[nodiscard]] std::span<const GridEntry> get_items() const;
  /// A table's entries.
  [[nodiscard]] std::span<const GridEntry> get_entries() const;
  /// Null if the table lacks the key.
  [[nodiscard]] const GridEntry* find(std::string_view name) const;
  /// Throws unless every key of the table is in `valid_keys`. `title` names the table in the error.
  void check_keys(const std::vector<std::string>& valid_keys, std::string_view title) const;
  [[nodiscard]] KeyLocations get_locations() const;
};

/// Returns the root table of the TOML `text`. `file` is used in error locations.
GridEntry parse_toml(std::string_view text, const std::string& file);

/// Throws unless `name` can be part of a config name. `description` is what it names: "a task".
void validate_name(std::string_view name, std::string_view description, const Location& location);

}  // namespace foldgrid
