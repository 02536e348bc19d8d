#include "store/hdf5/handle.hpp"

#include <hdf5.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "core/checksum.hpp"

namespace foldgrid::h5 {
namespace {

static_assert(std::is_same_v<Id, hid_t>);

struct LibraryError {
  std::string description = "unknown HDF5 error";
  hid_t kind = H5I_INVALID_HID;
};

/// Returns the innermost error on the HDF5 error stack.
LibraryError get_last_library_error() {
  LibraryError library_error;
  const H5E_walk2_t visitor = [](unsigned depth, const H5E_error2_t* error,
                                 void* output) -> herr_t {
    if (depth == 0 && error->desc != nullptr) {
      *static_cast<LibraryError*>(output) = {error->desc, error->min_num};
    }
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, visitor, &library_error);
  return library_error;
}

Handle make_file_access() {
  Handle access_properties(H5Pcreate(H5P_FILE_ACCESS));
  // No file is changed in place, and many cluster file systems have no flock.
  check_result(H5Pset_file_locking(access_properties.get_id(), false, true));
  return access_properties;
}

void write_scalar(const Handle& object, const char* name, Id type, const void* value) {
  const Handle space(H5Screate(H5S_SCALAR));
  Handle attribute(
      H5Acreate2(object.get_id(), name, type, space.get_id(), H5P_DEFAULT, H5P_DEFAULT));
  check_result(H5Awrite(attribute.get_id(), type, value));
  attribute.close();
}

bool is_scalar_attribute(const Handle& attribute) {
  return H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute.get_id())).get_id()) == 1;
}

}  // namespace

std::unique_lock<std::recursive_mutex> lock_hdf5_library() {
  static std::recursive_mutex mutex;
  std::unique_lock lock(mutex);
  thread_local bool is_initialized = false;
  if (!std::exchange(is_initialized, true)) {
    // HDF5's exit handler crashes on a file that it failed to close.
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }
  errno = 0;
  return lock;
}

std::int64_t check_result(std::int64_t result) {
  if (result >= 0) return result;
  const int error_number = errno;
  const LibraryError library_error = get_last_library_error();
  // HDF5 includes this text in the description of every failed system call.
  if (error_number != 0 && library_error.description.contains("errno = ")) {
    throw std::system_error(error_number, std::generic_category());
  }
  throw CorruptDataError(library_error.description);
}

Handle::~Handle() {
  if (id_ < 0) return;
  const auto lock = lock_hdf5_library();
  H5Idec_ref(id_);
}

void Handle::close() {
  const auto lock = lock_hdf5_library();
  check_result(H5Idec_ref(std::exchange(id_, -1)));
}

Handle create_file(const std::filesystem::path& path) {
  const auto lock = lock_hdf5_library();
  const Handle access_properties = make_file_access();
  // Format 1.10 checksums its own structures; newer libraries must not write a newer format.
  check_result(H5Pset_libver_bounds(access_properties.get_id(), H5F_LIBVER_V110, H5F_LIBVER_V110));
  // Closing the file must fail while an object is open, as its writes would otherwise be deferred.
  check_result(H5Pset_fclose_degree(access_properties.get_id(), H5F_CLOSE_SEMI));
  return Handle(H5Fcreate(path.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, access_properties.get_id()));
}

std::optional<Handle> open_file(const std::filesystem::path& path) {
  const auto lock = lock_hdf5_library();
  const Handle access_properties = make_file_access();
  const Id file = H5Fopen(path.c_str(), H5F_ACC_RDONLY, access_properties.get_id());
  if (file < 0 && get_last_library_error().kind == H5E_NOTHDF5) return std::nullopt;
  return Handle(file);
}

Handle create_group(const Handle& parent, const std::string& name) {
  const auto lock = lock_hdf5_library();
  const Handle link_properties(H5Pcreate(H5P_LINK_CREATE));
  check_result(H5Pset_char_encoding(link_properties.get_id(), H5T_CSET_UTF8));
  return Handle(H5Gcreate2(parent.get_id(), name.c_str(), link_properties.get_id(), H5P_DEFAULT,
                           H5P_DEFAULT));
}

Handle open_group(const Handle& parent, const std::string& name) {
  const auto lock = lock_hdf5_library();
  return Handle(H5Gopen2(parent.get_id(), name.c_str(), H5P_DEFAULT));
}

bool has_member(const Handle& group, const char* name) {
  const auto lock = lock_hdf5_library();
  return check_result(H5Lexists(group.get_id(), name, H5P_DEFAULT)) > 0;
}

void copy_dataset(const Handle& source, const Handle& destination, const char* name) {
  const auto lock = lock_hdf5_library();
  check_result(
      H5Ocopy(source.get_id(), name, destination.get_id(), name, H5P_DEFAULT, H5P_DEFAULT));
}

void write_attribute(const Handle& object, const char* name, const std::string& text) {
  const auto lock = lock_hdf5_library();
  write_scalar(object, name, make_text_type(text.size()).get_id(), text.c_str());
}

void write_attribute(const Handle& object, const char* name, std::uint64_t number) {
  const auto lock = lock_hdf5_library();
  write_scalar(object, name, H5T_STD_U64LE, &number);
}

std::string read_text_attribute(const Handle& object, const char* name) {
  const auto lock = lock_hdf5_library();
  if (check_result(H5Aexists(object.get_id(), name)) == 0) return {};
  const Handle attribute(H5Aopen(object.get_id(), name, H5P_DEFAULT));
  const Handle type(H5Aget_type(attribute.get_id()));
  if (H5Tget_class(type.get_id()) != H5T_STRING || H5Tis_variable_str(type.get_id()) != 0 ||
      !is_scalar_attribute(attribute)) {
    return {};
  }
  std::string text(H5Tget_size(type.get_id()), '\0');
  check_result(H5Aread(attribute.get_id(), type.get_id(), text.data()));
  text.erase(text.find_last_not_of('\0') + 1);
  return text;
}

std::uint64_t read_number_attribute(const Handle& object, const char* name) {
  const auto lock = lock_hdf5_library();
  const Handle attribute(H5Aopen(object.get_id(), name, H5P_DEFAULT));
  if (!is_scalar_attribute(attribute))
    throw CorruptDataError(std::string(name) + " is not a scalar");
  std::uint64_t number = 0;
  check_result(H5Aread(attribute.get_id(), H5T_STD_U64LE, &number));
  return number;
}

Handle make_text_type(std::size_t width) {
  const auto lock = lock_hdf5_library();
  Handle type(H5Tcopy(H5T_C_S1));
  check_result(H5Tset_size(type.get_id(), std::max<std::size_t>(width, 1)));
  check_result(H5Tset_strpad(type.get_id(), H5T_STR_NULLPAD));
  check_result(H5Tset_cset(type.get_id(), H5T_CSET_UTF8));
  return type;
}

}  // namespace foldgrid::h5
