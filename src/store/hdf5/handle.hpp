#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

/// A thread-safe wrapper for the subset of HDF5 that the results file needs. A failed system call
/// throws std::system_error, and any other failure CorruptDataError.
namespace foldgrid::h5 {

using Id = std::int64_t;

/// The lock must be held during every HDF5 call, as most builds are not thread-safe.
[[nodiscard]] std::unique_lock<std::recursive_mutex> lock_hdf5_library();

/// Returns the result of a library call, or throws if it is negative.
std::int64_t check_result(std::int64_t result);

/// Owns a file, group, dataset or any other object of the library.
class Handle {
 public:
  /// `id` is the result of the call that opened the object.
  explicit Handle(Id id) : id_(check_result(id)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  Handle& operator=(Handle&&) = delete;
  ~Handle();

  [[nodiscard]] Id get_id() const { return id_; }

  /// Must be called on every modified object, as a write error may be reported only on closing.
  void close();

 private:
  Id id_;
};

Handle create_file(const std::filesystem::path& path);
/// Returns std::nullopt if the file lacks the HDF5 signature.
std::optional<Handle> open_file(const std::filesystem::path& path);

Handle create_group(const Handle& parent, const std::string& name);
Handle open_group(const Handle& parent, const std::string& name);
bool has_member(const Handle& group, const char* name);
/// Copies a dataset, with its attributes, from one group to another.
void copy_dataset(const Handle& source, const Handle& destination, const char* name);

void write_attribute(const Handle& object, const char* name, const std::string& text);
void write_attribute(const Handle& object, const char* name, std::uint64_t number);
/// Returns "" if the attribute is missing or is not a fixed-length string.
std::string read_text_attribute(const Handle& object, const char* name);
std::uint64_t read_number_attribute(const Handle& object, const char* name);

/// Returns a UTF-8 string type that is NUL-padded to `width` bytes.
Handle make_text_type(std::size_t width);

}  // namespace foldgrid::h5
