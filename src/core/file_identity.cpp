#include "core/file_identity.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "core/descriptor.hpp"

namespace foldgrid {

std::optional<FileStamp> read_file_stamp(const std::filesystem::path& path) {
  const auto to_nanoseconds = [](timespec time) {
    return static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec;
  };
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return FileStamp{static_cast<std::uint64_t>(status.st_size), to_nanoseconds(status.st_mtim),
                   to_nanoseconds(status.st_ctim)};
}

std::optional<Digest> hash_file(const std::filesystem::path& path) try {
  constexpr std::size_t kBlockSize = std::size_t{1} << 16U;
  if (!is_regular_file(path)) return std::nullopt;
  const Descriptor file(path, O_RDONLY);
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(),
                                                                       XXH3_freeState);
  if (!state || XXH3_128bits_reset(state.get()) != XXH_OK) return std::nullopt;
  std::vector<std::byte> block(kBlockSize);
  for (std::uint64_t offset = 0, size = kBlockSize; size == kBlockSize; offset += size) {
    size = file.read_at(offset, block);
    XXH3_128bits_update(state.get(), block.data(), size);
  }
  const XXH128_hash_t hash = XXH3_128bits_digest(state.get());
  return Digest{hash.high64, hash.low64};
} catch (const std::system_error&) {
  return std::nullopt;
}

std::optional<std::string> read_file_prefix(const std::filesystem::path& path,
                                            std::size_t max_size) try {
  if (!is_regular_file(path)) return std::nullopt;
  const Descriptor file(path, O_RDONLY);
  std::string bytes(std::min<std::uint64_t>(file.size(), max_size), '\0');
  bytes.resize(file.read_at(0, std::as_writable_bytes(std::span(bytes))));
  return bytes;
} catch (const std::system_error&) {
  return std::nullopt;
}

bool is_same_file(const std::filesystem::path& first, const std::filesystem::path& second) {
  std::error_code ignored_error;
  return equivalent(first, second, ignored_error);
}

}  // namespace foldgrid
