#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

#include "core/descriptor.hpp"

namespace foldgrid {

/// Writes `content` to a temporary file in the directory of `path`, syncs it and renames it over
/// `path`, so a failure leaves the old file intact. Follows symbolic links, keeps the permissions,
/// rejects a read-only file and creates missing directories. A pipe, a device or an inherited
/// descriptor such as /dev/stdout is written directly. Throws std::runtime_error on failure.
void write_file_atomically(const std::filesystem::path& path, std::string_view content);

/// The same for content that `write_content` writes in chunks.
void write_file_atomically(const std::filesystem::path& path,
                           const std::function<void(const Descriptor&)>& write_content);

/// Like std::filesystem::rename, but succeeds if the rename took effect despite an error, as when
/// an NFS client retransmits a request that the server has already executed (rename(2), BUGS).
void rename_verified(const std::filesystem::path& source, const std::filesystem::path& target);

}  // namespace foldgrid
