#include "core/atomic_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace foldgrid {
namespace {

using ContentWriter = std::function<void(const Descriptor&)>;

/// Whether `path` is a link in /proc, which refers to an open descriptor rather than to a path.
bool is_descriptor_link(const std::filesystem::path& path) {
  return is_symlink(path) && canonical(path.parent_path()).string().starts_with("/proc/");
}

/// Unlike `canonical`, this also follows a link whose target does not exist yet.
std::filesystem::path follow_symlinks(std::filesystem::path path) {
  constexpr int kMaxLinkCount = 40;
  for (int link_count = 0; is_symlink(path) && !is_descriptor_link(path); ++link_count) {
    if (link_count == kMaxLinkCount) throw std::system_error(ELOOP, std::generic_category());
    path = path.parent_path() / read_symlink(path);
  }
  return path;
}

void write_stream(const std::filesystem::path& path, const ContentWriter& write_content) {
  Descriptor stream(path, O_WRONLY | O_APPEND);
  write_content(stream);
  stream.close();
}

void replace_regular_file(const std::filesystem::path& path, const ContentWriter& write_content) {
  struct stat old_status{};
  const bool has_old_file = ::stat(path.c_str(), &old_status) == 0;
  if (has_old_file && ::access(path.c_str(), W_OK) != 0) {
    throw std::system_error(errno, std::generic_category());
  }
  create_directories(path.parent_path());
  const std::filesystem::path temporary_path =
      path.parent_path() / (".foldgrid-" + generate_unique_token());
  Descriptor file(temporary_path, O_WRONLY | O_CREAT | O_EXCL);
  try {
    if (has_old_file) {
      // Both fail on file systems without owners or modes, and only root may set another owner.
      const uid_t owner = ::geteuid() == 0 ? old_status.st_uid : ::geteuid();
      [[maybe_unused]] const int chown_result =
          ::chown(temporary_path.c_str(), owner, old_status.st_gid);
      ::chmod(temporary_path.c_str(), old_status.st_mode & ACCESSPERMS);
    }
    write_content(file);
    file.sync();
    file.close();
    rename_verified(temporary_path, path);
  } catch (...) {
    ::unlink(temporary_path.c_str());
    throw;
  }
}

}  // namespace

void write_file_atomically(const std::filesystem::path& path, std::string_view content) {
  write_file_atomically(
      path, [&](const Descriptor& file) { file.write(std::as_bytes(std::span(content))); });
}

void write_file_atomically(const std::filesystem::path& path,
                           const ContentWriter& write_content) try {
  const std::filesystem::path target = follow_symlinks(absolute(path));
  if (!target.has_filename() || is_directory(target)) {
    throw std::system_error(EISDIR, std::generic_category());
  }
  if (is_other(target) || is_descriptor_link(target)) {
    write_stream(target, write_content);
  } else {
    replace_regular_file(target, write_content);
  }
} catch (const std::system_error& error) {
  throw_unwritable(path, error.code());
}

void rename_verified(const std::filesystem::path& source, const std::filesystem::path& target) {
  struct stat source_status{};
  const bool has_source = ::lstat(source.c_str(), &source_status) == 0;
  std::error_code error;
  rename(source, target, error);
  if (!error) return;
  struct stat target_status{};
  if (!has_source || ::lstat(target.c_str(), &target_status) != 0 ||
      target_status.st_dev != source_status.st_dev ||
      target_status.st_ino != source_status.st_ino) {
    throw std::system_error(error);
  }
}

}  // namespace foldgrid
