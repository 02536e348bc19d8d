#include "feature/amounts.hpp"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/text.hpp"

namespace foldgrid {
namespace {

/// In ASCII, with a space for each unit sign and each thousands separator. Empty if it cannot be.
std::string replace_amount_signs(std::string_view text, char decimal_mark) {
  constexpr UChar32 kFullWidthOffset = U'！' - U'!';
  const char thousands_separator = decimal_mark == '.' ? ',' : '.';
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  std::string ascii_text;
  for (std::size_t index = 0; index < text.size();) {
    UChar32 code_point = 0;
    U8_NEXT_UNSAFE(bytes, index, code_point);
    if (code_point >= '!' + kFullWidthOffset && code_point <= '~' + kFullWidthOffset)
      code_point -= kFullWidthOffset;
    const bool is_separator =
        code_point == thousands_separator || code_point == '\'' || code_point == U'’';
    if (is_separator && (ascii_text.empty() || u_isdigit(ascii_text.back()) == 0)) return {};
    if (is_separator || code_point == '%' ||
        (U_GET_GC_MASK(code_point) & (U_GC_SC_MASK | U_GC_ZS_MASK)) != 0) {
      ascii_text += ' ';
    } else if (code_point == U'−') {
      ascii_text += '-';
    } else if (code_point < 0x80) {
      ascii_text += code_point == decimal_mark ? '.' : static_cast<char>(code_point);
    } else {
      return {};
    }
  }
  return ascii_text;
}

/// Whether these are the groups of "1 234 567.8", or of India's "12 34 567.8".
bool are_digit_groups(const std::vector<std::string_view>& groups) {
  if (groups.size() < 2) return true;
  const std::string_view last_group = groups.back().substr(0, groups.back().find('.'));
  const auto is_valid_group = [](std::string_view group, std::size_t min_size) {
    return group.size() >= min_size && group.size() <= 3 &&
           group.find_first_not_of("0123456789") == std::string_view::npos;
  };
  return is_valid_group(groups.front(), 1) && !groups.front().starts_with('0') &&
         is_valid_group(last_group, 3) &&
         std::all_of(groups.begin() + 1, groups.end() - 1,
                     [&](std::string_view group) { return is_valid_group(group, 2); });
}

}  // namespace

std::optional<std::string> normalize_amount(std::string_view text, char decimal_mark) {
  const std::string ascii_text = replace_amount_signs(text, decimal_mark);
  std::string_view digits = trim(ascii_text);
  // Accountants write a debt in brackets.
  const bool is_bracketed = digits.starts_with('(') && digits.ends_with(')');
  std::string number_text = is_bracketed || digits.starts_with('-') ? "-" : "";
  if (is_bracketed) digits.remove_suffix(1);
  if (!number_text.empty() || digits.starts_with('+')) digits.remove_prefix(1);

  const std::vector<std::string_view> groups = split_on_whitespace(digits);
  for (const std::string_view group : groups) number_text += group;
  if (!are_digit_groups(groups) || !parse_number(number_text)) return std::nullopt;
  return number_text;
}

}  // namespace foldgrid
