#include "core/serialization.hpp"

#include <algorithm>
#include <format>

#include "core/checksum.hpp"

namespace foldgrid {

Packer::Packer(std::size_t chunk_bytes, std::function<void(Bytes&)> write_chunk)
    : chunk_bytes_(chunk_bytes), write_chunk_(std::move(write_chunk)) {}

void Packer::write(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    if (bytes_.size() == chunk_bytes_) {
      write_chunk_(bytes_);
      bytes_.clear();
    }
    const auto part = bytes.first(std::min(bytes.size(), chunk_bytes_ - bytes_.size()));
    bytes_.append_range(part);
    bytes = bytes.subspan(part.size());
  }
}

Unpacker::Unpacker(Bytes bytes) : bytes_(std::move(bytes)), remaining_byte_count_(bytes_.size()) {}

Unpacker::Unpacker(std::function<void(Bytes&)> read_chunk, std::uint64_t byte_count)
    : remaining_byte_count_(byte_count), read_chunk_(std::move(read_chunk)) {}

void Unpacker::check_remaining(std::uint64_t byte_count) const {
  if (byte_count <= remaining_byte_count_) return;
  throw CorruptDataError(std::format("serialized data is truncated: expected {} more bytes, got {}",
                                     byte_count, remaining_byte_count_));
}

void Unpacker::read(std::span<std::byte> bytes) {
  check_remaining(bytes.size());
  remaining_byte_count_ -= bytes.size();
  while (!bytes.empty()) {
    if (offset_ == bytes_.size()) {
      read_chunk_(bytes_);
      offset_ = 0;
    }
    const std::size_t size = std::min(bytes.size(), bytes_.size() - offset_);
    std::copy_n(bytes_.data() + offset_, size, bytes.data());
    offset_ += size;
    bytes = bytes.subspan(size);
  }
}

}  // namespace foldgrid
