#include "store/hdf5/table.hpp"

#include <hdf5.h>

#include <algorithm>
#include <charconv>
#include <format>

#include "core/ids.hpp"

namespace foldgrid::h5 {
namespace {

std::size_t get_rows_per_block(std::size_t row_bytes) {
  constexpr std::size_t kBlockBytes = 256U << 10U;
  return std::max<std::size_t>(1, kBlockBytes / row_bytes);
}

std::vector<TableRow::Field> find_fields(const Handle& row_type, std::span<const char*> columns) {
  const auto lock = lock_hdf5_library();
  std::vector<TableRow::Field> fields;
  for (const char* column : columns) {
    const auto index =
        narrow<unsigned>(check_result(H5Tget_member_index(row_type.get_id(), column)));
    const Handle type(H5Tget_member_type(row_type.get_id(), index));
    fields.push_back(
        {column, H5Tget_member_offset(row_type.get_id(), index), H5Tget_size(type.get_id())});
  }
  return fields;
}

}  // namespace

template <class StoredType, class Value>
TableWriter& TableWriter::add_numbers(const char* name, Scalar scalar, Getter<Value> getter) {
  const auto write_field = [get_value = std::move(getter)](std::size_t row, std::byte* field) {
    StoredType value{};
    if constexpr (std::is_same_v<StoredType, Value>) {
      value = get_value(row);
    } else {
      value = narrow<StoredType>(get_value(row));
    }
    std::memcpy(field, &value, sizeof value);
  };
  columns_.push_back({name, make_scalar_type(scalar), row_bytes_, write_field});
  row_bytes_ += sizeof(StoredType);
  return *this;
}

TableWriter& TableWriter::add_integers(const char* name, Getter<std::int64_t> getter) {
  return add_numbers<std::int32_t>(name, Scalar::kInt32, std::move(getter));
}

TableWriter& TableWriter::add_uint64s(const char* name, Getter<std::uint64_t> getter) {
  return add_numbers<std::uint64_t>(name, Scalar::kUint64, std::move(getter));
}

TableWriter& TableWriter::add_doubles(const char* name, Getter<double> getter) {
  return add_numbers<double>(name, Scalar::kDouble, std::move(getter));
}

TableWriter& TableWriter::add_texts(const char* name, Getter<std::string_view> getter) {
  std::size_t width = 1;
  std::size_t text_bytes = 0;
  for (std::size_t row = 0; row < row_count_; ++row) {
    const std::size_t size = getter(row).size();
    width = std::max(width, size);
    text_bytes += size;
  }
  const auto write_field = [get_text = std::move(getter)](std::size_t row, std::byte* field) {
    std::ranges::copy(get_text(row), reinterpret_cast<char*>(field));
  };
  columns_.push_back({name, make_text_type(width), row_bytes_, write_field});
  row_bytes_ += width;
  padding_bytes_ += width * row_count_ - text_bytes;
  return *this;
}

TableWriter& TableWriter::add_digests(const char* name, Getter<Digest> getter) {
  return add_texts(name,
                   [get_digest = std::move(getter), text = std::string()](std::size_t row) mutable {
                     text = to_string(get_digest(row));
                     return std::string_view(text);
                   });
}

void TableWriter::write(const Handle& parent, const std::string& name) const {
  const auto lock = lock_hdf5_library();
  Handle record_type(H5Tcreate(H5T_COMPOUND, row_bytes_));
  for (const Column& column : columns_) {
    check_result(H5Tinsert(record_type.get_id(), column.name, column.offset, column.type.get_id()));
  }
  // Compression is slow, and is worthwhile only if a few long texts widen every row.
  const std::size_t rows_per_block = get_rows_per_block(row_bytes_);
  const bool is_mostly_padding =
      row_count_ > rows_per_block && padding_bytes_ > row_count_ * row_bytes_ / 10 * 9;
  Array array =
      Array::create(parent, name, std::move(record_type), {row_count_},
                    is_mostly_padding ? StorageLayout{rows_per_block, true} : StorageLayout{});

  RunningChecksum checksum;
  std::vector<std::byte> block;
  for (std::size_t first_row = 0; first_row < row_count_; first_row += rows_per_block) {
    const std::size_t block_row_count = std::min(rows_per_block, row_count_ - first_row);
    block.clear();
    block.resize(block_row_count * row_bytes_);
    for (const Column& column : columns_) {
      for (std::size_t row = 0; row < block_row_count; ++row) {
        column.write_field(first_row + row, &block[row * row_bytes_ + column.offset]);
      }
    }
    checksum.add(block);
    array.write({first_row}, block);
  }
  array.close_with_checksum(checksum.get_value());
}

std::string TableRow::read_text() {
  const Field& field = *field_++;
  const std::string_view padded_text(reinterpret_cast<const char*>(bytes_ + field.offset),
                                     field.width);
  return std::string(padded_text.substr(0, padded_text.find('\0')));
}

Digest TableRow::read_digest() {
  constexpr std::size_t kWordDigits = 16;
  const std::string digits = read_text();
  if (digits.size() != 2 * kWordDigits) throw_mismatch("length", digits.size(), 2 * kWordDigits);
  Digest value;
  std::from_chars(digits.data(), digits.data() + kWordDigits, value.high, 16);
  std::from_chars(digits.data() + kWordDigits, digits.data() + 2 * kWordDigits, value.low, 16);
  return value;
}

void TableRow::throw_mismatch(const char* property, std::size_t actual, std::size_t expected,
                              const char* relation) const {
  throw CorruptDataError(std::format("column \"{}\": {} is {}, expected {}{}", field_[-1].name,
                                     property, actual, relation, expected));
}

std::generator<TableRow&> read_rows(const Handle& parent, const char* table,
                                    std::vector<const char*> columns) {
  const Array array = Array::open(parent, table);
  if (array.get_shape().size() != 1) throw CorruptDataError(std::string(table) + " is not a table");
  const std::vector<TableRow::Field> fields = find_fields(array.get_type(), columns);
  const std::size_t row_count = array.get_shape()[0];
  const std::size_t row_bytes = array.get_element_bytes();
  const std::size_t rows_per_block = get_rows_per_block(row_bytes);

  RunningChecksum checksum;
  std::vector<std::byte> block;
  for (std::size_t first_row = 0; first_row < row_count; first_row += rows_per_block) {
    block.resize(std::min(rows_per_block, row_count - first_row) * row_bytes);
    array.read({first_row}, block);
    checksum.add(block);
    for (std::size_t offset = 0; offset < block.size(); offset += row_bytes) {
      TableRow row(&block[offset], fields);
      co_yield row;
    }
  }
  array.verify_checksum(checksum.get_value());
}

void check_row_count(const char* table, std::size_t row_count, std::size_t expected_count) {
  if (row_count == expected_count) return;
  throw CorruptDataError(
      std::format("table \"{}\" has {} rows, expected {}", table, row_count, expected_count));
}

void write_texts(const Handle& parent, const char* table, std::span<const std::string> texts,
                 const char* column) {
  TableWriter(texts.size())
      .add_texts(column, [&](std::size_t row) -> std::string_view { return texts[row]; })
      .write(parent, table);
}

std::vector<std::string> read_texts(const Handle& parent, const char* table, const char* column) {
  std::vector<std::string> texts;
  for (TableRow& row : read_rows(parent, table, {column})) texts.push_back(row.read_text());
  return texts;
}

}  // namespace foldgrid::h5
