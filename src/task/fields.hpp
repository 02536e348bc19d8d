#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/ragged.hpp"
#include "corpus/corpus.hpp"
#include "corpus/libsvm.hpp"

namespace foldgrid {

/// The input location of an instance.
struct Origin {
  Symbol file = kEmpty;
  std::uint32_t line = 0;
};

/// `name` if `names` contains it, else its unique case-insensitive match, else nullopt.
std::optional<std::string> match_name(std::string_view name, std::span<const std::string> names);

/// The distinct elements of `values` that are not set in `is_seen`, in order. Sets them there.
std::vector<Symbol> collect_unseen_values(std::span<const Symbol> values,
                                          std::vector<bool>& is_seen);

/// By column name.
using DistinctValues = std::map<std::string, std::vector<Symbol>>;

/// The per-instance values that templates read. All symbols belong to `corpus.strings`.
struct Fields {
  /// The text around the instances; without tokens for a table.
  Corpus corpus;
  /// Per instance.
  std::vector<Origin> origins;
  /// Per instance, its tokens in `corpus` (several if a tokenizer split a marked word); empty for
  /// rows. A token field reads the first token; offsets count outward from both ends.
  std::vector<Range> anchors;
  /// By name, one row of non-empty values per instance. A column shadows a token field.
  std::map<std::string, RaggedArray<Symbol>, std::less<>> columns;
  /// For LIBSVM data a row per instance, by ascending index and without zeros; otherwise no rows.
  RaggedArray<SparseEntry> sparse_rows;
  /// The documents of the `train` files, including those without instances. Round-robin assignment
  /// counts them all, so that tasks on one corpus have the same folds.
  std::vector<Symbol> documents;
  /// By field name, or by a prefix that ends in ".", the error hint for a field that is
  /// unavailable: {"dep.", "dependency fields need `parses`"}.
  std::map<std::string, std::string, std::less<>> hints;

  [[nodiscard]] std::size_t size() const { return origins.size(); }

  /// Starts the next instance.
  void add_instance(std::string_view file, std::size_t line);
  /// Adds `value` to `field` of the last instance. An empty `value` only declares the field, and a
  /// duplicate is ignored.
  void add_value(std::string_view field, Symbol value);
  void add_value(std::string_view field, std::string_view value) {
    add_value(field, corpus.strings.intern(value));
  }
  /// Extends every column to `size()` rows. Must be called before the columns are read.
  void pad_columns();

  /// Drops the instances that are not in `retained_rows`, which must be sorted.
  void retain_instances(std::span<const std::uint32_t> retained_rows);

  [[nodiscard]] Location get_location(std::size_t instance) const;
  [[nodiscard]] std::string format_location(std::size_t instance) const {
    return to_string(get_location(instance));
  }

  /// The columns and, where instances have anchors, the token fields.
  [[nodiscard]] std::vector<std::string> get_names() const;
  /// The exact name of the column or token field that matches `name` (see `match_name`).
  [[nodiscard]] std::optional<std::string> resolve_name(std::string_view name) const;
  /// A row per instance of the column or token field that `resolve_name` named.
  [[nodiscard]] RaggedArray<Symbol> get_values(std::string_view name) const;
};

}  // namespace foldgrid
