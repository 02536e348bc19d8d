#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <format>
#include "core/error.hpp"

namespace foldgrid {

/// The locations of a grid file's table and of each of its keys.
struct KeyLocations {
  Location table;
  std::map<std::string, Location, std::less<>> keys;

  /// The location of `key`, or of the table if `key` is absent.
  [[nodiscard]] const Location& get(std::string_view key) const {
    const auto entry = keys.find(key);
    return entry == keys.end() ? table : entry->second;
  }
};

/// Throws an InputError at `key` of a TaskSpec or FoldSpec.
template <class... Arguments>
[[noreturn]] void reject_key(const auto& spec, std::string_view key,
                             std::format_string<Arguments...> message, Arguments&&... arguments) {
  throw InputError(spec.locations.get(key),
                   std::format(message, std::forward<Arguments>(arguments)...));
}

/// A field whose complete value a template uses as evidence.
struct CategoricalField {
  std::string name;
  bool ignores_case = false;

  auto operator<=>(const CategoricalField&) const = default;
};

/// A parsed `[[task]]`; absent keys are empty. Paths and globs have their variables expanded and
/// resolve against the working directory. `load_task` validates the values.
struct TaskSpec {
  std::string name;
  KeyLocations locations;

  std::vector<std::string> train;
  std::vector<std::string> test;
  std::vector<std::string> extra_train;
  std::vector<std::string> parses;
  std::vector<std::string> key;
  std::string sensemap;

  std::string format;
  std::string encoding;
  std::string delimiter;
  std::vector<std::string> columns;
  std::string tokenizer;

  std::string instances;
  std::map<std::string, std::vector<std::string>> where;
  std::string subtask;
  std::string agreement;
  std::uint32_t label_count = 0;

  std::string label;
  std::string id;
  std::string group;
  std::string group_period;
  std::string fold;
  std::string split_by;
  std::map<std::string, std::string> label_map;
  bool deduplicate = false;
  bool group_duplicates = true;
  bool allow_gold_context = false;

  /// Derived from the task's templates.
  std::vector<CategoricalField> categorical_fields;
  /// For a saved model: per column, the texts of the numbers in its training data.
  std::map<std::string, std::vector<std::string>> number_formats;

  [[nodiscard]] std::string get_label_or_default() const { return label.empty() ? "label" : label; }
};

enum class FoldAssignment { kStratified, kRoundRobin };

/// `[folds]` and the grid's seed.
struct FoldSpec {
  KeyLocations locations;
  std::uint32_t k = 10;
  std::uint32_t repeat_count = 1;
  FoldAssignment assign = FoldAssignment::kStratified;
  bool rebalance = true;
  std::uint64_t seed = 1;
};

}  // namespace foldgrid
