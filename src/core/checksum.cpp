#include "core/checksum.hpp"

#include <xxhash.h>

#include <new>

namespace foldgrid {

std::uint64_t compute_checksum(std::span<const std::byte> bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

RunningChecksum::RunningChecksum() : state_(XXH3_createState(), XXH3_freeState) {
  if (XXH3_64bits_reset(state_.get()) != XXH_OK) throw std::bad_alloc();
}

void RunningChecksum::add(std::span<const std::byte> bytes) {
  XXH3_64bits_update(state_.get(), bytes.data(), bytes.size());
}

std::uint64_t RunningChecksum::get_value() const { return XXH3_64bits_digest(state_.get()); }

}  // namespace foldgrid
