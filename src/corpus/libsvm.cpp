#include "corpus/libsvm.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <limits>

#include "core/text.hpp"

namespace foldgrid {
namespace {

/// Removes and returns the first token of `remainder`, which is trimmed before and after the call.
std::string_view consume_libsvm_token(std::string_view& remainder) {
  const auto end = std::ranges::find_if(remainder, [](char c) { return c == ' ' || c == '\t'; });
  const std::string_view token(remainder.begin(), end);
  remainder = trim(remainder.substr(token.size()));
  return token;
}

/// Accumulates the digits at `cursor` into `number`, and returns their count.
std::size_t consume_digits(const char*& cursor, std::uint64_t& number) {
  const char* begin = cursor;
  for (; *cursor >= '0' && *cursor <= '9'; ++cursor) number = 10 * number + (*cursor - '0');
  return cursor - begin;
}

/// Fast path: consumes leading entries of the form "12:-0.5" with one space between them. The byte
/// after `remainder` must be readable and non-numeric, as a newline, whitespace or # is.
void consume_simple_entries(std::string_view& remainder, std::vector<SparseEntry>& values) {
  constexpr std::size_t kMaxIndexDigits = 9;
  // Both operands of the division are then exact, so it rounds as `parse_number` does.
  constexpr std::array kPowersOfTen{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  const char* begin = remainder.data();
  const char* end = begin + remainder.size();
  while (begin < end) {
    const char* cursor = begin;
    std::uint64_t index = 0;
    const std::size_t index_length = consume_digits(cursor, index);
    if (index_length == 0 || index_length > kMaxIndexDigits || *cursor++ != ':') break;
    const bool is_negative = *cursor == '-';
    cursor += is_negative ? 1 : 0;
    std::uint64_t digits = 0;
    const std::size_t integer_length = consume_digits(cursor, digits);
    const std::size_t fraction_length = *cursor == '.' ? consume_digits(++cursor, digits) : 0;
    if (integer_length == 0 || integer_length + fraction_length >= kPowersOfTen.size() ||
        (cursor != end && *cursor != ' '))
      break;

    auto value = static_cast<double>(static_cast<std::int64_t>(digits) * (is_negative ? -1 : 1));
    if (fraction_length > 0) value /= kPowersOfTen[fraction_length];
    SparseEntry& entry = values.emplace_back();
    entry.index = static_cast<std::uint32_t>(index);
    entry.value = static_cast<float>(value);
    begin = cursor + 1;
  }
  remainder = trim({std::min(begin, end), end});
}

SparseEntry parse_sparse_entry(std::string_view token, const LineReader& lines) {
  const std::size_t colon_index = token.find(':');
  const auto index = parse_integer(token.substr(0, colon_index));
  const auto value =
      parse_number(colon_index == std::string_view::npos ? "" : token.substr(colon_index + 1));
  if (!index || *index < 0 || *index > std::numeric_limits<std::int32_t>::max() || !value ||
      std::abs(*value) > std::numeric_limits<float>::max()) {
    throw InputError(lines.get_location(),
                     std::format("\"{}\" is not index:value; write an integer from 0 to "
                                 "2147483647, a colon and a finite number, as in 7:0.5",
                                 token));
  }
  return {static_cast<std::uint32_t>(*index), static_cast<float>(*value)};
}

void read_libsvm_labels(std::string_view token, std::vector<std::string>& labels) {
  for (std::size_t begin = 0; begin < token.size();) {
    const std::size_t end = std::min(token.find(',', begin), token.size());
    labels.push_back(normalize_libsvm_label(token.substr(begin, end - begin)));
    begin = end + 1;
  }
}

void sort_sparse_entries(std::vector<SparseEntry>& values, const LineReader& lines) {
  using std::ranges::adjacent_find;
  if (adjacent_find(values, std::greater_equal(), &SparseEntry::index) == values.end()) return;
  std::ranges::sort(values, {}, &SparseEntry::index);
  const auto duplicate = adjacent_find(values, {}, &SparseEntry::index);
  if (duplicate != values.end()) {
    throw InputError(lines.get_location(),
                     std::format("index {} occurs twice in this row; keep one", duplicate->index));
  }
}

}  // namespace

std::string normalize_libsvm_label(std::string_view text) {
  if (const auto integer = parse_integer(text)) return std::to_string(*integer);
  // Adding zero turns -0 into 0.
  if (const auto number = parse_number(text)) return format_number(*number + 0.0);
  return std::string(text);
}

bool read_libsvm_row(LineReader& lines, LibsvmRow& row) {
  std::string_view remainder;
  while (remainder.empty()) {
    if (!lines.read_next()) return false;
    remainder = trim(lines.get_text().substr(0, lines.get_text().find('#')));
  }
  row.labels.clear();
  row.query = {};
  row.values.clear();

  for (bool is_first_token = true; !remainder.empty(); is_first_token = false) {
    const std::string_view token = consume_libsvm_token(remainder);
    if (is_first_token && !token.contains(':')) {
      read_libsvm_labels(token, row.labels);
    } else if (token.starts_with("qid:")) {
      row.query = token.substr(token.find(':') + 1);
    } else {
      row.values.push_back(parse_sparse_entry(token, lines));
    }
    consume_simple_entries(remainder, row.values);
  }
  sort_sparse_entries(row.values, lines);
  std::erase_if(row.values, [](const SparseEntry& entry) { return entry.value == 0; });
  return true;
}

}  // namespace foldgrid
