#pragma once

#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

namespace foldgrid {

/// Removes leading and trailing ASCII whitespace.
std::string_view trim(std::string_view text);

/// Splits at each `separator`, keeping empty fields. Overwrites `fields`, to reuse its capacity.
void split(std::string_view text, char separator, std::vector<std::string_view>& fields);
std::vector<std::string_view> split(std::string_view text, char separator);

/// Splits at runs of ASCII whitespace.
std::vector<std::string_view> split_on_whitespace(std::string_view text);

/// Parses all of `text` as a finite decimal number. A leading + is allowed.
std::optional<double> parse_number(std::string_view text);
std::optional<long> parse_integer(std::string_view text);

/// Whether `text` is a usual marker of a missing number, such as NA, ? or null.
bool is_missing_mark(std::string_view text);

/// The shortest text that parses to `value`, with an exponent only below 1e-4 and from 1e16 on.
/// Config names, LIBSVM labels and the bin names in model files depend on exactly this format.
std::string format_number(double value);
std::string format_number(float value);

/// `204,577`
std::string format_count(std::uint64_t count);
/// `1 group`, `1,540 groups`
std::string format_count(std::uint64_t count, std::string_view noun);

template <std::ranges::input_range Strings>
std::string join_strings(Strings&& strings, std::string_view separator) {
  return std::forward<Strings>(strings) | std::views::join_with(separator) |
         std::ranges::to<std::string>();
}

/// `text` must be valid UTF-8.
std::string to_nfc(std::string text);
std::string to_lower(std::string_view text);

}  // namespace foldgrid
