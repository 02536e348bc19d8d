#include "core/text.hpp"

#include <absl/strings/ascii.h>
#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/normalizer2.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <format>

#include "core/icu_status.hpp"
#include "core/ids.hpp"

namespace foldgrid {
namespace {

bool is_ascii_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

bool is_ascii_text(std::string_view text) { return std::ranges::all_of(text, absl::ascii_isascii); }

template <class Number>
std::optional<Number> parse_entire_text(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number value{};
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return value;
}

/// Bit i of the result is set if `bytes[i] == target`, for i in 0..7.
std::uint64_t match_word_bytes(const char* bytes, char target) {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::uint64_t kByteLowBits = 0x0101010101010101U;
  constexpr std::uint64_t kLowBits = 0x7f * kByteLowBits;
  constexpr std::uint64_t kGatherMultiplier = 0x0002040810204081U;
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  word ^= kByteLowBits * static_cast<std::uint8_t>(target);
  const std::uint64_t zero_bytes = ~(((word & kLowBits) + kLowBits) | word | kLowBits);
  return (zero_bytes * kGatherMultiplier) >> 56U;
}

/// Like `match_word_bytes`, for a `block` of up to 64 bytes.
std::uint64_t match_block_bytes(std::string_view block, char target) {
  std::uint64_t mask = 0;
  if (block.size() < 8) {
    for (std::size_t i = 0; i < block.size(); ++i) mask |= std::uint64_t{block[i] == target} << i;
    return mask;
  }
  const std::size_t last_offset = block.size() - 8;
  for (std::size_t i = 0; i < last_offset; i += 8) mask |= match_word_bytes(&block[i], target) << i;
  return mask | (match_word_bytes(&block[last_offset], target) << last_offset);
}

icu::StringPiece to_icu_piece(std::string_view text) {
  return {text.data(), narrow<std::int32_t>(text.size())};
}

template <std::floating_point Real>
std::string format_shortest(Real value) {
  std::array<char, 32> buffer{};
  const std::string_view scientific_text(
      buffer.data(),
      std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::scientific).ptr);
  if (!std::isfinite(value)) return std::string(scientific_text);
  const std::size_t mantissa_size = scientific_text.find('e');
  const long exponent = *parse_integer(scientific_text.substr(mantissa_size + 1));
  if (exponent < -4 || exponent >= 16) return std::string(scientific_text);

  std::string digits(scientific_text.substr(0, mantissa_size));
  std::erase_if(digits, [](char character) { return character == '.' || character == '-'; });
  if (exponent < 0) digits.insert(0, -exponent, '0');
  const std::size_t integer_size = std::max(exponent, 0L) + 1;
  if (digits.size() > integer_size) digits.insert(integer_size, 1, '.');
  digits.resize(std::max(digits.size(), integer_size), '0');
  return std::signbit(value) ? '-' + digits : digits;
}

}  // namespace

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_ascii_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_ascii_space(text.back())) text.remove_suffix(1);
  return text;
}

void split(std::string_view text, char separator, std::vector<std::string_view>& fields) {
  fields.clear();
  std::size_t begin = 0;
  // A branch per byte would be mispredicted at every separator.
  for (std::size_t offset = 0; offset < text.size(); offset += 64) {
    for (std::uint64_t mask = match_block_bytes(text.substr(offset, 64), separator); mask != 0;
         mask &= mask - 1) {
      const std::size_t end = offset + std::countr_zero(mask);
      fields.emplace_back(text.data() + begin, end - begin);
      begin = end + 1;
    }
  }
  fields.emplace_back(text.data() + begin, text.size() - begin);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> fields;
  split(text, separator, fields);
  return fields;
}

std::vector<std::string_view> split_on_whitespace(std::string_view text) {
  std::vector<std::string_view> fields;
  for (text = trim(text); !text.empty(); text = trim(text.substr(fields.back().size()))) {
    fields.emplace_back(text.begin(), std::ranges::find_if(text, is_ascii_space));
  }
  return fields;
}

std::optional<double> parse_number(std::string_view text) {
  const auto value = parse_entire_text<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<long> parse_integer(std::string_view text) { return parse_entire_text<long>(text); }

bool is_missing_mark(std::string_view text) {
  constexpr std::array<std::string_view, 18> kMissingMarkers{
      "na",  "n/a",  "<na>", "nan",     "null",    "none",  "?",     "-",      ".",
      "inf", "-inf", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"};
  text = trim(text);
  return std::ranges::any_of(kMissingMarkers, [&](std::string_view marker) {
    return std::ranges::equal(marker, text, {}, {}, absl::ascii_tolower);
  });
}

std::string format_number(double value) { return format_shortest(value); }
std::string format_number(float value) { return format_shortest(value); }

std::string format_count(std::uint64_t count) {
  if (count < 1000) return std::to_string(count);
  return std::format("{},{:03}", format_count(count / 1000), count % 1000);
}

std::string format_count(std::uint64_t count, std::string_view noun) {
  return std::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

std::string to_nfc(std::string text) {
  if (is_ascii_text(text)) return text;
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* nfc = icu::Normalizer2::getNFCInstance(status);
  throw_on_icu_failure(status);
  if (nfc->isNormalizedUTF8(to_icu_piece(text), status) != 0) return text;
  std::string normalized_text;
  icu::StringByteSink<std::string> sink(&normalized_text);
  nfc->normalizeUTF8(0, to_icu_piece(text), sink, nullptr, status);
  throw_on_icu_failure(status);
  return normalized_text;
}

std::string to_lower(std::string_view text) {
  if (is_ascii_text(text)) return absl::AsciiStrToLower({text.data(), text.size()});
  UErrorCode status = U_ZERO_ERROR;
  std::string lowercase_text;
  icu::StringByteSink<std::string> sink(&lowercase_text);
  icu::CaseMap::utf8ToLower("", 0, to_icu_piece(text), sink, nullptr, status);
  throw_on_icu_failure(status);
  return lowercase_text;
}

}  // namespace foldgrid
