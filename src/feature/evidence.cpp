#include "feature/evidence.hpp"

#include <algorithm>

#include "feature/numbering.hpp"

namespace foldgrid {
namespace {

/// For a lone template without `split_by`, whose rows keep their shape.
void copy_evidence(const ValueColumn& column, bool has_reals, KeyNumbering& numbering,
                   TypeEvidence& type) {
  type.rows.offsets = column.rows.offsets;
  type.rows.items.resize(column.rows.items.size());
  auto evidence = type.rows.items.begin();
  for (const std::uint32_t id : column.rows.items)
    *evidence++ = EvidenceId{numbering.get_number(id)};
  if (has_reals) type.values = column.reals;
}

/// `type` is already sized for its items and values.
void interleave_evidence(std::span<const TemplateColumn> templates, std::span<const PartId> parts,
                         std::uint64_t value_count, KeyNumbering& numbering, TypeEvidence& type) {
  // The inner loop reads a few items of each template, so it must not chase pointers.
  struct TemplateArrays {
    const std::uint32_t* offsets = nullptr;
    const std::uint32_t* ids = nullptr;
    const float* reals = nullptr;
    std::uint64_t first_key = 0;
  };
  std::vector<TemplateArrays> arrays;
  arrays.reserve(templates.size());
  for (std::uint64_t first_key = 0; const auto& [source, column] : templates) {
    arrays.push_back({column->rows.offsets.data(), column->rows.items.data(),
                      column->reals.empty() ? nullptr : column->reals.data(), first_key});
    first_key += column->values->size();
  }
  type.rows.offsets.resize(parts.size() + 1);
  EvidenceId* const items = type.rows.items.data();
  float* const values = type.values.empty() ? nullptr : type.values.data();
  std::size_t item_count = 0;
  for (std::size_t row = 0; row < parts.size(); ++row) {
    const std::uint64_t part_key = to_index(parts[row]) * value_count;
    for (const auto [offsets, ids, reals, first_key] : arrays) {
      for (std::size_t item = offsets[row], end = offsets[row + 1]; item < end;
           ++item, ++item_count) {
        items[item_count] = EvidenceId{numbering.get_number(part_key + first_key + ids[item])};
        if (values != nullptr) values[item_count] = reals != nullptr ? reals[item] : 1;
      }
    }
    type.rows.offsets[row + 1] = static_cast<std::uint32_t>(item_count);
  }
}

}  // namespace

void TypeNames::assemble_evidence(std::span<const TemplateColumn> templates, const Dataset& dataset,
                                  TypeEvidence& type) {
  std::size_t item_count = 0;
  bool has_reals = false;
  for (const auto& [source, column] : templates) {
    templates_.push_back({value_count_, source, column->values});
    value_count_ += column->values->size();
    item_count += column->rows.items.size();
    has_reals |= std::ranges::any_of(column->reals, [](float real) { return real != 1; });
  }
  check_evidence_limits(0, item_count);

  KeyNumbering numbering(dataset.part_count * value_count_, item_count);
  if (templates.size() == 1 && dataset.part_count == 1) {
    copy_evidence(*templates.front().column, has_reals, numbering, type);
  } else {
    type.rows.items.resize(item_count);
    type.values.resize(has_reals ? item_count : 0);
    interleave_evidence(templates, dataset.parts, value_count_, numbering, type);
  }
  check_evidence_limits(get_max_row_size(type.rows.offsets), item_count);

  keys_ = std::move(numbering).take_keys();
  type.evidence_count = narrow<std::uint32_t>(keys_.size());
}

EvidenceName TypeNames::get_name(EvidenceId evidence) const {
  const std::uint64_t key = keys_[to_index(evidence)];
  const std::uint64_t value = key % value_count_;
  const TemplateValues& template_values =
      *std::prev(std::ranges::upper_bound(templates_, value, {}, &TemplateValues::first_value));
  return {.part = narrow<PartId>(key / value_count_),
          .source = template_values.source,
          .value = template_values.values->format_value(
              static_cast<std::uint32_t>(value - template_values.first_value))};
}

}  // namespace foldgrid
