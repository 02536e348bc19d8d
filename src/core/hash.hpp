#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/ragged.hpp"

namespace foldgrid {

/// 128 bits of XXH3: the same on every run and machine.
struct Digest {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  auto operator<=>(const Digest&) const = default;
};

/// 32 hexadecimal digits.
std::string to_string(const Digest& digest);

Digest hash_bytes(std::span<const std::byte> bytes);

/// A value whose bytes are all significant: no padding and no pointers.
template <class T>
concept HashableValue = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, Digest>;

/// Hashes a sequence of values, including their boundaries: ("ab", "c") differs from ("a", "bc").
class Hasher {
 public:
  template <HashableValue T>
  Hasher& add(const T& value) {
    return add_bytes(std::as_bytes(std::span(&value, 1)));
  }
  template <HashableValue T>
  Hasher& add(const std::vector<T>& values) {
    return add_bytes(std::as_bytes(std::span(values)));
  }
  template <HashableValue T>
  Hasher& add(const RaggedArray<T>& rows) {
    return add(rows.offsets).add(rows.items);
  }
  Hasher& add(std::string_view text) { return add_bytes(std::as_bytes(std::span(text))); }
  Hasher& add(const std::vector<std::string>& texts);

  [[nodiscard]] Digest get_digest() const { return state_; }

 private:
  Hasher& add_bytes(std::span<const std::byte> bytes);

  Digest state_;
};

}  // namespace foldgrid
