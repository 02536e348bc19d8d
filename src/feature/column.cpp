#include "feature/column.hpp"

#include <algorithm>
#include <format>
#include <numeric>

#include "core/error.hpp"
#include "core/limits.hpp"
#include "feature/numbering.hpp"
#include "feature/template.hpp"

namespace foldgrid {
namespace {

std::string format_text(const ColumnValues& values, std::uint32_t id, bool is_in_pair) {
  const std::string_view text = values.texts[id];
  const bool matches_marker =
      text == values.texts[kStartMarker] || text == values.texts[kEndMarker];
  const bool is_unambiguous =
      id < kFirstTextId || !(matches_marker || text.starts_with('`') || text.contains(" |") ||
                             (is_in_pair && text.contains(" &")));
  return is_unambiguous ? std::string(text) : quote_in_backticks(text);
}

std::shared_ptr<const ColumnValues> make_column_values(KeyNumbering symbols,
                                                       const Vocabulary& strings) {
  auto values = std::make_shared<ColumnValues>();
  const std::vector<std::uint64_t> keys = std::move(symbols).take_keys();
  values->texts.reserve(kFirstTextId + keys.size());
  for (const std::uint64_t symbol : keys) {
    values->texts.push_back(strings[static_cast<Symbol>(symbol)]);
  }
  return values;
}

/// Calls `visit(left item, right item)` for each pairing, row by row.
template <class Visitor>
void visit_pairings(const ValueColumn& left, const ValueColumn& right, Visitor visit) {
  for (std::size_t row = 0; row < left.rows.size(); ++row) {
    for (std::size_t a = left.rows.offsets[row]; a < left.rows.offsets[row + 1]; ++a) {
      for (std::size_t b = right.rows.offsets[row]; b < right.rows.offsets[row + 1]; ++b) {
        visit(a, b);
      }
    }
  }
}

/// Gives each pairing the id of its pair, and returns the pairs' keys. Sorting the pairings by
/// their left id leaves only the right one to look up, which is quicker than hashing both.
std::vector<std::uint64_t> number_pairs(const ValueColumn& left, const ValueColumn& right,
                                        std::span<std::uint32_t> ids) {
  struct Pairing {
    std::uint32_t right_id = 0;
    std::uint32_t pairing_index = 0;
  };
  std::vector<std::uint32_t> end_offsets(left.values->size() + 1);
  visit_pairings(left, right,
                 [&](std::size_t a, std::size_t) { ++end_offsets[left.rows.items[a] + 1]; });
  std::partial_sum(end_offsets.begin(), end_offsets.end(), end_offsets.begin());
  std::vector<Pairing> sorted_pairings(ids.size());
  std::uint32_t pairing_index = 0;
  visit_pairings(left, right, [&](std::size_t a, std::size_t b) {
    sorted_pairings[end_offsets[left.rows.items[a]]++] = {right.rows.items[b], pairing_index++};
  });

  const std::uint64_t stride = right.values->size();
  std::vector<std::uint64_t> keys;
  // By right id, how many pairs there were just after its latest.
  std::vector<std::uint32_t> latest_pair_counts(stride);
  for (std::size_t left_id = 0, i = 0; i < sorted_pairings.size(); ++left_id) {
    for (const std::size_t earlier_pair_count = keys.size(); i < end_offsets[left_id]; ++i) {
      const Pairing pairing = sorted_pairings[i];
      if (latest_pair_counts[pairing.right_id] <= earlier_pair_count) {
        keys.push_back(left_id * stride + pairing.right_id);
        latest_pair_counts[pairing.right_id] = static_cast<std::uint32_t>(keys.size());
      }
      ids[pairing.pairing_index] = latest_pair_counts[pairing.right_id] - 1;
    }
  }
  return keys;
}

}  // namespace

std::uint32_t ColumnValues::intern(std::string_view text) {
  const Symbol symbol = owned_texts.intern(text);
  const auto id = static_cast<std::uint32_t>(to_index(symbol) + kFirstTextId - 1);
  if (id == texts.size()) texts.push_back(owned_texts[symbol]);
  return id;
}

std::string ColumnValues::format_value(std::uint32_t id) const {
  if (!left) return texts.empty() ? std::to_string(keys[id]) : format_text(*this, id, false);
  std::string suffix;
  const ColumnValues* values = this;
  for (; values->left; values = values->left.get()) {
    const std::uint64_t pair = values->keys[id];
    const auto right_id = static_cast<std::uint32_t>(pair % values->right->size());
    suffix.insert(0, " & " + format_text(*values->right, right_id, true));
    id = static_cast<std::uint32_t>(pair / values->right->size());
  }
  return format_text(*values, id, true) + suffix;
}

void check_evidence_limits(std::size_t instance_evidence_count, std::size_t total_evidence_count) {
  constexpr std::size_t kMaxEvidencePerType = 1'000'000'000;
  if (instance_evidence_count <= limits::kMaxEvidencePerInstance &&
      total_evidence_count <= kMaxEvidencePerType)
    return;
  throw InputError(std::format(
      "it gives more than the limit of {}; narrow its ranges, or pair fewer sets with &",
      total_evidence_count > kMaxEvidencePerType
          ? std::format("{} pieces of evidence in all", kMaxEvidencePerType)
          : std::format("{} pieces of evidence for one instance",
                        limits::kMaxEvidencePerInstance)));
}

std::size_t get_max_row_size(std::span<const std::uint32_t> offsets) {
  std::uint32_t max_size = 0;
#pragma omp simd reduction(max : max_size)
  for (std::size_t row = 1; row < offsets.size(); ++row) {
    max_size = std::max(max_size, offsets[row] - offsets[row - 1]);
  }
  return max_size;
}

ValueColumn make_column(const RaggedArray<Symbol>& field, const Vocabulary& strings) {
  ValueColumn column;
  column.rows.offsets = field.offsets;
  column.rows.items.resize(field.items.size());
  KeyNumbering symbols(strings.size(), field.items.size());
  for (auto id = column.rows.items.begin(); const Symbol symbol : field.items) {
    *id++ = kFirstTextId + symbols.get_number(to_index(symbol));
  }
  column.values = make_column_values(std::move(symbols), strings);
  return column;
}

ValueColumn make_column(std::span<const Symbol> field, const Vocabulary& strings) {
  ValueColumn column;
  column.rows.offsets.reserve(field.size() + 1);
  column.rows.items.reserve(field.size());
  KeyNumbering symbols(strings.size(), field.size());
  for (const Symbol symbol : field) {
    if (symbol != kEmpty)
      column.rows.items.push_back(kFirstTextId + symbols.get_number(to_index(symbol)));
    column.rows.end_row();
  }
  column.values = make_column_values(std::move(symbols), strings);
  return column;
}

ValueColumn map_column(const RaggedArray<std::uint32_t>& ids,
                       const RaggedArray<std::uint32_t>& images,
                       std::shared_ptr<const ColumnValues> values) {
  const bool is_one_to_one =
      images.items.size() == images.size() && get_max_row_size(images.offsets) == 1;
  if (is_one_to_one && get_max_row_size(ids.offsets) <= 1) {
    ValueColumn mapped_column{.rows = ids, .values = std::move(values)};
    for (std::uint32_t& id : mapped_column.rows.items) id = images.items[id];
    return mapped_column;
  }

  std::size_t item_count = 0;
  for (const std::uint32_t id : ids.items) item_count += images[id].size();
  check_evidence_limits(0, item_count);
  RowFiller rows(ids.size(), item_count, values->size());
  for (std::size_t row = 0; row < ids.size(); ++row) {
    for (const std::uint32_t id : ids[row]) {
      for (const std::uint32_t image : images[id]) rows.add(image);
    }
    rows.end_row();
  }
  return {.rows = std::move(rows).finish(), .values = std::move(values)};
}

ValueColumn conjoin_columns(const ValueColumn& left, const ValueColumn& right) {
  ValueColumn column;
  column.rows.offsets.resize(left.rows.size() + 1);
  std::size_t item_count = 0;
  std::size_t max_pairing_count = 0;
  for (std::size_t row = 0; row < left.rows.size(); ++row) {
    const std::size_t pairing_count = left.rows[row].size() * right.rows[row].size();
    item_count += pairing_count;
    max_pairing_count = std::max(max_pairing_count, pairing_count);
    column.rows.offsets[row + 1] = static_cast<std::uint32_t>(item_count);
  }
  check_evidence_limits(max_pairing_count, item_count);

  if (!left.reals.empty() || !right.reals.empty()) {
    column.reals.reserve(item_count);
    visit_pairings(left, right, [&](std::size_t a, std::size_t b) {
      column.reals.push_back(left.get_real(a) * right.get_real(b));
    });
  }
  column.rows.items.resize(item_count);
  column.values = std::make_shared<const ColumnValues>(
      ColumnValues{.texts = {},
                   .left = left.values,
                   .right = right.values,
                   .keys = number_pairs(left, right, column.rows.items)});
  return column;
}

}  // namespace foldgrid
