// An LD_PRELOAD library that gives a local file system the failure modes of NFS. It affects the
// paths below the directory NFS_ROOT, where an open file without links gives ESTALE, as if another
// host had removed it.
//
//   NFS_HOOK_PATTERN         A glob for "CALL PATH", where CALL is open, read, stat, list or
//   rename. NFS_HOOK_INDEX           The matching call, counted from 1, before which the hook runs.
//   NFS_HOOK_COMMAND         The hook: a shell command that acts as the other host.
//   NFS_STALE_PATTERN        A glob for the calls that always give ESTALE.
//   NFS_RETRANSMIT_RENAMES   If set, each rename is executed twice, and returns the second result.
//   NFS_CLOCK_SKEW_SECONDS   How far the clock of this host is ahead of the server's.

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string>

namespace {

long get_env_number(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? 0 : std::strtol(value, nullptr, 10);
}

bool matches_env_pattern(const char* name, const std::string& text) {
  const char* pattern = std::getenv(name);
  return pattern != nullptr && fnmatch(pattern, text.c_str(), 0) == 0;
}

std::string read_link(const std::string& path) {
  std::array<char, PATH_MAX> target{};
  const ssize_t length = readlink(path.c_str(), target.data(), target.size());
  return length < 0 ? "" : std::string(target.data(), length);
}

bool is_on_nfs(const std::string& absolute_path) {
  const char* root = std::getenv("NFS_ROOT");
  return root != nullptr && absolute_path.starts_with(root);
}

std::string make_absolute(const std::string& path) {
  return path.starts_with('/') ? path : read_link("/proc/self/cwd") + "/" + path;
}

/// Runs the hook if it is due. Returns whether the call must fail, and then sets `errno`.
bool intercept_path_call(const std::string& call, const std::string& absolute_path) {
  static std::atomic<long> match_count = 0;
  if (!is_on_nfs(absolute_path)) return false;
  const std::string event = call + " " + absolute_path;
  if (matches_env_pattern("NFS_HOOK_PATTERN", event) &&
      ++match_count == get_env_number("NFS_HOOK_INDEX")) {
    unsetenv("LD_PRELOAD");
    // NOLINTNEXTLINE(bugprone-command-processor)
    if (std::system(std::getenv("NFS_HOOK_COMMAND")) != 0) std::abort();
  }
  if (!matches_env_pattern("NFS_STALE_PATTERN", event)) return false;
  errno = ESTALE;
  return true;
}

bool intercept_descriptor_call(const std::string& call, int fd) {
  const int saved_errno = errno;
  const std::string path = read_link("/proc/self/fd/" + std::to_string(fd));
  struct stat status{};
  const bool is_stale =
      intercept_path_call(call, path) ||
      (is_on_nfs(path) && fstatat(fd, "", &status, AT_EMPTY_PATH) == 0 && status.st_nlink == 0);
  errno = is_stale ? ESTALE : saved_errno;
  return is_stale;
}

int open_path(const char* path, int flags, va_list arguments) {
  const mode_t mode = (flags & O_CREAT) != 0 ? va_arg(arguments, mode_t) : 0;
  if (intercept_path_call("open", make_absolute(path))) return -1;
  return static_cast<int>(syscall(SYS_openat, AT_FDCWD, path, flags, mode));
}

}  // namespace

// The declarations of the C library have reserved parameter names.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

int open(const char* path, int flags, ...) {
  va_list arguments;
  va_start(arguments, flags);
  const int fd = open_path(path, flags, arguments);
  va_end(arguments);
  return fd;
}
[[gnu::alias("open")]] int open64(const char* path, int flags, ...);

ssize_t read(int fd, void* buffer, size_t size) {
  return intercept_descriptor_call("read", fd) ? -1 : syscall(SYS_read, fd, buffer, size);
}

ssize_t pread(int fd, void* buffer, size_t size, off_t offset) {
  if (intercept_descriptor_call("read", fd)) return -1;
  return syscall(SYS_pread64, fd, buffer, size, offset);
}
[[gnu::alias("pread")]] ssize_t pread64(int fd, void* buffer, size_t size, off64_t offset);

ssize_t sendfile(int output_fd, int input_fd, off_t* offset, size_t size) noexcept {
  if (intercept_descriptor_call("read", input_fd)) return -1;
  return syscall(SYS_sendfile, output_fd, input_fd, offset, size);
}

ssize_t copy_file_range(int input_fd, off64_t* input_offset, int output_fd, off64_t* output_offset,
                        size_t size, unsigned flags) {
  if (intercept_descriptor_call("read", input_fd)) return -1;
  return syscall(SYS_copy_file_range, input_fd, input_offset, output_fd, output_offset, size,
                 flags);
}

int fstat(int fd, struct stat* status) noexcept {
  return intercept_descriptor_call("stat", fd) ? -1 : fstatat(fd, "", status, AT_EMPTY_PATH);
}

int fstat64(int fd, struct stat64* status) noexcept {
  return intercept_descriptor_call("stat", fd) ? -1 : fstatat64(fd, "", status, AT_EMPTY_PATH);
}

dirent* readdir(DIR* directory) {
  if (intercept_descriptor_call("list", dirfd(directory))) return nullptr;
  return reinterpret_cast<dirent* (*)(DIR*)>(dlsym(RTLD_NEXT, "readdir"))(directory);
}

int rename(const char* source, const char* target) noexcept {
  if (intercept_path_call("rename", make_absolute(target))) return -1;
  const int result = renameat(AT_FDCWD, source, AT_FDCWD, target);
  if (result != 0 || std::getenv("NFS_RETRANSMIT_RENAMES") == nullptr) return result;
  return renameat(AT_FDCWD, source, AT_FDCWD, target);
}

int clock_gettime(clockid_t clock, timespec* time) noexcept {
  const auto result = static_cast<int>(syscall(SYS_clock_gettime, clock, time));
  if (clock == CLOCK_REALTIME) time->tv_sec += get_env_number("NFS_CLOCK_SKEW_SECONDS");
  return result;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
