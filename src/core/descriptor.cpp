#include "core/descriptor.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <format>
#include <random>

namespace foldgrid {
namespace {

template <class Call>
auto retry_on_eintr(Call call) {
  for (;;) {
    const auto result = call();
    if (result >= 0) return result;
    if (errno != EINTR) throw std::system_error(errno, std::generic_category());
  }
}

}  // namespace

Descriptor::Descriptor(const std::filesystem::path& path, int flags)
    : fd_(retry_on_eintr([&] { return ::open(path.c_str(), flags | O_CLOEXEC, 0666); })) {}

Descriptor::~Descriptor() {
  if (fd_ >= 0) ::close(fd_);
}

void Descriptor::write(std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    bytes = bytes.subspan(retry_on_eintr([&] { return ::write(fd_, bytes.data(), bytes.size()); }));
  }
}

std::size_t Descriptor::read_at(std::uint64_t offset, std::span<std::byte> bytes) const {
  std::span<std::byte> unread_bytes = bytes;
  while (!unread_bytes.empty()) {
    const ssize_t byte_count = retry_on_eintr([&] {
      return ::pread(fd_, unread_bytes.data(), unread_bytes.size(), static_cast<off_t>(offset));
    });
    if (byte_count == 0) break;
    offset += byte_count;
    unread_bytes = unread_bytes.subspan(byte_count);
  }
  return bytes.size() - unread_bytes.size();
}

std::uint64_t Descriptor::size() const {
  struct stat status{};
  retry_on_eintr([&] { return ::fstat(fd_, &status); });
  return status.st_size;
}

// Only a hint: `sync` reports any error.
void Descriptor::start_sync() const { ::sync_file_range(fd_, 0, 0, SYNC_FILE_RANGE_WRITE); }

void Descriptor::sync() const {
  // EINVAL: the file system cannot sync this type of file, which is common for directories.
  retry_on_eintr([&] { return ::fsync(fd_) == 0 || errno == EINVAL ? 0 : -1; });
}

void Descriptor::close() {
  if (::close(std::exchange(fd_, -1)) != 0 && errno != EINTR) {
    throw std::system_error(errno, std::generic_category());
  }
}

void sync_to_disk(const std::filesystem::path& path) { Descriptor(path, O_RDONLY).sync(); }

void throw_unwritable(const std::filesystem::path& path, std::error_code cause) {
  const bool is_disk_full =
      cause.value() == ENOSPC || cause.value() == EDQUOT || cause.value() == EFBIG;
  throw std::runtime_error(std::format(
      "cannot write {}: {}; {}", path.string(), cause.message(),
      is_disk_full ? "stored data is intact: free disk space, then run the command again"
                   : "set --output to a path in a writable directory"));
}

std::string generate_unique_token() {
  std::random_device device;
  return std::format("{:08x}{:08x}", device(), device());
}

bool is_unique_token(std::string_view text) {
  constexpr std::size_t kTokenLength = 16;
  return text.size() == kTokenLength && text.find_first_not_of("0123456789abcdef") == text.npos;
}

void remove_empty_directory(const std::filesystem::path& path) { ::rmdir(path.c_str()); }

}  // namespace foldgrid
