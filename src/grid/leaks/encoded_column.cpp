#include "grid/leaks/encoded_column.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <ranges>
#include <utility>

#include "core/number_sort.hpp"
#include "core/prefetch.hpp"
#include "core/text.hpp"
#include "feature/amounts.hpp"

namespace foldgrid {
namespace {

bool is_missing_value(std::string_view text) {
  return text.empty() || text == "_" ||
         (!absl::ascii_isdigit(text.back()) && is_missing_mark(text));
}

/// Each value as a number, with its code. Empty unless all are numbers with `decimal_mark`.
std::vector<std::pair<double, std::uint32_t>> parse_column_numbers(
    std::span<const std::string_view> values, char decimal_mark) {
  // Distinct integers above this may round to the same double.
  constexpr double kMaxExactInteger = 0x1p53;
  std::vector<std::pair<double, std::uint32_t>> numbers;
  numbers.reserve(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::string_view text = get_text_with_prefetch(values, i);
    std::optional<double> number = decimal_mark == '.' ? parse_number(text) : std::nullopt;
    if (!number) number = normalize_amount(text, decimal_mark).and_then(parse_number);
    if (!number || (*number > kMaxExactInteger && std::ranges::all_of(text, absl::ascii_isdigit))) {
      return {};
    }
    numbers.emplace_back(*number, static_cast<std::uint32_t>(numbers.size()) + 1);
  }
  return numbers;
}

/// Sets the values of `column`, whose codes are indices into `texts`, and renumbers those: numbers
/// in ascending order, with one code for "1" and "1.0".
void assign_value_codes(std::span<const std::string_view> texts, EncodedColumn& column) {
  std::vector<std::uint32_t> codes(texts.size());
  std::vector<std::string_view> values;
  values.reserve(texts.size());
  for (std::size_t i = 0; i < texts.size(); ++i) {
    if (is_missing_value(get_text_with_prefetch(texts, i))) continue;
    values.push_back(texts[i]);
    codes[i] = static_cast<std::uint32_t>(values.size());
  }
  auto numbers = parse_column_numbers(values, '.');
  if (numbers.empty()) numbers = parse_column_numbers(values, ',');
  if (numbers.empty()) {
    column.values = std::move(values);
  } else {
    sort_by_number(numbers);
    column.numbers.reserve(numbers.size());
    column.values.reserve(numbers.size());
    std::vector<std::uint32_t> ranks(values.size() + 1, kMissingCode);
    for (const auto& [number, code] : numbers) {
      if (column.numbers.empty() || column.numbers.back() != number) {
        column.numbers.push_back(number);
        column.values.push_back(values[code - 1]);
      }
      ranks[code] = static_cast<std::uint32_t>(column.numbers.size());
    }
    for (std::uint32_t& code : codes) code = ranks[code];
  }
  column.value_count = narrow<std::uint32_t>(column.values.size());
  for (std::uint32_t& code : column.codes) code = codes[code];
}

}  // namespace

bool EncodedColumn::is_integer() const {
  return is_numeric() &&
         std::ranges::all_of(numbers, [](double number) { return number == std::floor(number); });
}

bool EncodedColumn::has_identifier_values() const {
  if (is_numeric()) return is_integer();
  return std::ranges::all_of(values, [](std::string_view value) {
    return std::ranges::any_of(value, absl::ascii_isdigit);
  });
}

EncodedColumn encode_keys(std::vector<std::uint32_t> keys) {
  std::vector<std::uint32_t> codes(std::ranges::max(keys) + 1);
  for (const std::uint32_t key : keys) codes[key] = key == 0 ? 0 : 1;
  std::partial_sum(codes.begin(), codes.end(), codes.begin());
  for (std::uint32_t& key : keys) key = codes[key];
  return {.codes = std::move(keys), .value_count = codes.back()};
}

std::vector<EncodedColumn> encode_fields(const Fields& fields, const std::set<std::string>& names,
                                         std::span<const std::uint32_t> rows) {
  constexpr std::uint32_t kUnassignedCode = std::numeric_limits<std::uint32_t>::max();
  const Vocabulary& strings = fields.corpus.strings;
  // By symbol. Resetting only the used elements keeps the time linear for many columns.
  std::vector<std::uint32_t> codes(strings.size(), kUnassignedCode);
  std::vector<EncodedColumn> columns;
  for (const std::string& name : names) {
    const auto entry = fields.columns.find(name);
    const auto token_field =
        entry == fields.columns.end() ? fields.get_values(name) : RaggedArray<Symbol>();
    const RaggedArray<Symbol>& field = entry == fields.columns.end() ? token_field : entry->second;
    EncodedColumn column{name, std::vector<std::uint32_t>(rows.size())};
    std::vector<Symbol> symbols;
    std::size_t index = 0;
    for (; index < rows.size() && field[rows[index]].size() <= 1; ++index) {
      const Symbol symbol = field[rows[index]].empty() ? kEmpty : field[rows[index]].front();
      std::uint32_t& code = codes[to_index(symbol)];
      if (code == kUnassignedCode) {
        code = static_cast<std::uint32_t>(symbols.size());
        symbols.push_back(symbol);
      }
      column.codes[index] = code;
    }
    for (const Symbol symbol : symbols) codes[to_index(symbol)] = kUnassignedCode;
    if (index < rows.size()) continue;
    const auto get_text = [&](Symbol symbol) { return strings[symbol]; };
    assign_value_codes(symbols | std::views::transform(get_text) | std::ranges::to<std::vector>(),
                       column);
    columns.push_back(std::move(column));
  }
  return columns;
}

}  // namespace foldgrid
