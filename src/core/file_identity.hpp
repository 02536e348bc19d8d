#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "core/hash.hpp"

/// Functions that identify a file. None of them opens a pipe or a device, and none throws.
namespace foldgrid {

/// Metadata that changes whenever the content of a file does.
struct FileStamp {
  std::uint64_t size = 0;
  /// Nanoseconds since the epoch. Unlike the mtime, the ctime cannot be reset by a user.
  std::uint64_t mtime_ns = 0;
  std::uint64_t ctime_ns = 0;

  bool operator==(const FileStamp&) const = default;
};

/// Empty unless `path` is a regular file.
std::optional<FileStamp> read_file_stamp(const std::filesystem::path& path);

/// `hash_bytes` of the content, in constant memory. Empty unless `path` is a readable regular file.
std::optional<Digest> hash_file(const std::filesystem::path& path);

/// The first `max_size` bytes. Empty unless `path` is a readable regular file.
std::optional<std::string> read_file_prefix(const std::filesystem::path& path,
                                            std::size_t max_size);

/// Whether both paths name one existing file, through any symbolic or hard links.
bool is_same_file(const std::filesystem::path& first, const std::filesystem::path& second);

}  // namespace foldgrid
