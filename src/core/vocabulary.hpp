#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/ids.hpp"

namespace foldgrid {

/// The id of a string in a Vocabulary. `Symbol{}` is the empty string.
enum class Symbol : std::uint32_t {};

inline constexpr Symbol kEmpty{};

/// Interns strings, numbered in insertion order. Returned views stay valid for its lifetime.
class Vocabulary {
 public:
  Vocabulary();
  Vocabulary(Vocabulary&& other) noexcept;
  Vocabulary& operator=(Vocabulary&& other) noexcept;
  ~Vocabulary();

  Symbol intern(std::string_view text);
  /// Sets `symbols[i] = intern(texts[i])` in order, but overlaps the cache misses.
  void intern_all(std::span<const std::string_view> texts, std::span<Symbol> symbols);
  [[nodiscard]] std::optional<Symbol> find(std::string_view text) const;

  std::string_view operator[](Symbol symbol) const { return texts_[to_index(symbol)]; }
  [[nodiscard]] std::size_t size() const { return texts_.size(); }

 private:
  struct Index;
  std::unique_ptr<Index> index_;
  std::vector<std::string_view> texts_;
};

}  // namespace foldgrid
