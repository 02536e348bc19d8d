#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <generator>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/checksum.hpp"
#include "core/hash.hpp"
#include "store/hdf5/array.hpp"

/// Tables: one-dimensional arrays of records with named columns and a checksum.
namespace foldgrid::h5 {

/// Collects columns, each a function from row index to value, and writes them in blocks.
class TableWriter {
 public:
  template <class Value>
  using Getter = std::function<Value(std::size_t)>;

  explicit TableWriter(std::size_t row_count) : row_count_(row_count) {}

  /// Stored as int32, which is R's integer type.
  TableWriter& add_integers(const char* name, Getter<std::int64_t> getter);
  TableWriter& add_uint64s(const char* name, Getter<std::uint64_t> getter);
  TableWriter& add_doubles(const char* name, Getter<double> getter);
  /// Each view must remain valid only until the next call of `getter`.
  TableWriter& add_texts(const char* name, Getter<std::string_view> getter);
  TableWriter& add_digests(const char* name, Getter<Digest> getter);

  void write(const Handle& parent, const std::string& name) const;

 private:
  struct Column {
    const char* name;
    Handle type;
    std::size_t offset;
    std::function<void(std::size_t, std::byte*)> write_field;
  };

  template <class StoredType, class Value>
  TableWriter& add_numbers(const char* name, Scalar scalar, Getter<Value> getter);

  std::size_t row_count_;
  std::size_t row_bytes_ = 0;
  std::size_t padding_bytes_ = 0;
  std::vector<Column> columns_;
};

/// Reads the fields of one row, in the order of the `columns` passed to `read_rows`.
class TableRow {
 public:
  struct Field {
    const char* name;
    std::size_t offset;
    std::size_t width;
  };

  TableRow(const std::byte* bytes, std::span<const Field> fields)
      : bytes_(bytes), field_(fields.data()) {}

  template <class Number>
  Number read_number() {
    const Field& field = *field_++;
    if (field.width != sizeof(Number)) throw_mismatch("width", field.width, sizeof(Number));
    Number value;
    std::memcpy(&value, bytes_ + field.offset, sizeof value);
    return value;
  }

  /// Throws CorruptDataError unless the value is in 0..`bound` - 1.
  template <class Index = std::uint32_t>
  Index read_index(std::size_t bound = std::size_t{1} << 31U) {
    const auto value = read_number<std::uint32_t>();
    if (value >= bound) throw_mismatch("index", value, bound, "less than ");
    return static_cast<Index>(value);
  }

  std::string read_text();
  Digest read_digest();

 private:
  /// Reports a property of the field that was read last.
  [[noreturn]] void throw_mismatch(const char* property, std::size_t actual, std::size_t expected,
                                   const char* relation = "") const;

  const std::byte* bytes_;
  const Field* field_;
};

/// Yields each row, which is valid until the next one is read. The checksum is verified after the
/// last row, so no value can be trusted before the iteration has ended.
std::generator<TableRow&> read_rows(const Handle& parent, const char* table,
                                    std::vector<const char*> columns);

/// Throws CorruptDataError unless the two counts are equal.
void check_row_count(const char* table, std::size_t row_count, std::size_t expected_count);

/// For a table with a single text column.
void write_texts(const Handle& parent, const char* table, std::span<const std::string> texts,
                 const char* column = "name");
std::vector<std::string> read_texts(const Handle& parent, const char* table,
                                    const char* column = "name");

}  // namespace foldgrid::h5
