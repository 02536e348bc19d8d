#include "core/hash.hpp"

#include <xxhash.h>

#include <array>
#include <format>

namespace foldgrid {

std::string to_string(const Digest& digest) {
  return std::format("{:016x}{:016x}", digest.high, digest.low);
}

Digest hash_bytes(std::span<const std::byte> bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.high64, hash.low64};
}

Hasher& Hasher::add(const std::vector<std::string>& texts) {
  RaggedArray<char> joined_texts;
  for (const std::string& text : texts) joined_texts.add_row(text);
  return add(joined_texts);
}

Hasher& Hasher::add_bytes(std::span<const std::byte> bytes) {
  const std::array<Digest, 2> chain{state_, hash_bytes(bytes)};
  state_ = hash_bytes(std::as_bytes(std::span(chain)));
  return *this;
}

}  // namespace foldgrid
