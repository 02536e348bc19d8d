#include "grid/leaks/column_names.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <initializer_list>
#include <vector>

#include "core/text.hpp"

namespace foldgrid {
namespace {

bool is_in_list(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::contains(words, word);
}

/// In lower case, split at punctuation and at camelCase boundaries.
std::vector<std::string> split_column_name(std::string_view name) {
  std::vector<std::string> words;
  char previous_char = ' ';
  const auto is_word_byte = [](char c) {
    return absl::ascii_isalnum(c) || !absl::ascii_isascii(c);
  };
  for (const char c : name) {
    if (is_word_byte(c)) {
      if (!is_word_byte(previous_char) ||
          (absl::ascii_islower(previous_char) && absl::ascii_isupper(c))) {
        words.emplace_back();
      }
      words.back() += absl::ascii_tolower(c);
    }
    previous_char = c;
  }
  return words;
}

/// The words of `name` without a trailing "id", "number" or similar; at least one.
std::vector<std::string> get_name_stem(std::string_view name) {
  std::vector<std::string> words = split_column_name(name);
  if (words.size() > 1 &&
      is_in_list(words.back(), {"id", "no", "nr", "num", "number", "code", "name", "key", "ref"})) {
    words.pop_back();
  }
  if (words.empty()) words.emplace_back();
  return words;
}

}  // namespace

bool is_id_name(const std::string& name) {
  const std::string lowercase_name = to_lower(name);
  if (is_in_list(lowercase_name, {"id", "uuid", "guid", "rowid", "idx", "#", "unnamed: 0",
                                  "row.names", "rownames"})) {
    return true;
  }
  if (lowercase_name.size() <= 2 || name.size() <= 2) return false;
  const auto is_separator = [](char c) { return c == '_' || c == ' ' || c == '.' || c == '-'; };
  const char preceding_char = name[name.size() - 3];
  return (lowercase_name.starts_with("id") && is_separator(lowercase_name[2])) ||
         (lowercase_name.ends_with("id") && is_separator(preceding_char)) ||
         (absl::ascii_islower(preceding_char) && (name.ends_with("Id") || name.ends_with("ID")));
}

bool is_subject_name(std::string_view name) {
  const std::vector<std::string> words = get_name_stem(name);
  std::string_view word = words.front();
  if (word.ends_with("id") && word.size() > 2) word.remove_suffix(2);
  return words.size() == 1 &&
         is_in_list(word,
                    {"patient", "subject", "subj", "participant", "speaker", "user", "username",
                     "customer", "client", "author", "writer", "person", "individual", "respondent",
                     "donor", "household", "session", "recording"});
}

bool is_school_subject(std::string_view value) {
  return is_in_list(get_name_stem(value).back(),
                    {"math", "maths", "mathematics", "physics", "chemistry", "biology", "science",
                     "history", "geography", "english", "literature", "music", "economics",
                     "philosophy", "reading", "writing"});
}

bool is_index_name(std::string_view name) {
  const std::vector<std::string> words = get_name_stem(name);
  return is_in_list(name, {"column_1", "...1", "level_0", "__index_level_0__"}) ||
         words.front() == "unnamed" ||
         (words.size() == 1 &&
          is_in_list(words.front(), {"index", "row", "rownum", "no", "nr", "obs", "record",
                                     "serial", "seq", "line"})) ||
         (words.size() == 2 && words.back() == "index" &&
          is_in_list(words.front(), {"row", "orig", "original", "old", "source", "sample"}));
}

bool is_year_name(std::string_view name) {
  return is_in_list(get_name_stem(name).back(), {"year", "yr"});
}

bool is_subyear_name(std::string_view name) {
  return is_in_list(get_name_stem(name).back(),
                    {"quarter", "qtr", "month", "week", "wk", "day", "period"});
}

bool is_word_field_name(std::string_view name) {
  return is_in_list(get_name_stem(name).back(), {"form", "word", "token", "surface", "lemma"});
}

}  // namespace foldgrid
