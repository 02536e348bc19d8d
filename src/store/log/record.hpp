#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "core/checksum.hpp"

/// A log is a sequence of records, one per finished cell: a LogHeader, the type precisions, the
/// reason, then the packed predictions. This is part of format version 1.
namespace foldgrid {

struct LogHeader {
  /// Covers the bytes after this field, up to the predictions.
  std::uint64_t checksum = 0;
  std::uint64_t predictions_checksum = 0;
  /// Since the log was opened.
  std::uint64_t elapsed_ms = 0;
  /// An index among the tasks that are in the grid.
  std::uint32_t task_index = 0;
  std::uint32_t config_index = 0;
  std::uint32_t repeat = 0;
  std::uint32_t fold = 0;
  std::uint32_t state = 0;
  std::uint32_t tested_count = 0;
  std::uint32_t correct_count = 0;
  std::uint32_t covered_count = 0;
  std::uint32_t precision_count = 0;
  std::uint32_t reason_bytes = 0;

  /// Returns the size of the record without its predictions.
  [[nodiscard]] std::size_t get_prefix_bytes() const {
    return sizeof(LogHeader) + precision_count * sizeof(double) + reason_bytes;
  }
};
static_assert(sizeof(LogHeader) == 64 && std::has_unique_object_representations_v<LogHeader>);

/// Seeded by the results file's generation, so that a record is valid only for that file.
inline std::uint64_t compute_prefix_checksum(std::span<const std::byte> prefix,
                                             const std::string& generation) {
  return compute_checksum(prefix.subspan(sizeof(LogHeader::checksum)),
                          compute_checksum(std::as_bytes(std::span(generation))));
}

/// What a rank needs to write a log.
struct LogDescriptor {
  std::string generation;
  /// One digit per task of the grid: its bytes per prediction.
  std::string widths;
  std::filesystem::path directory;

  /// Returns `directory`/GENERATION.RANK.EXTENSION.
  [[nodiscard]] std::filesystem::path get_rank_path(std::uint32_t rank,
                                                    std::string_view extension) const;
  [[nodiscard]] std::string to_string() const;
  static LogDescriptor parse(const std::string& text);
};

}  // namespace foldgrid
