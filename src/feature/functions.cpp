#include "feature/functions.hpp"

#include <absl/strings/ascii.h>
#include <unicode/brkiter.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <stdexcept>

#include "core/ids.hpp"
#include "core/text.hpp"
#include "feature/amounts.hpp"

namespace foldgrid {
namespace {

/// `character` itself where it belongs to no class; empty for a combining mark.
std::string_view get_shape_mark(std::string_view character) {
  constexpr UChar32 kLongVowelMark = U'ー';
  UChar32 code_point = 0;
  U8_GET_UNSAFE(reinterpret_cast<const std::uint8_t*>(character.data()), 0, code_point);
  UErrorCode status = U_ZERO_ERROR;
  const UScriptCode script = uscript_getScript(code_point, &status);
  if (script == USCRIPT_HAN) return "漢";
  if (script == USCRIPT_HIRAGANA) return "あ";
  if (script == USCRIPT_KATAKANA || code_point == kLongVowelMark) return "ア";
  const std::uint32_t category = U_GET_GC_MASK(code_point);
  if ((category & (U_GC_LU_MASK | U_GC_LT_MASK)) != 0) return "X";
  if ((category & U_GC_L_MASK) != 0) return "x";
  if ((category & U_GC_ND_MASK) != 0) return "d";
  return (category & U_GC_M_MASK) != 0 ? std::string_view() : character;
}

void append_icu_words(std::string_view text, std::vector<std::string_view>& words) {
  UErrorCode status = U_ZERO_ERROR;
  thread_local const std::unique_ptr<icu::BreakIterator> break_iterator(
      icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status));
  UText view = UTEXT_INITIALIZER;
  const icu::LocalUTextPointer icu_text(
      utext_openUTF8(&view, text.data(), narrow<std::int64_t>(text.size()), &status));
  if (break_iterator) break_iterator->setText(icu_text.getAlias(), status);
  if (!break_iterator || U_FAILURE(status) != 0) throw std::runtime_error("ICU cannot split words");

  std::int32_t begin = break_iterator->first();
  for (std::int32_t end = break_iterator->next(); end != icu::BreakIterator::DONE;
       end = break_iterator->next()) {
    if (break_iterator->getRuleStatus() >= UBRK_WORD_NONE_LIMIT) {
      words.push_back(text.substr(begin, end - begin));
    }
    begin = end;
  }
}

/// Whether ICU drops this character from the end of a word, whatever comes before it.
bool is_closing_punctuation(char c) {
  return c == '.' || c == ',' || c == '!' || c == '?' || c == ';' || c == ')';
}

std::string fold_case(std::string_view text) {
  return std::ranges::all_of(text, absl::ascii_isascii) ? absl::AsciiStrToLower(std::string(text))
                                                        : to_nfc(to_lower(text));
}

}  // namespace

std::string_view get_prefix(std::string_view text, std::size_t count) {
  std::size_t end = 0;
  for (; count > 0 && end < text.size(); --count) {
    ++end;
    while (end < text.size() && U8_IS_TRAIL(text[end])) ++end;
  }
  return text.substr(0, end);
}

std::string_view get_suffix(std::string_view text, std::size_t count) {
  std::size_t begin = text.size();
  while (count > 0 && begin > 0) {
    if (!U8_IS_TRAIL(text[--begin])) --count;
  }
  return text.substr(begin);
}

std::string compute_shape(std::string_view text) {
  std::string shape;
  while (!text.empty()) {
    const std::string_view character = get_prefix(text, 1);
    const std::string_view mark = get_shape_mark(character);
    if (!shape.ends_with(mark)) shape += mark;
    text.remove_prefix(character.size());
  }
  return shape;
}

void append_words(std::string_view text, std::vector<std::string_view>& words) {
  // No word spans a space or breaks between ASCII letters and digits, so most need no ICU call.
  thread_local std::vector<std::string_view> segments;
  split(text, ' ', segments);
  for (std::string_view segment : segments) {
    while (!segment.empty() && is_closing_punctuation(segment.back())) segment.remove_suffix(1);
    if (segment.empty()) continue;
    if (std::ranges::all_of(segment, absl::ascii_isalnum)) {
      words.push_back(segment);
    } else {
      append_icu_words(segment, words);
    }
  }
}

ValueColumn apply_text_function(const ValueColumn& column, FunctionCall call) {
  FunctionImages images;
  std::vector<std::string_view> words;
  for (const std::string_view text : std::span(column.values->texts).subspan(kFirstTextId)) {
    switch (call.function) {
      case TemplateFunction::kLower:
        images.add(fold_case(text));
        break;
      case TemplateFunction::kPrefix:
        images.add(get_prefix(text, call.count));
        break;
      case TemplateFunction::kSuffix:
        images.add(get_suffix(text, call.count));
        break;
      case TemplateFunction::kShape:
        images.add(compute_shape(text));
        break;
      case TemplateFunction::kAmount:
        images.add(normalize_amount(text, '.').value_or(std::string(text)));
        break;
      case TemplateFunction::kAmountComma:
        images.add(normalize_amount(text, ',').value_or(std::string(text)));
        break;
      default:
        words.clear();
        append_words(text, words);
        for (const std::string_view word : words) images.add(word);
    }
    images.rows.end_row();
  }
  return map_column(column.rows, images.rows, std::move(images.values));
}

}  // namespace foldgrid
