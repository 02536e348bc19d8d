#include "store/hdf5/array.hpp"

#include <hdf5.h>

#include <algorithm>

#include "core/checksum.hpp"

namespace foldgrid::h5 {
namespace {

using Extent = std::vector<hsize_t>;

Handle make_dataspace(const Extent& extent) {
  return Handle(H5Screate_simple(static_cast<int>(extent.size()), extent.data(), nullptr));
}

Handle make_creation_properties(const Handle& type, Extent chunk_extent, StorageLayout layout) {
  Handle properties(H5Pcreate(H5P_DATASET_CREATE));
  if (layout.slices_per_chunk == 0) return properties;
  chunk_extent[0] = std::min<hsize_t>(chunk_extent[0], layout.slices_per_chunk);
  check_result(H5Pset_chunk(properties.get_id(), static_cast<int>(chunk_extent.size()),
                            chunk_extent.data()));
  if (layout.is_compressed) {
    check_result(H5Pset_deflate(properties.get_id(), 1));
  } else {
    const std::vector<std::byte> fill_value(H5Tget_size(type.get_id()), std::byte{0xff});
    check_result(H5Pset_fill_value(properties.get_id(), type.get_id(), fill_value.data()));
  }
  return properties;
}

/// Without a chunk cache, HDF5 transfers directly between the file and the buffer.
Handle make_uncached_access() {
  Handle access_properties(H5Pcreate(H5P_DATASET_ACCESS));
  check_result(H5Pset_chunk_cache(access_properties.get_id(), 0, 0, H5D_CHUNK_CACHE_W0_DEFAULT));
  return access_properties;
}

}  // namespace

Handle make_scalar_type(Scalar scalar) {
  const auto lock = lock_hdf5_library();
  const std::vector<Id> types{H5T_STD_U8LE, H5T_STD_U16LE, H5T_STD_I32LE, H5T_STD_U64LE,
                              H5T_IEEE_F64LE};
  return Handle(H5Tcopy(types[static_cast<std::size_t>(scalar)]));
}

Array::Array(std::string name, Handle dataset, Handle type)
    : name_(std::move(name)),
      dataset_(std::move(dataset)),
      type_(std::move(type)),
      element_bytes_(H5Tget_size(type_.get_id())) {
  const Handle space(H5Dget_space(dataset_.get_id()));
  Extent extent(check_result(H5Sget_simple_extent_ndims(space.get_id())));
  check_result(H5Sget_simple_extent_dims(space.get_id(), extent.data(), nullptr));
  shape_.assign(extent.begin(), extent.end());
}

Array Array::create(const Handle& parent, const std::string& name, Handle type, const Shape& shape,
                    StorageLayout layout) {
  const auto lock = lock_hdf5_library();
  const Extent extent(shape.begin(), shape.end());
  const Handle space = make_dataspace(extent);
  const Handle properties = make_creation_properties(type, extent, layout);
  const Handle access_properties = make_uncached_access();
  Handle dataset(H5Dcreate2(parent.get_id(), name.c_str(), type.get_id(), space.get_id(),
                            H5P_DEFAULT, properties.get_id(), access_properties.get_id()));
  return {name, std::move(dataset), std::move(type)};
}

Array Array::open(const Handle& parent, const std::string& name) {
  const auto lock = lock_hdf5_library();
  const Handle access_properties = make_uncached_access();
  Handle dataset(H5Dopen2(parent.get_id(), name.c_str(), access_properties.get_id()));
  Handle type(H5Dget_type(dataset.get_id()));
  return {name, std::move(dataset), std::move(type)};
}

Array Array::open(const Handle& parent, const std::string& name, Scalar scalar,
                  const Shape& shape) {
  const auto lock = lock_hdf5_library();
  Array array = open(parent, name);
  if (array.shape_ != shape ||
      H5Tequal(array.type_.get_id(), make_scalar_type(scalar).get_id()) <= 0) {
    throw CorruptDataError(name + " has an unexpected type or shape");
  }
  return array;
}

std::pair<Handle, Handle> Array::select_slices(const Shape& start, std::size_t byte_count) const {
  Extent offset(start.begin(), start.end());
  offset.resize(shape_.size());
  Extent count(shape_.begin(), shape_.end());
  std::fill_n(count.begin(), start.size(), 1);
  std::size_t slice_bytes = element_bytes_;
  for (const hsize_t length : count) slice_bytes *= length;
  count[start.size() - 1] = byte_count / slice_bytes;

  Handle file_space(H5Dget_space(dataset_.get_id()));
  check_result(H5Sselect_hyperslab(file_space.get_id(), H5S_SELECT_SET, offset.data(), nullptr,
                                   count.data(), nullptr));
  return {make_dataspace(count), std::move(file_space)};
}

void Array::write(const Shape& start, std::span<const std::byte> bytes) const {
  const auto lock = lock_hdf5_library();
  const auto [memory_space, file_space] = select_slices(start, bytes.size());
  check_result(H5Dwrite(dataset_.get_id(), type_.get_id(), memory_space.get_id(),
                        file_space.get_id(), H5P_DEFAULT, bytes.data()));
}

void Array::read(const Shape& start, std::span<std::byte> bytes) const {
  const auto lock = lock_hdf5_library();
  const auto [memory_space, file_space] = select_slices(start, bytes.size());
  check_result(H5Dread(dataset_.get_id(), type_.get_id(), memory_space.get_id(),
                       file_space.get_id(), H5P_DEFAULT, bytes.data()));
}

void Array::write_chunk(std::size_t first_slice, std::span<const std::byte> bytes) const {
  const auto lock = lock_hdf5_library();
  Extent offset(shape_.size());
  offset[0] = first_slice;
  check_result(
      H5Dwrite_chunk(dataset_.get_id(), H5P_DEFAULT, 0, offset.data(), bytes.size(), bytes.data()));
}

void Array::close_with_checksum(std::uint64_t checksum) {
  write_attribute(dataset_, "checksum", checksum);
  close();
}

void Array::verify_checksum(std::uint64_t checksum) const {
  if (read_number_attribute(dataset_, "checksum") != checksum) {
    throw CorruptDataError("the checksum of " + name_ + " does not match");
  }
}

}  // namespace foldgrid::h5
