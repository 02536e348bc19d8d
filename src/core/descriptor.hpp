#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace foldgrid {

/// An open file or directory. Every method throws std::system_error on failure.
class Descriptor {
 public:
  /// `flags` are those of open(2).
  Descriptor(const std::filesystem::path& path, int flags);
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&&) = delete;
  ~Descriptor();

  void write(std::span<const std::byte> bytes) const;
  /// Returns the number of bytes read, which is below `bytes.size()` only at the end of the file.
  [[nodiscard]] std::size_t read_at(std::uint64_t offset, std::span<std::byte> bytes) const;
  [[nodiscard]] std::uint64_t size() const;
  /// Returns `/proc/self/fd/N`, which remains valid after the file is unlinked.
  [[nodiscard]] std::filesystem::path get_proc_path() const {
    return "/proc/self/fd/" + std::to_string(fd_);
  }
  /// Starts asynchronous writeback.
  void start_sync() const;
  void sync() const;
  /// A network file system may report a failed write only now.
  void close();

 private:
  int fd_;
};

/// Makes the content of a file, or the entries of a directory, durable.
void sync_to_disk(const std::filesystem::path& path);

/// Throws std::runtime_error with `path`, `cause` and a remedy.
[[noreturn]] void throw_unwritable(const std::filesystem::path& path, std::error_code cause);

/// Returns 16 random hexadecimal digits.
std::string generate_unique_token();
/// Whether `text` has the format that `generate_unique_token` returns.
bool is_unique_token(std::string_view text);

/// Does nothing unless `path` is an empty directory: std::filesystem::remove also deletes a file or
/// a symbolic link.
void remove_empty_directory(const std::filesystem::path& path);

}  // namespace foldgrid
