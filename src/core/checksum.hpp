#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>

struct XXH3_state_s;

namespace foldgrid {

static_assert(std::endian::native == std::endian::little,
              "results files and logs are checksummed as little-endian bytes");

/// Stored data fails validation. The message describes the defect; the caller adds the file name.
class CorruptDataError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Returns the 64-bit XXH3 hash of `bytes`.
std::uint64_t compute_checksum(std::span<const std::byte> bytes, std::uint64_t seed = 0);

/// An incremental `compute_checksum`.
class RunningChecksum {
 public:
  RunningChecksum();

  void add(std::span<const std::byte> bytes);
  [[nodiscard]] std::uint64_t get_value() const;

 private:
  std::shared_ptr<XXH3_state_s> state_;
};

}  // namespace foldgrid
