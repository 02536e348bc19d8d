#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "store/hdf5/handle.hpp"

namespace foldgrid::h5 {

using Shape = std::vector<std::size_t>;

enum class Scalar { kUint8, kUint16, kInt32, kUint64, kDouble };

Handle make_scalar_type(Scalar scalar);

/// The on-disk layout of an array.
struct StorageLayout {
  /// Slices of the first dimension per chunk; 0 for a contiguous layout. An unwritten chunk
  /// occupies no space, and reads as 0xff bytes.
  std::size_t slices_per_chunk = 0;
  bool is_compressed = false;
};

/// An HDF5 dataset, read and written without type conversion.
class Array {
 public:
  static Array create(const Handle& parent, const std::string& name, Handle type,
                      const Shape& shape, StorageLayout layout = {});
  static Array open(const Handle& parent, const std::string& name);
  /// Throws CorruptDataError unless the dataset has type `scalar` and this `shape`.
  static Array open(const Handle& parent, const std::string& name, Scalar scalar,
                    const Shape& shape);

  [[nodiscard]] const Handle& get_type() const { return type_; }
  [[nodiscard]] const Shape& get_shape() const { return shape_; }
  [[nodiscard]] std::size_t get_element_bytes() const { return element_bytes_; }

  /// `start` holds the leading indices. `bytes` holds an integral number of consecutive slices
  /// along the last of those dimensions.
  void write(const Shape& start, std::span<const std::byte> bytes) const;
  void read(const Shape& start, std::span<std::byte> bytes) const;
  /// Writes a complete uncompressed chunk, avoiding the copy that `write` would make.
  void write_chunk(std::size_t first_slice, std::span<const std::byte> bytes) const;

  /// Stores `checksum` as an attribute, and closes the dataset.
  void close_with_checksum(std::uint64_t checksum);
  /// Throws CorruptDataError unless `checksum` equals the stored one.
  void verify_checksum(std::uint64_t checksum) const;
  void close() { dataset_.close(); }

 private:
  Array(std::string name, Handle dataset, Handle type);
  /// Returns the memory dataspace and the file dataspace.
  [[nodiscard]] std::pair<Handle, Handle> select_slices(const Shape& start,
                                                        std::size_t byte_count) const;

  std::string name_;
  Handle dataset_;
  Handle type_;
  Shape shape_;
  std::size_t element_bytes_;
};

}  // namespace foldgrid::h5
