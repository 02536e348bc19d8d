#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/vocabulary.hpp"

namespace foldgrid {

/// The index of an absent token, bunsetsu or document.
inline constexpr std::uint32_t kNoIndex = std::numeric_limits<std::uint32_t>::max();

std::uint32_t narrow_size(const auto& items) { return narrow<std::uint32_t>(items.size()); }

/// The indices begin .. end - 1.
struct Range {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  [[nodiscard]] std::uint32_t size() const { return end - begin; }
  [[nodiscard]] bool contains(std::uint32_t index) const { return begin <= index && index < end; }
  [[nodiscard]] auto slice(std::string_view text) const { return text.substr(begin, size()); }
  [[nodiscard]] auto slice(std::u32string_view text) const { return text.substr(begin, size()); }
};

struct Document {
  /// Unique within the corpus unless two files contain parts of one document.
  std::string id;
  std::string file;
  Range sentences;
};

struct Sentence {
  /// Empty if the file has no sentence ids.
  std::string id;
  std::uint32_t document = 0;
  Range tokens;
  /// Empty if the analysis has no bunsetsu.
  Range bunsetsu;
  /// Its first line in its document's file.
  std::uint32_t line = 0;
};

struct Bunsetsu {
  Range tokens;
  /// The index of its content word.
  std::uint32_t content = 0;
  /// The bunsetsu that it depends on, or kNoIndex.
  std::uint32_t head = kNoIndex;
  /// D, P, A ...
  Symbol relation = kEmpty;
};

/// Tokenised text, with one column per token field. All indices are relative to the corpus. Heads
/// stay within their sentence and form no cycle. Readers append complete documents.
struct Corpus {
  Vocabulary strings;
  std::vector<Document> documents;
  std::vector<Sentence> sentences;
  std::vector<Bunsetsu> bunsetsu;

  /// Per token: the token that it depends on, or kNoIndex. In a bunsetsu analysis that is the
  /// content token of the head of its bunsetsu.
  std::vector<std::uint32_t> heads;

  /// By field name. A column may be shorter than `heads`: the missing values are empty.
  std::map<std::string, std::vector<Symbol>, std::less<>> columns;

  [[nodiscard]] std::uint32_t get_token_count() const { return narrow_size(heads); }

  /// Creates the column if needed, and pads it to `get_token_count()` for appending.
  std::vector<Symbol>& get_column(std::string_view name);

  /// Empty if `token` has no value for `field`.
  [[nodiscard]] Symbol get_symbol(std::string_view field, std::uint32_t token) const;
  [[nodiscard]] std::string_view get_text(std::string_view field, std::uint32_t token) const {
    return strings[get_symbol(field, token)];
  }

  [[nodiscard]] std::uint32_t find_sentence(std::uint32_t token) const;
  /// kNoIndex if the sentence of `token` has no bunsetsu.
  [[nodiscard]] std::uint32_t find_bunsetsu(std::uint32_t token) const;
};

/// `heads[i]` is the index in `heads` of the unit that unit i depends on, or kNoIndex. Returns the
/// highest index of each cycle.
std::vector<std::uint32_t> find_head_cycles(std::span<const std::uint32_t> heads);

}  // namespace foldgrid
