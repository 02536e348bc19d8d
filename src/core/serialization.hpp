#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <type_traits>
#include <variant>
#include <vector>

/// Binary serialization, for MPI messages and the model file. `transfer(archive, value)` writes to
/// a Packer or reads from an Unpacker, so a struct lists its members once, in an overload of
/// `members(archive, value)`.
///
/// A trivially copyable value is encoded as its bytes, and a sequence as a 64-bit size followed by
/// its items. Both encodings are part of the model file format and must not change.
namespace foldgrid {

using Bytes = std::vector<std::byte>;

class Packer {
 public:
  /// Buffers all output until `take_bytes`.
  Packer() = default;
  /// Passes each full chunk to `write_chunk`, so that a large value is never in memory twice.
  Packer(std::size_t chunk_bytes, std::function<void(Bytes&)> write_chunk);

  void write(std::span<const std::byte> bytes);
  /// Returns the output that was not passed to `write_chunk`.
  Bytes take_bytes() { return std::move(bytes_); }

 private:
  Bytes bytes_;
  std::size_t chunk_bytes_ = bytes_.max_size();
  std::function<void(Bytes&)> write_chunk_;
};

class Unpacker {
 public:
  explicit Unpacker(Bytes bytes);
  /// `read_chunk` replaces the consumed buffer with the next chunk, of `byte_count` bytes in all.
  explicit Unpacker(std::function<void(Bytes&)> read_chunk, std::uint64_t byte_count = UINT64_MAX);

  /// Throws CorruptDataError if the input ends before `bytes` is filled.
  void read(std::span<std::byte> bytes);
  /// Throws CorruptDataError if fewer than `byte_count` bytes remain.
  void check_remaining(std::uint64_t byte_count) const;
  [[nodiscard]] bool is_at_end() const { return remaining_byte_count_ == 0; }

 private:
  Bytes bytes_;
  std::size_t offset_ = 0;
  std::uint64_t remaining_byte_count_;
  std::function<void(Bytes&)> read_chunk_;
};

template <class Archive, class... Values>
void transfer(Archive& archive, Values&... values);

template <class Archive, class Item>
void transfer_bytes(Archive& archive, std::span<Item> items) {
  if constexpr (std::is_same_v<Archive, Unpacker>) {
    archive.read(std::as_writable_bytes(items));
  } else {
    archive.write(std::as_bytes(items));
  }
}

/// Writes the size of `items`, or reads it and resizes `items`. Every item takes at least one byte,
/// which bounds the allocation for a corrupt size.
template <class Archive, class Sequence>
void transfer_size(Archive& archive, Sequence& items) {
  std::uint64_t size = items.size();
  transfer(archive, size);
  if constexpr (std::is_same_v<Archive, Unpacker>) {
    archive.check_remaining(size);
    items.resize(size);
  }
}

template <class Sequence>
concept Resizable = requires(std::remove_const_t<Sequence> sequence) { sequence.resize(0); };

template <class Archive, Resizable Sequence>
void members(Archive& archive, Sequence& items) {
  transfer_size(archive, items);
  if constexpr (std::is_trivially_copyable_v<typename Sequence::value_type>) {
    transfer_bytes(archive, std::span(items));
  } else {
    for (auto& item : items) transfer(archive, item);
  }
}

template <class Archive, class First, class Second>
void members(Archive& archive, std::pair<First, Second>& pair) {
  transfer(archive, pair.first, pair.second);
}

template <class Archive, class Key, class Value, class Compare>
void members(Archive& archive, std::map<Key, Value, Compare>& map) {
  std::vector<std::pair<Key, Value>> entries(map.begin(), map.end());
  transfer(archive, entries);
  if constexpr (std::is_same_v<Archive, Unpacker>) map = {entries.begin(), entries.end()};
}

template <class Archive, class... Types>
void members(Archive& archive, std::variant<Types...>& value) {
  std::size_t index = value.index();
  transfer(archive, index);
  if (index != value.index()) value = std::vector<std::variant<Types...>>{Types{}...}.at(index);
  std::visit([&](auto& alternative) { transfer(archive, alternative); }, value);
}

template <class Archive, class... Values>
void transfer(Archive& archive, Values&... values) {
  const auto transfer_value = [&]<class Value>(Value& value) {
    if constexpr (std::is_trivially_copyable_v<Value>) {
      transfer_bytes(archive, std::span(&value, 1));
    } else {
      members(archive, value);
    }
  };
  (transfer_value(values), ...);
}

template <class Value>
Bytes pack(Value value) {
  Packer packer;
  transfer(packer, value);
  return packer.take_bytes();
}

template <class Value>
Value unpack(Bytes bytes) {
  Unpacker unpacker(std::move(bytes));
  Value value{};
  transfer(unpacker, value);
  return value;
}

}  // namespace foldgrid
