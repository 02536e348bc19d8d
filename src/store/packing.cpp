#include "store/packing.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/group_by.hpp"

namespace foldgrid {
namespace {

template <std::size_t kWidth>
void scatter_predictions(const std::byte* packed_labels, std::span<const std::uint32_t> columns,
                         std::byte* row) {
  // Folds that are grouped by document have long runs of consecutive columns, copied as blocks.
  constexpr std::size_t kBlockSize = 16;
  for (std::size_t block_start = 0; block_start < columns.size(); block_start += kBlockSize) {
    const std::size_t block_end = std::min(block_start + kBlockSize, columns.size());
    if (block_end - block_start == kBlockSize &&
        columns[block_end - 1] - columns[block_start] == kBlockSize - 1) {
      std::memcpy(row + columns[block_start] * kWidth, packed_labels + block_start * kWidth,
                  kBlockSize * kWidth);
      continue;
    }
    for (std::size_t i = block_start; i < block_end; ++i) {
      std::memcpy(row + columns[i] * kWidth, packed_labels + i * kWidth, kWidth);
    }
  }
}

}  // namespace

void pack_predictions(std::span<const LabelId> labels, std::span<std::byte> packed_labels) {
  if (packed_labels.size() != labels.size()) {
    std::ranges::copy(std::as_bytes(labels), packed_labels.begin());
    return;
  }
  const LabelId* source = labels.data();
  std::byte* destination = packed_labels.data();
#pragma omp simd
  for (std::size_t i = 0; i < labels.size(); ++i)
    destination[i] = static_cast<std::byte>(source[i]);
}

std::vector<LabelId> unpack_predictions(std::span<const std::byte> packed_labels,
                                        std::size_t width) {
  // Unpacks in blocks, as zero-initializing the result would take longer than the unpacking.
  std::array<LabelId, 1024> block{};
  std::vector<LabelId> labels;
  labels.reserve(packed_labels.size() / width);
  while (!packed_labels.empty()) {
    const std::size_t block_size = std::min(block.size(), packed_labels.size() / width);
    const std::byte* source = packed_labels.data();
    if (width == sizeof(LabelId)) {
      std::memcpy(block.data(), source, block_size * width);
    } else {
#pragma omp simd
      for (std::size_t i = 0; i < block_size; ++i) {
        block[i] = source[i] == kNoPredictionByte ? kNoLabel : static_cast<LabelId>(source[i]);
      }
    }
    labels.insert(labels.end(), block.begin(), block.begin() + block_size);
    packed_labels = packed_labels.subspan(block_size * width);
  }
  return labels;
}

std::optional<LabelId> find_invalid_label(std::span<const LabelId> labels,
                                          std::size_t label_count) {
  const LabelId* label = labels.data();
  const auto bound = narrow<std::uint16_t>(label_count);
  std::uint16_t invalid_mask = 0;
#pragma omp simd reduction(| : invalid_mask)
  for (std::size_t i = 0; i < labels.size(); ++i) {
    // kNoLabel wraps around to 0.
    invalid_mask |=
        static_cast<std::uint16_t>(static_cast<std::uint16_t>(label[i]) + 1) > bound ? 1 : 0;
  }
  if (invalid_mask == 0) return std::nullopt;
  return *std::ranges::find_if(labels,
                               [&](LabelId id) { return id != kNoLabel && to_index(id) >= bound; });
}

RowLayout::RowLayout(const Folds& folds) {
  for (std::uint32_t i = 0; i < folds.assignments[0].size(); ++i) {
    if (folds.assignments[0][i] != kNeverTested) instances.push_back(i);
  }
  columns = group_by<std::uint32_t>(folds.assignments.size() * folds.count, [&](const auto& emit) {
    for (std::size_t repeat = 0; repeat < folds.assignments.size(); ++repeat) {
      for (std::uint32_t column = 0; column < instances.size(); ++column) {
        emit(repeat * folds.count + to_index(folds.assignments[repeat][instances[column]]), column);
      }
    }
  });
}

void scatter_into_row(std::span<const std::byte> packed_labels,
                      std::span<const std::uint32_t> columns, std::span<std::byte> row) {
  const auto scatter =
      packed_labels.size() == columns.size() ? scatter_predictions<1> : scatter_predictions<2>;
  scatter(packed_labels.data(), columns, row.data());
}

}  // namespace foldgrid
