#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/ragged.hpp"
#include "core/vocabulary.hpp"

/// Templates are evaluated one column at a time, on small dense ids.
namespace foldgrid {

/// The ids of the positions beyond a sentence. No text has them, so no text is mistaken for one.
inline constexpr std::uint32_t kStartMarker = 0;
inline constexpr std::uint32_t kEndMarker = 1;
inline constexpr std::uint32_t kFirstTextId = 2;

/// What the ids of a column stand for: texts, LIBSVM indices, or the pairs of a conjunction.
struct ColumnValues {
  /// By id, markers included. They point into `owned_texts` or into the corpus.
  std::vector<std::string_view> texts{"<s>", "</s>"};
  Vocabulary owned_texts;

  std::shared_ptr<const ColumnValues> left;
  std::shared_ptr<const ColumnValues> right;
  /// By id where there are no texts: an index, or left id * right->size() + right id.
  std::vector<std::uint64_t> keys;

  [[nodiscard]] std::size_t size() const { return texts.empty() ? keys.size() : texts.size(); }

  /// The id of a non-empty text, which is added if need be.
  std::uint32_t intern(std::string_view text);

  /// Differs for different ids: a text that could be taken for a marker, for a pair ("a & b") or
  /// for a list ("a | b") is put in backticks.
  [[nodiscard]] std::string format_value(std::uint32_t id) const;
};

/// A set of values per instance or per token.
struct ValueColumn {
  RaggedArray<std::uint32_t> rows;
  /// Indexed like `rows.items`; empty unless `number` was applied.
  std::vector<float> reals;
  std::shared_ptr<const ColumnValues> values;

  [[nodiscard]] float get_real(std::size_t item) const { return reals.empty() ? 1 : reals[item]; }
};

/// Throws InputError if an instance, or an entire column, has more evidence than the limits allow.
void check_evidence_limits(std::size_t instance_evidence_count, std::size_t total_evidence_count);

/// The maximum number of items in a row.
std::size_t get_max_row_size(std::span<const std::uint32_t> offsets);

ValueColumn make_column(const RaggedArray<Symbol>& field, const Vocabulary& strings);
ValueColumn make_column(std::span<const Symbol> field, const Vocabulary& strings);

/// Replaces each id by the ids of its row in `images`, which stand for `values`.
ValueColumn map_column(const RaggedArray<std::uint32_t>& ids,
                       const RaggedArray<std::uint32_t>& images,
                       std::shared_ptr<const ColumnValues> values);

/// Every pairing within each row; real values multiply.
ValueColumn conjoin_columns(const ValueColumn& left, const ValueColumn& right);

/// Fills rows of ids one after another, and keeps only the first of equal ids in a row.
class RowFiller {
 public:
  /// `add` is called at most `max_item_count` times, with ids below `id_bound`.
  RowFiller(std::size_t row_count, std::size_t max_item_count, std::size_t id_bound)
      : last_row_(id_bound, UINT32_MAX) {
    rows_.offsets.resize(row_count + 1);
    rows_.items.resize(narrow<std::uint32_t>(max_item_count));
  }

  void add(std::uint32_t id) {
    // Without a branch, as repeats cannot be predicted.
    rows_.items[size_] = id;
    size_ += std::exchange(last_row_[id], static_cast<std::uint32_t>(row_)) != row_ ? 1 : 0;
  }

  void end_row() { rows_.offsets[++row_] = static_cast<std::uint32_t>(size_); }

  RaggedArray<std::uint32_t> finish() && {
    rows_.items.resize(size_);
    return std::move(rows_);
  }

 private:
  RaggedArray<std::uint32_t> rows_;
  std::vector<std::uint32_t> last_row_;
  std::size_t row_ = 0;
  std::size_t size_ = 0;
};

}  // namespace foldgrid
