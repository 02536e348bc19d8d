#include "core/vocabulary.hpp"

#include <absl/hash/hash.h>
#include <absl/strings/string_view.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <memory_resource>
#include <utility>

namespace foldgrid {
namespace {

constexpr std::size_t kMaxPackedBytes = 7;

/// Packs a `text` of 1 to 7 bytes and its length into a word, which is faster to hash and compare.
[[gnu::always_inline]] inline std::uint64_t pack_text(std::string_view text) {
  static_assert(std::endian::native == std::endian::little);
  const std::size_t size = text.size();
  const auto load_word = [&]<class Word>(Word word, std::size_t offset) {
    std::memcpy(&word, &text[offset], sizeof word);
    return std::uint64_t{word} << (8 * offset);
  };
  constexpr std::uint8_t kByte = 0;
  constexpr std::uint32_t kDword = 0;
  const std::uint64_t bytes =
      size >= 4 ? load_word(kDword, 0) | load_word(kDword, size - 4)
                : load_word(kByte, 0) | load_word(kByte, size / 2) | load_word(kByte, size - 1);
  return bytes | (std::uint64_t{size} << 56U);
}

/// A short `text` itself, else its hash with the top bit set; 0 only for the empty text.
[[gnu::always_inline]] inline std::uint64_t make_text_key(std::string_view text) {
  if (text.size() <= kMaxPackedBytes) return text.empty() ? 0 : pack_text(text);
  // If absl::string_view is not an alias of std::string_view, Abseil hashes it faster.
  return absl::Hash<absl::string_view>()({text.data(), text.size()}) | 1UL << 63U;
}

}  // namespace

/// Linear probing, which unlike a table with control bytes needs one prefetch per lookup.
struct Vocabulary::Index {
  /// A free slot is that of the empty text.
  struct Slot {
    std::uint64_t key = 0;
    Symbol symbol = kEmpty;
  };

  std::pmr::monotonic_buffer_resource arena;
  /// A power of two, and at most half full.
  std::vector<Slot> slots = std::vector<Slot>(16);

  [[nodiscard]] std::size_t get_home_index(std::uint64_t key) const {
    key *= 0x9e3779b97f4a7c15U;
    // The leading bits keep the order of the slots when the table grows.
    return ((key ^ (key >> 32U)) * 0xbf58476d1ce4e5b9U) >> (std::countl_zero(slots.size()) + 1);
  }

  /// The slot of `text`, or the free one where it belongs.
  [[gnu::always_inline]] Slot& find_slot(std::uint64_t key, std::string_view text,
                                         std::span<const std::string_view> texts) {
    for (std::size_t index = get_home_index(key);; index = (index + 1) & (slots.size() - 1)) {
      Slot& slot = slots[index];
      if (slot.key == key &&
          (text.size() <= kMaxPackedBytes || texts[to_index(slot.symbol)] == text))
        return slot;
      if (slot.key == 0) return slot;
    }
  }

  [[gnu::always_inline]] Symbol intern(std::uint64_t key, std::string_view text,
                                       std::vector<std::string_view>& texts) {
    if (key == 0) return kEmpty;
    Slot& slot = find_slot(key, text, texts);
    return slot.key != 0 ? slot.symbol : append(slot, key, text, texts);
  }

  [[gnu::noinline]] Symbol append(Slot& slot, std::uint64_t key, std::string_view text,
                                  std::vector<std::string_view>& texts) {
    const auto symbol = narrow<Symbol>(texts.size());
    auto* text_copy = static_cast<char*>(arena.allocate(text.size(), 1));
    std::ranges::copy(text, text_copy);
    texts.emplace_back(text_copy, text.size());
    slot = {key, symbol};
    if (2 * texts.size() > slots.size()) grow();
    return symbol;
  }

  void grow() {
    for (const Slot& slot : std::exchange(slots, std::vector<Slot>(2 * slots.size()))) {
      if (slot.key == 0) continue;
      std::size_t index = get_home_index(slot.key);
      while (slots[index].key != 0) index = (index + 1) & (slots.size() - 1);
      slots[index] = slot;
    }
  }
};

Vocabulary::Vocabulary() : index_(std::make_unique<Index>()), texts_{""} {}
Vocabulary::Vocabulary(Vocabulary&& other) noexcept = default;
Vocabulary& Vocabulary::operator=(Vocabulary&& other) noexcept = default;
Vocabulary::~Vocabulary() = default;

Symbol Vocabulary::intern(std::string_view text) {
  return index_->intern(make_text_key(text), text, texts_);
}

void Vocabulary::intern_all(std::span<const std::string_view> texts, std::span<Symbol> symbols) {
  std::array<std::uint64_t, 32> keys;
  for (std::size_t begin = 0; begin < texts.size(); begin += keys.size()) {
    const std::size_t count = std::min(keys.size(), texts.size() - begin);
    for (std::size_t i = 0; i < count; ++i) {
      keys[i] = make_text_key(texts[begin + i]);
      __builtin_prefetch(&index_->slots[index_->get_home_index(keys[i])]);
    }
    for (std::size_t i = 0; i < count; ++i)
      symbols[begin + i] = index_->intern(keys[i], texts[begin + i], texts_);
  }
}

std::optional<Symbol> Vocabulary::find(std::string_view text) const {
  if (text.empty()) return kEmpty;
  const Index::Slot& slot = index_->find_slot(make_text_key(text), text, texts_);
  return slot.key != 0 ? std::optional(slot.symbol) : std::nullopt;
}

}  // namespace foldgrid
