#include <absl/strings/match.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <array>
#include <filesystem>
#include <utility>

#include "core/icu_status.hpp"
#include "core/ids.hpp"
#include "core/text.hpp"
#include "corpus/overlay/alignment.hpp"

namespace foldgrid {
namespace {

constexpr std::array kBracketEscapes{"-LRB-", "-RRB-", "-LSB-", "-RSB-", "-LCB-", "-RCB-"};
constexpr std::int32_t kBracketEscapeBytes = 5;

bool starts_with_bracket_escape(std::string_view text) {
  const std::string prefix(text.substr(0, kBracketEscapeBytes));
  return std::ranges::any_of(
      kBracketEscapes, [&](const char* escape) { return absl::EqualsIgnoreCase(prefix, escape); });
}

bool is_ignored_character(UChar32 character) {
  constexpr std::uint32_t kCategories = U_GC_Z_MASK | U_GC_CC_MASK | U_GC_CF_MASK | U_GC_MN_MASK |
                                        U_GC_PD_MASK | U_GC_PS_MASK | U_GC_PE_MASK | U_GC_PI_MASK |
                                        U_GC_PF_MASK | U_GC_SK_MASK;
  return (U_GET_GC_MASK(character) & kCategories) != 0 || character == '"' || character == '\'' ||
         character == '\\';
}

const icu::Normalizer2& get_nfkd_normalizer() {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* nfkd = icu::Normalizer2::getNFKDInstance(status);
  throw_on_icu_failure(status);
  return *nfkd;
}

/// Bounds the cost of a comparison where the parses repeat themselves.
constexpr std::size_t kSearchKeyLength = 512;
/// Shorter matches occur by chance.
constexpr std::size_t kMinMatchLength = 8;

std::uint32_t find_interval(const std::vector<std::uint32_t>& starts, std::uint32_t position) {
  return narrow<std::uint32_t>(std::ranges::upper_bound(starts, position) - starts.begin() - 1);
}

/// Removes whitespace, because some parser formats do not allow it in an id.
std::string make_name_key(std::string_view name) {
  return join_strings(split_on_whitespace(name), "");
}

}  // namespace

void normalize_text(std::string_view text, NormalizedText& output) {
  static const icu::Normalizer2& nfkd = get_nfkd_normalizer();
  output.characters.clear();
  output.offsets.clear();
  const auto size = narrow<std::int32_t>(text.size());
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());

  icu::UnicodeString decomposition;
  for (std::int32_t next_offset = 0; next_offset < size;) {
    const std::int32_t offset = next_offset;
    const auto append_character = [&](UChar32 character) {
      if (is_ignored_character(character)) return;
      output.characters.push_back(u_foldCase(character, U_FOLD_CASE_DEFAULT));
      output.offsets.push_back(offset);
    };
    UChar32 character = 0;
    // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): the condition is inside ICU's macro.
    U8_NEXT_OR_FFFD(bytes, next_offset, size, character);
    if (character == '-' && starts_with_bracket_escape(text.substr(offset))) {
      next_offset = offset + kBracketEscapeBytes;
    } else if (character >= 0x80 && nfkd.getDecomposition(character, decomposition) != 0) {
      for (std::int32_t i = 0; i < decomposition.length(); i = decomposition.moveIndex32(i, 1)) {
        append_character(decomposition.char32At(i));
      }
    } else {
      append_character(character);
    }
  }
}

ParseIndex::ParseIndex(const Corpus& parses) {
  NormalizedText word;
  for (std::uint32_t token = 0; token < parses.get_token_count(); ++token) {
    token_starts_.push_back(narrow_size(characters_));
    normalize_text(parses.get_text("form", token), word);
    characters_ += word.characters;
  }
  token_starts_.push_back(narrow_size(characters_));
  for (const Sentence& sentence : parses.sentences) {
    sentence_starts_.push_back(token_starts_[sentence.tokens.begin]);
  }
  sentence_starts_.push_back(token_starts_.back());

  for (const Document& document : parses.documents) {
    const Range positions{sentence_starts_[document.sentences.begin],
                          sentence_starts_[document.sentences.end]};
    const std::filesystem::path stem = std::filesystem::path(document.file).stem();
    for (const std::string& name : {document.id, stem.string(), stem.stem().string()}) {
      std::vector<Range>& ranges = names_[make_name_key(name)];
      if (ranges.empty() || ranges.back().end < positions.begin) ranges.push_back(positions);
      ranges.back().end = positions.end;
    }
  }
}

std::uint32_t ParseIndex::find_token(std::uint32_t position) const {
  return find_interval(token_starts_, position);
}

std::uint32_t ParseIndex::find_sentence(std::uint32_t position) const {
  return find_interval(sentence_starts_, position);
}

std::span<const Range> ParseIndex::find_by_name(std::string_view name) const {
  const auto entry = names_.find(make_name_key(name));
  return entry == names_.end() ? std::span<const Range>() : entry->second;
}

Range ParseIndex::search_text(std::u32string_view text) {
  const auto to_key = [this](std::uint32_t position) {
    return get_characters().substr(position, kSearchKeyLength);
  };
  if (sorted_starts_.empty()) {
    sorted_starts_ = sentence_starts_;
    std::ranges::sort(sorted_starts_, {},
                      [&](std::uint32_t start) { return std::pair(to_key(start), start); });
  }

  std::size_t max_length = 0;
  std::int64_t text_start = 0;
  for (std::size_t offset = 0; max_length < std::min(text.size() - offset, kSearchKeyLength);
       ++offset) {
    const std::u32string_view probe = text.substr(offset, kSearchKeyLength);
    // The key with the longest common prefix is adjacent to `probe` in sorted order.
    const auto successor = std::ranges::lower_bound(sorted_starts_, probe, {}, to_key);
    for (const auto start :
         {successor, successor - (successor == sorted_starts_.begin() ? 0 : 1)}) {
      if (start == sorted_starts_.end()) continue;
      const std::size_t prefix_length = count_leading_matches(probe, to_key(*start));
      if (prefix_length <= max_length) continue;
      max_length = prefix_length;
      text_start = std::int64_t{*start} - narrow<std::int64_t>(offset);
    }
  }
  if (max_length < std::min(text.size(), kMinMatchLength)) return {};

  const auto size = narrow<std::int64_t>(text.size());
  const bool is_exact_match =
      text_start >= 0 && get_characters().substr(text_start).starts_with(text);
  const std::int64_t margin = is_exact_match ? 0 : size;
  const auto clamp_position = [this](std::int64_t position) {
    return narrow<std::uint32_t>(std::clamp<std::int64_t>(position, 0, token_starts_.back()));
  };
  return {clamp_position(text_start - margin), clamp_position(text_start + size + margin)};
}

}  // namespace foldgrid
