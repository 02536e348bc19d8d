#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "corpus/bunsetsu_builder.hpp"
#include "corpus/treebank.hpp"

namespace foldgrid {
namespace {

/// The value of `key` (such as "S-ID:") in `comment`, or empty.
std::string_view find_knp_comment_value(std::string_view comment, std::string_view key) {
  for (const std::string_view word : split_on_whitespace(comment.substr(1))) {
    if (word.starts_with(key)) return word.substr(key.size());
  }
  return {};
}

bool is_knp_number(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

/// The S-ID without its trailing -N parts of up to three digits.
std::string_view get_knp_document_id(std::string_view id) {
  for (std::size_t dash_index = id.rfind('-'); dash_index != std::string_view::npos;
       dash_index = id.rfind('-')) {
    const std::string_view part = id.substr(dash_index + 1);
    if (dash_index == 0 || part.size() > 3 || !is_knp_number(part)) break;
    id = id.substr(0, dash_index);
  }
  return id;
}

/// The link of a `line` that starts with `marker`. Empty for the line of a token "*" or "+".
std::optional<BunsetsuLink> parse_knp_link(std::string_view line, char marker) {
  if (line.size() < 2 || line[0] != marker || line[1] != ' ') return {};
  return parse_bunsetsu_link(line.substr(2, line.find(' ', 2) - 2));
}

Morpheme parse_knp_token(const LineReader& lines) {
  std::array<std::string_view, 11> fields;
  std::string_view remainder = lines.get_text();
  for (std::string_view& field : fields) {
    // Juman++ writes an ASCII space as a backslash and a space.
    const bool is_escaped_space = remainder.starts_with("\\  ");
    const std::size_t end = is_escaped_space ? 2 : std::min(remainder.find(' '), remainder.size());
    field = is_escaped_space ? " " : remainder.substr(0, end);
    remainder.remove_prefix(std::min(end + 1, remainder.size()));
  }
  if (!is_knp_number(fields[4]) || !is_knp_number(fields[6]) || !is_knp_number(fields[8]) ||
      !is_knp_number(fields[10])) {
    throw InputError(
        lines.get_location(),
        "not a KNP line: a token has 11 fields between single spaces (form, reading, "
        "lemma, then four names, each with its number), and a bunsetsu reads \"* 2D\"; "
        "give the output of `knp -tab`");
  }
  return {fields[0], {fields[3], fields[5]}, fields[7], fields[9], fields[2], fields[1]};
}

}  // namespace

void read_knp(const TextFile& file, Corpus& corpus, Notices& notices) {
  LineReader lines(file);
  BunsetsuBuilder builder(lines, corpus, notices);
  std::string_view sentence_id;
  while (lines.read_next()) {
    const std::string_view line = trim(lines.get_text());
    if (line.empty()) continue;
    if (line == "EOS") {
      builder.end_sentence(sentence_id);
      builder.set_document({});
      sentence_id = {};
    } else if (line.starts_with('#') && !builder.is_in_sentence()) {
      if (sentence_id.empty()) sentence_id = find_knp_comment_value(line, "S-ID:");
      const std::string_view document_id = find_knp_comment_value(line, "DOC:");
      builder.set_document(document_id.empty() ? get_knp_document_id(sentence_id) : document_id);
    } else if (line.starts_with(";;") && !builder.is_in_sentence()) {
      notices.count("error messages in KNP's output", to_string(lines.get_location()));
    } else if (const auto link = parse_knp_link(line, '*')) {
      builder.add_bunsetsu(*link);
    } else if (line.starts_with("# S-ID:")) {
      throw InputError(lines.get_location(), "the sentence before this one has no EOS; add it");
    } else if (!parse_knp_link(line, '+')) {
      builder.add_token(parse_knp_token(lines));
    }
  }
  builder.end_file();
}

}  // namespace foldgrid
