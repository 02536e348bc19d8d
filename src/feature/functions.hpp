#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "feature/column.hpp"
#include "feature/template.hpp"

/// The template functions that are not fitted. Every value is valid UTF-8.
namespace foldgrid {

/// The first or last `count` code points, or all there are.
std::string_view get_prefix(std::string_view text, std::size_t count);
std::string_view get_suffix(std::string_view text, std::size_t count);

/// Each run of one class of character becomes one mark: X (capitals), x (other letters), d
/// (digits), 漢, あ or ア. Any other character is its own class, and combining marks are dropped.
std::string compute_shape(std::string_view text);

/// Appends the words by ICU's rules, without spaces and punctuation, as views of `text`.
void append_words(std::string_view text, std::vector<std::string_view>& words);

/// The images of a column's values under a function, filled in the order of their ids. The start
/// and end markers are their own images.
struct FunctionImages {
  RaggedArray<std::uint32_t> rows{.offsets = {0, 1, 2}, .items = {kStartMarker, kEndMarker}};
  std::shared_ptr<ColumnValues> values = std::make_shared<ColumnValues>();

  void add(std::string_view text) {
    if (!text.empty()) rows.items.push_back(values->intern(text));
  }
};

/// Applies a template function that is not fitted, once per distinct value.
ValueColumn apply_text_function(const ValueColumn& column, FunctionCall call);

}  // namespace foldgrid
