#include <algorithm>
#include <format>
#include <utility>

#include "core/error.hpp"
#include "corpus/analyser.hpp"
#include "corpus/overlay/alignment.hpp"

namespace foldgrid {
namespace {

/// These two limits keep the time for a document proportional to its size. Parses that exceed them
/// are found by searching for their characters instead.
constexpr std::size_t kMaxNamedWindows = 4;
constexpr std::size_t kMaxParseRatio = 8;
/// Shorter text between two parsed sentences is treated as punctuation.
constexpr std::uint32_t kMinUnparsedLength = 3;

/// Appends the sentence `source` to the last document of `corpus`, without its columns.
void append_parsed_tree(const Corpus& parses, const Sentence& source, Corpus& corpus) {
  const auto first_token = corpus.get_token_count();
  const auto first_bunsetsu = narrow_size(corpus.bunsetsu);
  const auto map_token = [&](std::uint32_t token) {
    return token == kNoIndex ? token : token - source.tokens.begin + first_token;
  };
  for (std::uint32_t i = source.tokens.begin; i < source.tokens.end; ++i) {
    corpus.heads.push_back(map_token(parses.heads[i]));
  }
  for (std::uint32_t i = source.bunsetsu.begin; i < source.bunsetsu.end; ++i) {
    const Bunsetsu& unit = parses.bunsetsu[i];
    corpus.bunsetsu.push_back({.tokens = {map_token(unit.tokens.begin), map_token(unit.tokens.end)},
                               .content = map_token(unit.content),
                               .head = unit.head == kNoIndex
                                           ? kNoIndex
                                           : unit.head - source.bunsetsu.begin + first_bunsetsu,
                               .relation = corpus.strings.intern(parses.strings[unit.relation])});
  }
  corpus.sentences.push_back({.id = source.id,
                              .document = narrow_size(corpus.documents) - 1,
                              .tokens = {first_token, corpus.get_token_count()},
                              .bunsetsu = {first_bunsetsu, narrow_size(corpus.bunsetsu)}});
  ++corpus.documents.back().sentences.end;
}

void append_parsed_document(const Corpus& parses, const Alignment& alignment,
                            const RawDocument& raw, Corpus& corpus) {
  for (const auto& [name, values] : parses.columns) {
    std::vector<Symbol>& column = corpus.get_column(name);
    for (const AlignedSentence& match : alignment.sentences) {
      const Range tokens = parses.sentences[match.sentence].tokens;
      for (std::uint32_t i = tokens.begin; i < tokens.end; ++i) {
        const bool is_empty = i >= values.size() || values[i] == kEmpty;
        column.push_back(is_empty ? kEmpty : corpus.strings.intern(parses.strings[values[i]]));
      }
    }
  }
  const auto first_index = narrow_size(corpus.sentences);
  corpus.documents.push_back(
      {.id = raw.id, .file = raw.file, .sentences = {first_index, first_index}});
  for (const AlignedSentence& match : alignment.sentences) {
    append_parsed_tree(parses, parses.sentences[match.sentence], corpus);
    corpus.sentences.back().line = raw.line;
  }
}

/// `news.tml:2 d1 "the first words"`
std::string format_overlay_example(const RawDocument& raw, Range bytes) {
  constexpr std::size_t kMaxExcerptBytes = 30;
  std::size_t end = std::min<std::size_t>(bytes.end, bytes.begin + kMaxExcerptBytes);
  while (end < bytes.end && (raw.text[end] & 0xc0) == 0x80) ++end;
  std::string excerpt = raw.text.substr(bytes.begin, end - bytes.begin);
  std::ranges::replace(excerpt, '\n', ' ');
  return std::format("{} {} \"{}\"", to_string(Location{raw.file, raw.line}), raw.id, excerpt);
}

class ParseOverlay : public Analyser {
 public:
  explicit ParseOverlay(Corpus parses) : parses_(std::move(parses)), index_(parses_) {}

  AnalysedDocument analyse(const RawDocument& raw, Corpus& corpus, Notices& notices) override {
    normalize_text(raw.text, text_);
    alignment_ = find_best_alignment(raw);
    if (!alignment_.sentences.empty()) {
      next_position_ = alignment_.positions[alignment_.sentences.back().characters.end - 1] + 1;
    }
    append_parsed_document(parses_, alignment_, raw, corpus);

    const std::vector<std::uint32_t> parsed_starts = find_parsed_starts(raw, notices);
    const auto& starts = raw.sentence_starts.empty() ? parsed_starts : raw.sentence_starts;
    AnalysedDocument result{.document = narrow_size(corpus.documents) - 1};
    for (const Range mark : raw.marks) {
      result.marked_tokens.push_back(locate_mark(raw, mark, corpus, notices));
      // A mark that starts with a quote belongs to the sentence of the next word.
      const Range characters = to_character_range(mark);
      const auto offset = characters.size() > 0 ? text_.offsets[characters.begin] : mark.begin;
      const auto start_count = std::ranges::upper_bound(starts, offset) - starts.begin();
      result.mark_sentences.push_back(narrow<std::uint32_t>(std::max<long>(start_count, 1) - 1));
    }
    return result;
  }

 private:
  /// Tries a lookup by name, then the position after the previous document, then a text search.
  Alignment find_best_alignment(const RawDocument& raw) {
    const std::u32string_view text = text_.characters;
    Alignment best_alignment = align_with_parses(text, index_, {});
    const auto try_window = [&](Range window) {
      if (best_alignment.match_count == text.size()) return;
      Alignment candidate = align_with_parses(text, index_, window);
      if (candidate.match_count > best_alignment.match_count) best_alignment = std::move(candidate);
    };
    const auto try_name = [&](std::string_view name) {
      const std::span<const Range> windows = index_.find_by_name(name);
      for (const Range window : windows.first(std::min(windows.size(), kMaxNamedWindows))) {
        if (window.size() <= kMaxParseRatio * text.size()) try_window(window);
      }
    };
    try_name(raw.id);
    if (2 * best_alignment.match_count <= text.size()) std::ranges::for_each(raw.aliases, try_name);
    if (2 * best_alignment.match_count > text.size() || text.empty()) return best_alignment;

    const bool is_continuation = index_.get_characters().substr(next_position_).starts_with(text);
    try_window(is_continuation
                   ? Range{next_position_, narrow<std::uint32_t>(next_position_ + text.size())}
                   : index_.search_text(text));
    // The search window includes neighbouring documents, whose words make anchors ambiguous.
    if (!best_alignment.sentences.empty()) {
      try_window({index_.get_positions(best_alignment.sentences.front().sentence).begin,
                  index_.get_positions(best_alignment.sentences.back().sentence).end});
    }
    return best_alignment;
  }

  /// The starts of the parsed sentences, and ICU's in unparsed text, which is counted in `notices`.
  std::vector<std::uint32_t> find_parsed_starts(const RawDocument& raw, Notices& notices) const {
    const auto size = narrow_size(text_.offsets);
    std::vector<std::uint32_t> starts;
    const auto add_unparsed_range = [&](Range characters) {
      if (characters.size() < std::min(kMinUnparsedLength, size) || size == 0) return;
      Range bytes{text_.offsets[characters.begin], narrow_size(raw.text)};
      if (characters.end < size) bytes.end = text_.offsets[characters.end];
      notices.count(alignment_.sentences.empty() ? "documents not found in `parses`"
                                                 : "passages not found in `parses`",
                    format_overlay_example(raw, bytes));
      for (const std::uint32_t start : find_sentence_starts(bytes.slice(raw.text))) {
        starts.push_back(bytes.begin + start);
      }
    };
    std::uint32_t covered_end = 0;
    for (const AlignedSentence& match : alignment_.sentences) {
      add_unparsed_range({covered_end, match.characters.begin});
      starts.push_back(text_.offsets[match.characters.begin]);
      covered_end = match.characters.end;
    }
    add_unparsed_range({covered_end, size});
    return starts;
  }

  [[nodiscard]] Range to_character_range(Range bytes) const {
    const auto to_character = [this](std::uint32_t byte) {
      return narrow<std::uint32_t>(std::ranges::lower_bound(text_.offsets, byte) -
                                   text_.offsets.begin());
    };
    return {to_character(bytes.begin), to_character(bytes.end)};
  }

  /// The tokens of `mark` in the last document of `corpus`, if half of its characters are aligned.
  Range locate_mark(const RawDocument& raw, Range mark, const Corpus& corpus,
                    Notices& notices) const {
    const Range characters = to_character_range(mark);
    Range parse_range{kNoIndex, 0};
    std::uint32_t aligned_count = 0;
    std::uint32_t match_count = 0;
    for (std::uint32_t i = characters.begin; i < characters.end; ++i) {
      const std::uint32_t position = alignment_.positions[i];
      if (position == kNoIndex) continue;
      parse_range = {std::min(parse_range.begin, position), position + 1};
      ++aligned_count;
      if (index_.get_characters()[position] == text_.characters[i]) ++match_count;
    }
    if (aligned_count == 0 || 2 * aligned_count < characters.size()) {
      notices.count("marked words not found in `parses`", format_overlay_example(raw, mark));
      return {};
    }
    if (match_count < characters.size()) {
      notices.count("marked words that differ in `parses`", format_overlay_example(raw, mark));
    }
    return {find_token(parse_range.begin, corpus), find_token(parse_range.end - 1, corpus) + 1};
  }

  /// The copy, in the last document of `corpus`, of the parsed token at `position`.
  [[nodiscard]] std::uint32_t find_token(std::uint32_t position, const Corpus& corpus) const {
    const std::uint32_t sentence = index_.find_sentence(position);
    const auto sentence_index =
        std::ranges::lower_bound(alignment_.sentences, sentence, {}, &AlignedSentence::sentence) -
        alignment_.sentences.begin();
    return corpus.sentences[corpus.documents.back().sentences.begin + sentence_index].tokens.begin +
           index_.find_token(position) - parses_.sentences[sentence].tokens.begin;
  }

  Corpus parses_;
  ParseIndex index_;
  std::uint32_t next_position_ = 0;
  /// The state of the current document.
  NormalizedText text_;
  Alignment alignment_;
};

}  // namespace

std::unique_ptr<Analyser> make_parse_overlay(Corpus parses) {
  return std::make_unique<ParseOverlay>(std::move(parses));
}

}  // namespace foldgrid
