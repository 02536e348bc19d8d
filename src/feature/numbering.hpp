#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <utility>
#include <vector>

namespace foldgrid {

/// Numbers keys from 0 in the order in which they are first seen.
class KeyNumbering {
 public:
  /// Keys are below `key_bound`, and about `lookup_count` will be asked for. A direct table serves
  /// where clearing it costs less than hashing them would.
  KeyNumbering(std::uint64_t key_bound, std::size_t lookup_count) {
    constexpr std::size_t kSlotsPerLookup = 8;
    if (key_bound <= kSlotsPerLookup * lookup_count) table_.assign(key_bound, kUnassignedId);
  }

  [[gnu::always_inline]] std::uint32_t get_number(std::uint64_t key) {
    std::uint32_t& slot = table_.empty() ? get_hashed_slot(key) : table_[key];
    if (slot == kUnassignedId) {
      slot = static_cast<std::uint32_t>(keys_.size());
      keys_.push_back(key);
    }
    return slot;
  }

  /// By number.
  [[nodiscard]] std::vector<std::uint64_t> take_keys() && { return std::move(keys_); }

 private:
  static constexpr std::uint32_t kUnassignedId = UINT32_MAX;

  /// Out of line, so that `get_number` stays small in the loops that call it.
  [[gnu::noinline]] std::uint32_t& get_hashed_slot(std::uint64_t key) {
    return hash_table_.try_emplace(key, kUnassignedId).first->second;
  }

  std::vector<std::uint32_t> table_;
  absl::flat_hash_map<std::uint64_t, std::uint32_t> hash_table_;
  std::vector<std::uint64_t> keys_;
};

}  // namespace foldgrid
